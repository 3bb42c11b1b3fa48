package azure

import (
	"cmp"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strconv"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	largestPage = 1000
	// afterKey names the last item of the page before, so that a delete between
	// two pages moves nothing.
	afterKey = "$skipToken"
)

type page[Item string | int] struct {
	Value    []Item `json:"Value"`
	NextLink string `json:"NextLink,omitempty"`
	// The first API version had one of these for a key, and no pages.
	Groups   []Item `json:"schemaGroups,omitzero"`
	Versions []Item `json:"schemaVersions,omitzero"`
}

func (c *call) groups() error {
	after := c.Request.URL.Query().Get(afterKey)
	if after != "" {
		after = registry.ContextNamed(after)
	}
	body, err := pageOf(c, c.baseURL(), c.View().ContextsAfter(after), func(info registry.ContextInfo) string {
		return registry.NameOfContext(info.Context)
	})
	if err != nil {
		return err
	}
	if c.apiVersion == firstAPIVersion {
		body.Groups = body.Value
	}
	return exchange.SendJSON(&c.Call, http.StatusOK, plainJSON, body)
}

func (c *call) versions() error {
	after, err := c.count(afterKey)
	if err != nil {
		return err
	}
	versions, err := c.View().VersionsAfter(c.subject(), after, registry.WithCustom)
	if err != nil {
		return err
	}
	body, err := pageOf(c, versionsURL(c.baseURL(), c.path.group, c.path.name), versions, func(v *registry.Version) int { return v.Number })
	if err != nil {
		return err
	}
	if c.apiVersion == firstAPIVersion {
		body.Versions = body.Value
	}
	return exchange.SendJSON(&c.Call, http.StatusOK, plainJSON, body)
}

// pageOf cuts the list at an address to the request's $skip and $top.
func pageOf[Found any, Item string | int](c *call, address string, all iter.Seq[Found], shape func(Found) Item) (*page[Item], error) {
	skip, skipErr := c.count("$skip")
	size, sizeErr := c.count("$top")
	if err := cmp.Or(skipErr, sizeErr); err != nil {
		return nil, err
	}
	if size > 0 || c.apiVersion != firstAPIVersion {
		size = min(cmp.Or(size, largestPage), largestPage)
	}
	body := &page[Item]{Value: []Item{}}
	listed, err := registry.Listed(c.View(), registry.Skip(all, skip))
	if err != nil {
		return nil, err
	}
	for found := range listed {
		if size > 0 && len(body.Value) == size {
			last := url.QueryEscape(fmt.Sprint(body.Value[size-1]))
			body.NextLink = fmt.Sprintf("%s?api-version=%s&$top=%d&%s=%s", address, c.apiVersion, size, afterKey, last)
			break
		}
		body.Value = append(body.Value, shape(found))
	}
	return body, nil
}

// count is 0 if the query lacks it.
func (c *call) count(key string) (int, error) {
	text := cmp.Or(c.Request.URL.Query().Get(key), "0")
	count, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, invalid("%s is %.100q, but must be a whole number from 0 to 2147483647.", key, text)
	}
	return int(count), nil
}
