package client

import (
	"context"
	"net/http"
)

// Mode says which writes a subject or a context takes.
type Mode string

// The modes.
const (
	ReadWrite Mode = "READWRITE"
	ReadOnly  Mode = "READONLY"
	// Import takes schemas with the ids and versions that they have elsewhere, unchecked.
	Import Mode = "IMPORT"
)

type modeBody struct {
	Mode Mode `json:"mode"`
}

// Mode returns the mode of a subject or a context.
func (c *Client) Mode(ctx context.Context, r ScopeRequest) (Mode, error) {
	answer, err := fetch[modeBody](ctx, c, get(query(flags{"defaultToGlobal": r.Effective}, nil), scoped("mode", r.Subject)...))
	return answer.Mode, err
}

// SetModeRequest sets the mode of a subject or a context.
type SetModeRequest struct {
	// Subject is as in [ScopeRequest].
	Subject string
	Mode    Mode
	// Force enters [Import] mode whatever the scope holds. Without it the registry
	// refuses if there are live versions, and else removes the soft-deleted ones for good.
	Force bool
}

// SetMode sets the mode of a subject or a context.
func (c *Client) SetMode(ctx context.Context, r SetModeRequest) error {
	request := call{method: http.MethodPut, path: scoped("mode", r.Subject), query: query(flags{"force": r.Force}, nil), repeatable: true}
	_, err := exchange[modeBody](ctx, c, request, modeBody{r.Mode})
	return err
}

// DeleteMode makes a scope inherit its mode again. The subject is as in [ScopeRequest].
func (c *Client) DeleteMode(ctx context.Context, subject string) error {
	_, err := fetch[modeBody](ctx, c, remove(nil, scoped("mode", subject)...))
	return err
}
