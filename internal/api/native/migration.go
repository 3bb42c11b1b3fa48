package native

import (
	"context"
	"encoding/base64"
	"net/http"

	"github.com/stempel-registry/stempel/internal/registry"
)

type importRequest struct {
	Records []registry.Record `json:"records"`
	DryRun  bool              `json:"dryRun"`
}

type migrationRequest struct {
	Closed *bool  `json:"closed"`
	Source string `json:"source"`
}

type pageBody[Item any] struct {
	Items []Item `json:"items"`
	Next  string `json:"next,omitzero"`
}

func readForAdmin[Body any](c *call, action string) (*Body, error) {
	if err := c.Registry.RequireAdmin(c.Context(), action); err != nil {
		return nil, err
	}
	return readStrictly[Body](c)
}

func (c *call) importRecords() error {
	request, err := readForAdmin[importRequest](c, "import records")
	if err != nil {
		return err
	}
	imported, err := c.Registry.Import(c.Context(), request.Records, request.DryRun)
	if err != nil {
		return err
	}
	return reply(c, imported)
}

func (c *call) export() error         { return replyWithPage(c, c.Registry.Export) }
func (c *call) refusedHistory() error { return replyWithPage(c, c.Registry.RefusedHistory) }

func replyWithPage[Item any](c *call, read func(context.Context, string) (registry.Page[Item], error)) error {
	from, err := base64.RawURLEncoding.DecodeString(c.query.Get("from"))
	if err != nil {
		return httpError(http.StatusBadRequest, "from must be the next of an earlier page.")
	}
	page, err := read(c.Context(), string(from))
	if err != nil {
		return err
	}
	return replyWithMany(c, pageBody[Item]{page.Items, base64.RawURLEncoding.EncodeToString([]byte(page.Next))})
}

func (c *call) migration() error {
	state, err := c.Registry.Migration(c.Context())
	if err != nil {
		return err
	}
	return reply(c, state)
}

func (c *call) setMigration() error {
	request, err := readForAdmin[migrationRequest](c, "close or open the registry")
	if err != nil {
		return err
	}
	if request.Closed == nil {
		return httpError(http.StatusBadRequest, "The body needs closed: true or false.")
	}
	state, err := c.Registry.SetMigration(c.Context(), registry.Migration{Closed: *request.Closed, Source: request.Source})
	if err != nil {
		return err
	}
	return reply(c, state)
}
