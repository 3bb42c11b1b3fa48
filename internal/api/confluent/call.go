package confluent

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// call is one request.
type call struct {
	*API
	exchange.Call
	// context is set by a path that starts with /contexts/NAME.
	context string
	// params are the segments that stood for * in the route.
	params [3]string
	query  url.Values
}

func (c *call) parseQuery() (err error) {
	raw := c.Request.URL.RawQuery
	if raw == "" {
		return nil
	}
	// Some clients leave a semicolon in a value as it is, which Go would refuse.
	if c.query, err = url.ParseQuery(strings.ReplaceAll(raw, ";", "%3B")); err != nil {
		return httpError(http.StatusBadRequest, "Invalid query: "+err.Error())
	}
	if strings.EqualFold(c.query.Get("format"), "logical") {
		return httpError(http.StatusUnprocessableEntity, "format=logical is not supported.")
	}
	return nil
}

// flag takes any letter case, since Python and .NET send True.
func (c *call) flag(name string) bool { return strings.EqualFold(c.query.Get(name), "true") }

func (c *call) visibility() registry.Visibility {
	if c.flag("deleted") {
		return registry.WithDeleted
	}
	return registry.LiveOnly
}

// listVisibility is for the lists that also know deletedOnly.
func (c *call) listVisibility() registry.Visibility {
	if c.flag("deletedOnly") {
		return registry.DeletedOnly
	}
	return c.visibility()
}

func (c *call) qualify(text string) string { return qualify(c.context, text) }

// qualify puts a name or a prefix into a path's context, unless it has its own.
func qualify(context, text string) string {
	if context == "" || registry.IsQualified(text) || strings.HasPrefix(text, registry.EveryContext) {
		return text
	}
	return ":" + context + ":" + text
}

// subject is the route's first parameter; where it has none, the context.
func (c *call) subject() registry.Name { return registry.ParseName(c.qualify(c.params[0])) }

func (c *call) versionNumber() (int, error) { return parseVersion(c.params[1]) }

func parseVersion(text string) (int, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "latest") {
		return registry.Latest, nil
	}
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil || number < 1 && number != registry.Latest {
		return 0, &errorBody{Code: codeInvalidVersion, Message: fmt.Sprintf(
			`The specified version '%.100s' is not a valid version id. Allowed values are between [1, 2^31-1] and the string "latest"`, text)}
	}
	return int(number), nil
}

func (c *call) number(name string) (int, error) {
	number, err := strconv.Atoi(cmp.Or(c.query.Get(name), "0"))
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, httpError(http.StatusBadRequest, name+" must be a whole number.")
	}
	return number, nil
}

// page cuts a list to the request's offset and limit. With no limit it is whole.
func page[T any](c *call, from func(offset int) iter.Seq[T]) (iter.Seq[T], error) {
	offset, offsetErr := c.number("offset")
	limit, limitErr := c.number("limit")
	if err := cmp.Or(offsetErr, limitErr); err != nil {
		return nil, err
	}
	if offset < 0 {
		return nil, httpError(http.StatusBadRequest, "offset cannot be negative.")
	}
	if limit <= 0 {
		limit = math.MaxInt
	}
	return registry.Listed(c.View(), func(yield func(T) bool) {
		room := limit
		for item := range from(offset) {
			if room--; !yield(item) || room == 0 {
				return
			}
		}
	})
}
