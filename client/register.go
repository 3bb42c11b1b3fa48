package client

import (
	"context"
	"errors"
	"net/http"

	"github.com/stempel-registry/stempel/schema"
)

// RegisterRequest adds a schema to a subject, unless it is there already.
type RegisterRequest struct {
	Subject string
	// Content without a Text takes that of the latest version, to change only
	// its metadata or rules.
	Content
	Normalize bool
	// Version, if not 0, is the number that the version must get. [Latest] makes
	// the content the latest version again, if it is an older one.
	Version int
	// ID is the id that the schema must get, which needs [Import] mode. It is a
	// pointer because 0 is an id too.
	ID *int
	// Force skips the compatibility check.
	Force bool
}

type submission struct {
	Content
	Version int  `json:"version,omitzero"`
	ID      *int `json:"id,omitzero"`
}

// Register returns the schema as the registry holds it. Older registries answer
// with the id alone: Content is then the request's, and Version is 0 until
// [Client.Lookup] tells it.
func (c *Client) Register(ctx context.Context, r RegisterRequest) (Schema, error) {
	request := call{
		method: http.MethodPost, path: []string{"subjects", r.Subject, "versions"},
		query: query(flags{"normalize": r.Normalize, "force": r.Force}, nil),
		// A registry knows the content again, unless it is asked for a new version of it.
		repeatable: r.ID != nil || r.Version == 0 && r.Text != "",
	}
	answer, err := exchange[struct {
		Schema
		ID *int `json:"id"`
	}](ctx, c, request, submission{r.Content, r.Version, r.ID})
	if err != nil {
		return Schema{}, err
	}
	if answer.ID == nil {
		return Schema{}, errors.New("the registry's answer holds no id")
	}
	registered := answer.Schema
	registered.Subject, registered.ID = r.Subject, *answer.ID
	if registered.Text == "" {
		registered.Content = r.Content
	}
	if registered.Format == "" {
		registered.Format = schema.Avro
	}
	return registered, nil
}

// LookupRequest asks which version of a subject holds some content.
type LookupRequest struct {
	Subject string
	Content
	// Normalize must be as it was when the schema was registered.
	Normalize bool
	// Deleted takes soft-deleted versions in.
	Deleted bool
	Style   schema.Style
}

// Lookup fails with [ErrSubjectNotFound] or [ErrSchemaNotFound] if no version matches.
func (c *Client) Lookup(ctx context.Context, r LookupRequest) (Schema, error) {
	request := call{
		method: http.MethodPost, path: []string{"subjects", r.Subject}, repeatable: true,
		query: query(flags{"normalize": r.Normalize, "deleted": r.Deleted}, texts{"format": string(r.Style)}),
	}
	return completed(exchange[Schema](ctx, c, request, r.Content))
}

// TestRequest asks whether a subject would take some content.
type TestRequest struct {
	Subject string
	Content
	Normalize bool
	// Version, a number or [Latest], is the only one to compare with. With 0 the
	// subject's level chooses, as it does for a registration.
	Version int
}

// Verdict is the outcome of a compatibility test.
type Verdict struct {
	Compatible bool     `json:"is_compatible"`
	Messages   []string `json:"messages"`
	// Findings and SuggestedSchema come only from Stempel.
	Findings        []schema.Finding `json:"findings,omitzero"`
	SuggestedSchema string           `json:"suggestedSchema,omitempty"`
}

// Test stores nothing. An incompatible or unparsable schema is a verdict, not an error.
func (c *Client) Test(ctx context.Context, r TestRequest) (Verdict, error) {
	request := call{
		method: http.MethodPost, path: []string{"compatibility", "subjects", r.Subject, "versions"}, repeatable: true,
		query: query(flags{"normalize": r.Normalize, "verbose": true}, nil),
	}
	if r.Version != 0 {
		request.path = append(request.path, versionSegment(r.Version))
	}
	return exchange[Verdict](ctx, c, request, r.Content)
}
