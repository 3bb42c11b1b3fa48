package native

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

const (
	usualHits    = 20
	mostHits     = 1000
	longestQuery = 1000
)

type searchBody struct {
	Hits []hitBody `json:"hits"`
	Next string    `json:"next,omitzero"`
}

type hitBody struct {
	Subject    string                `json:"subject"`
	Version    int                   `json:"version"`
	ID         int                   `json:"id"`
	Format     schema.Format         `json:"schemaType"`
	Deleted    bool                  `json:"deleted,omitzero"`
	By         registry.HitKind      `json:"by"`
	Terms      schema.Terms          `json:"terms,omitzero"`
	Fields     []registry.FoundField `json:"fields,omitempty"`
	FieldCount int                   `json:"fieldCount,omitzero"`
}

func (c *call) search() error {
	query, err := c.searchQuery()
	if err != nil {
		return err
	}
	view := c.View()
	page, err := c.Registry.FindSubjects(c.Context(), view.Snapshot, query)
	if err == nil && page.Next == "" && query.After == "" {
		_, err = registry.Listed(view, slices.Values(page.Items))
	}
	if err != nil {
		return err
	}
	body := searchBody{Hits: make([]hitBody, len(page.Items)), Next: page.Next}
	for i, hit := range page.Items {
		held := hit.Schema
		body.Hits[i] = hitBody{hit.Subject.String(), hit.Number, held.ID, held.Format, hit.Deleted, hit.By, held.Metadata.Terms(), hit.Fields, hit.FieldCount}
	}
	return reply(c, body)
}

func (c *call) searchQuery() (registry.Query, error) {
	limit, limitErr := c.number("limit", usualHits, 1, mostHits)
	deleted, deletedErr := c.flag("deleted")
	allVersions, allErr := c.flag("allVersions")
	query := registry.Query{
		Text: c.query.Get("q"), Tag: c.query.Get("tag"), Owner: c.query.Get("owner"), Context: cmp.Or(c.query.Get("context"), c.context),
		Format: schema.Format(strings.ToUpper(c.query.Get("schemaType"))), AllVersions: allVersions, Limit: int(limit), After: c.query.Get("after"),
	}
	if query.Context != "" {
		query.Context = registry.DefaultContext + strings.TrimPrefix(strings.Trim(query.Context, ":"), registry.DefaultContext)
	}
	if deleted {
		query.Visibility = registry.WithDeleted
	}
	switch {
	case len(query.Text)+len(query.Tag)+len(query.Owner) > longestQuery:
		return query, httpError(http.StatusBadRequest, fmt.Sprintf("q, tag and owner together pass the limit of %d bytes.", longestQuery))
	case !slices.Contains([]schema.Format{"", schema.Avro, schema.Protobuf, schema.JSON}, query.Format):
		return query, httpError(http.StatusBadRequest, "schemaType must be AVRO, PROTOBUF or JSON.")
	}
	return query, cmp.Or(limitErr, deletedErr, allErr)
}
