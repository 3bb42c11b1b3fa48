package native

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

const codeSchemaNotFound = 40403

type versionBody struct {
	Subject    string             `json:"subject"`
	Version    int                `json:"version"`
	UUID       uuid.UUID          `json:"uuid"`
	ID         int                `json:"id"`
	GUID       uuid.UUID          `json:"guid"`
	Format     schema.Format      `json:"schemaType"`
	Text       string             `json:"schema"`
	References []schema.Reference `json:"references,omitempty"`
	Metadata   *schema.Metadata   `json:"metadata,omitzero"`
	Rules      *schema.RuleSet    `json:"ruleSet,omitzero"`
	Deleted    bool               `json:"deleted"`
}

func (c *call) replyVersion(v *registry.Version) error {
	held := v.Schema
	return reply(c, versionBody{
		Subject: v.Subject.String(), Version: v.Number, UUID: v.UUID, ID: held.ID, GUID: held.GUID, Deleted: v.Deleted,
		Format: held.Format, Text: held.Text(), References: held.References, Metadata: held.Metadata, Rules: held.Rules,
	})
}

func (c *call) versionByUUID() error {
	id, err := uuid.Parse(c.params["uuid"])
	if err != nil {
		return httpError(http.StatusBadRequest, fmt.Sprintf("%.100q is not a UUID.", c.params["uuid"]))
	}
	view := c.Registry.ViewOfUUID(c.Context(), id)
	v, err := view.ByUUID(id, registry.WithoutCustom)
	if err == nil {
		return c.replyVersion(v)
	}
	// Readers know a message with an unknown id by this code, whatever its framing.
	err = view.Vouch(err)
	if refusal, ok := errors.AsType[*registry.Error](err); ok && refusal.Kind == registry.VersionNotFound {
		return httpError(codeSchemaNotFound, fmt.Sprintf("No version has the UUID %s.", id))
	}
	return err
}

func (c *call) versionOfSubject() (err error) {
	number := registry.Latest
	if c.params["version"] != "latest" {
		if number, err = c.versionNumber("a number or latest"); err != nil {
			return err
		}
	}
	visibility := registry.LiveOnly
	if deleted, err := c.flag("deleted"); err != nil {
		return err
	} else if deleted {
		visibility = registry.WithDeleted
	}
	view := c.View()
	v, err := view.Version(c.subject(), number, visibility)
	if err != nil {
		return view.Vouch(err)
	}
	return c.replyVersion(v)
}
