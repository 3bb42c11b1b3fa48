package client

import (
	"context"
	"iter"
	"net/http"

	"github.com/stempel-registry/stempel/schema"
)

// ImportRequest is one batch of records, which must fit the registry's limit on
// a request: 16 MiB by default. Some 2,000 records or 4 MiB of text make a good one.
type ImportRequest struct {
	// Records take effect in order. Put a removal before what takes its place, and no
	// earlier than the batch that removes its referrers. A version that comes in a batch
	// before one that it refers to is listed as unparsed, and read once that one is there.
	Records []Record `json:"records"`
	// DryRun writes nothing.
	DryRun bool `json:"dryRun,omitzero"`
}

// Imported is the outcome of an import. If it has clashes, nothing was written.
type Imported struct {
	// Changed counts the records that the registry did not hold as they are.
	Changed int     `json:"changed"`
	Clashes []Clash `json:"clashes,omitempty"`
	// Unparsed lists the new versions that are stored and served, but whose text does
	// not parse or refers to something missing. A dry run lists none.
	Unparsed []Clash `json:"unparsed,omitempty"`
}

// Clash is what is wrong with one record.
type Clash struct {
	// Index is the record's place in the request.
	Index int `json:"index"`
	RecordKey
	Message string `json:"message"`
}

// Import stores records as they are, all or none, whatever the modes. It can be
// repeated. A clash is part of the answer, not an error. It needs Stempel and an admin.
func (c *Client) Import(ctx context.Context, r ImportRequest) (Imported, error) {
	return exchange[Imported](ctx, c, call{method: http.MethodPost, path: []string{"stempel", "v1", "import"}, repeatable: true}, r)
}

// Export yields every record, in the order of the kinds and then by name and number.
// A write made meanwhile may or may not show. It needs Stempel and an admin.
func (c *Client) Export(ctx context.Context) iter.Seq2[Record, error] {
	return afterCursor[Record](ctx, c, "export")
}

// RefusedVersion is the first version of a subject that would be refused if
// its live versions were registered again under its present config.
type RefusedVersion struct {
	Subject string        `json:"subject"`
	Version int           `json:"version"`
	Level   schema.Level  `json:"level"`
	Policy  schema.Policy `json:"policy"`
	// Rule is empty if the schema is invalid, rather than incompatible.
	Rule    schema.Rule `json:"rule,omitzero"`
	Message string      `json:"message"`
}

// RefusedHistory yields one entry for each subject whose own history would be
// refused. It needs Stempel and an admin.
func (c *Client) RefusedHistory(ctx context.Context) iter.Seq2[RefusedVersion, error] {
	return afterCursor[RefusedVersion](ctx, c, "refused-history")
}

type cursorPage[Item any] struct {
	Items []Item `json:"items"`
	Next  string `json:"next"`
}

func afterCursor[Item any](ctx context.Context, c *Client, resource string) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for from := ""; ; {
			page, err := fetch[cursorPage[Item]](ctx, c, get(query(nil, texts{"from": from}), "stempel", "v1", resource))
			if err != nil {
				var none Item
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if from = page.Next; from == "" {
				return
			}
		}
	}
}

// Migration tells whether a registry is closed while it follows another.
type Migration struct {
	Closed bool `json:"closed"`
	// Source is what was given to [Client.CloseForMigration].
	Source string `json:"source,omitzero"`
}

var migrationPath = []string{"stempel", "v1", "migration"}

// Migration needs Stempel and an admin.
func (c *Client) Migration(ctx context.Context) (Migration, error) {
	return fetch[Migration](ctx, c, get(nil, migrationPath...))
}

// CloseForMigration makes the registry refuse every change to its schemas, configs
// and modes but an import, until [Client.Reopen] and over restarts. Schemas that it
// holds can still be registered and read. The source is shown to admins and in the
// audit log, so it must hold no secret.
func (c *Client) CloseForMigration(ctx context.Context, source string) error {
	return c.setMigration(ctx, Migration{Closed: true, Source: source})
}

// Reopen is the cut-over. It does nothing to a registry that is open.
func (c *Client) Reopen(ctx context.Context) error { return c.setMigration(ctx, Migration{}) }

func (c *Client) setMigration(ctx context.Context, state Migration) error {
	_, err := exchange[Migration](ctx, c, call{method: http.MethodPut, path: migrationPath, repeatable: true}, state)
	return err
}
