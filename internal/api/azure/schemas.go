package azure

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

func (c *call) subject() registry.Name {
	return registry.Name{Context: registry.ContextNamed(c.path.group), Subject: c.path.name}
}

func (c *call) register() error {
	definition, err := c.definition()
	if err != nil {
		return err
	}
	defined, err := c.Registry.Define(c.Context(), registry.Proposal{
		Definition: definition, Origin: registry.Origin{API: registry.AzureAPI}, Create: true,
	})
	return c.replyID(defined.Version, err)
}

func (c *call) lookup() error {
	var isLookup bool
	if c.path.name, isLookup = strings.CutSuffix(c.path.name, ":get-id"); !isLookup {
		return c.refuseMethod(http.MethodPut)
	}
	definition, err := c.definition()
	if err != nil {
		return err
	}
	return c.replyID(c.Registry.Find(c.Context(), c.View().Snapshot, definition))
}

// replyID sends no content type, which the Java SDK would take the format from.
func (c *call) replyID(v *registry.Version, err error) error {
	if err == nil {
		c.describe(v)
		c.Writer.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (c *call) schemaByID() error {
	id, err := uuid.Parse(c.path.id)
	if err != nil {
		return invalid("The schema id %.100q is malformed: it must be 32 hexadecimal digits.", c.path.id)
	}
	c.Seen = c.Registry.ViewOfUUID(c.Context(), id)
	return c.replySchema(c.Seen.ByUUID(id, registry.WithCustom))
}

func (c *call) schemaByVersion() error {
	number, err := strconv.ParseInt(c.path.version, 10, 32)
	if err != nil || number < 1 {
		return invalid("The version %.100q must be a whole number from 1 to 2147483647.", c.path.version)
	}
	return c.replySchema(c.View().LiveVersion(c.subject(), int(number), registry.WithCustom))
}

func (c *call) replySchema(v *registry.Version, err error) error {
	if err != nil {
		return err
	}
	whole, err := c.Registry.SelfContained(c.Context(), c.Seen.Snapshot, v)
	if err != nil {
		return err
	}
	body := exchange.BorrowBuffer()
	defer exchange.ReturnBuffer(body)
	body.WriteString(whole.Text)
	c.describe(v)
	if v.Schema.Format == registry.Custom {
		// The text can be anything, and must never be taken for a page or a script.
		c.Writer.Header().Set("X-Content-Type-Options", "nosniff")
	}
	c.Send(http.StatusOK, typeOf(v.Schema.Format).contentType, body.Bytes())
	return nil
}
