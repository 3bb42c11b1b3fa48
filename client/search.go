package client

import (
	"context"
	"strconv"

	"github.com/stempel-registry/stempel/schema"
)

// FindRequest asks for one page of subjects. All that is set must hold, and
// letter case never counts.
type FindRequest struct {
	// Text is words to find in names, docs, tags and terms, or an id, GUID or UUID.
	Text string
	// Tag is a whole tag, and Owner a part of the owner's name.
	Tag, Owner string
	// Context is a name such as "dev", "." for the default one, or empty for all.
	Context string
	Format  schema.Format
	// Deleted takes soft-deleted versions in, and AllVersions those before the newest.
	Deleted, AllVersions bool
	// After is the Next of the page before.
	After string
	// Limit bounds the hits, up to 1,000. With 0 the registry chooses.
	Limit int
}

// Hit is the newest version of a subject that answers a [FindRequest].
type Hit struct {
	Subject string        `json:"subject"`
	Version int           `json:"version"`
	ID      int           `json:"id"`
	Format  schema.Format `json:"schemaType"`
	Deleted bool          `json:"deleted,omitzero"`
	// By is "id", "name" or "content"; hits come in that order.
	By    string       `json:"by"`
	Terms schema.Terms `json:"terms,omitzero"`
	// Fields are all that carry the Tag, or else the first ten that hold a word.
	Fields     []FoundField `json:"fields,omitempty"`
	FieldCount int          `json:"fieldCount,omitzero"`
}

// FoundField is a field, or with IsType a named type.
type FoundField struct {
	Path   string   `json:"path"`
	IsType bool     `json:"isType,omitzero"`
	Type   string   `json:"type,omitzero"`
	Doc    string   `json:"doc,omitzero"`
	Tags   []string `json:"tags,omitempty"`
}

// HitPage is a part of a search's result.
type HitPage struct {
	Hits []Hit `json:"hits"`
	// Next is empty on the last page. Any other page may be short, or empty.
	Next string `json:"next,omitzero"`
}

// Find needs Stempel. It searches the subjects that the caller may read.
func (c *Client) Find(ctx context.Context, r FindRequest) (HitPage, error) {
	values := query(flags{"deleted": r.Deleted, "allVersions": r.AllVersions},
		texts{"q": r.Text, "tag": r.Tag, "owner": r.Owner, "context": r.Context, "schemaType": string(r.Format), "after": r.After})
	if r.Limit != 0 {
		values.Set("limit", strconv.Itoa(r.Limit))
	}
	return fetch[HitPage](ctx, c, get(values, "stempel", "v1", "search"))
}
