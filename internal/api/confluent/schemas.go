package confluent

import (
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema/formats"
)

func (c *call) schemaTypes() error { return reply(c, formats.All()) }

func (c *call) searchSchemas() error {
	lifecycle := c.query.Get("lifecycle")
	if (lifecycle != "" || c.query.Has("resourceType") || c.query.Has("associationType")) && !strings.EqualFold(lifecycle, "NONE") {
		return c.associations()
	}
	search := registry.Search{
		Prefix: c.qualify(c.query.Get("subjectPrefix")), Visibility: c.visibility(),
		NewestOnly: c.flag("latestOnly"), Aliases: c.flag("aliases"), RuleType: c.query.Get("ruleType"),
	}
	from := func(offset int) iter.Seq[registry.Found] {
		return c.Registry.SearchAt(c.View().Snapshot, search, offset)
	}
	return replyPageFrom(c, from, func(f registry.Found) schemaBody {
		body := bodyOf(f.Version, withAll)
		body.Schema, body.Aliases = f.Schema.Text(), f.Aliases
		return body
	})
}

// holder returns a version that holds the id in the path. An answer that has only
// the schema's content cannot change, and so needs no fresh view.
func (c *call) holder(contentOnly bool) (v *registry.Version, err error) {
	id, err := strconv.Atoi(c.params[0])
	if err != nil {
		return nil, errNoRoute
	}
	hint := registry.ParseName(c.qualify(c.query.Get("subject")))
	if !contentOnly {
		return c.View().ByID(id, hint)
	}
	c.Seen, v, err = c.Registry.ViewOfID(c.Context(), id, hint)
	return v, err
}

func (c *call) schemaByID() error {
	v, err := c.holder(!c.flag("fetchMaxId"))
	if err != nil {
		return err
	}
	shown := withAll
	// Confluent never repeats the id. Its Python client, when it names a subject, caches
	// this answer as the result of a lookup, and without the id cannot write the schema.
	if c.query.Get("subject") == "" {
		shown &^= withID
	}
	if !c.flag("fetchMaxId") {
		return c.replySchema(v, shown)
	}
	body := bodyOf(v, shown)
	body.MaxID = new(c.View().HighestID(v.Subject.Context))
	return c.replyBody(v.Schema, body)
}

func (c *call) textByID() error { return c.replyText(c.holder(true)) }

func (c *call) replyText(v *registry.Version, err error) error {
	if err != nil {
		return err
	}
	text, err := c.formatted(v.Schema)
	if err == nil {
		c.send(http.StatusOK, []byte(text))
	}
	return err
}

func (c *call) subjectsByID() error {
	return replyHolders(c, func(v *registry.Version) string { return v.Subject.String() })
}

func (c *call) versionsByID() error {
	type subjectVersion struct {
		Subject string `json:"subject"`
		Version int    `json:"version"`
	}
	return replyHolders(c, func(v *registry.Version) subjectVersion { return subjectVersion{v.Subject.String(), v.Number} })
}

func replyHolders[Body any](c *call, shape func(*registry.Version) Body) error {
	v, err := c.holder(false)
	if err != nil {
		return err
	}
	return replyPageAs(c, slices.Values(c.View().Holders(v.Schema, c.visibility())), shape)
}

func (c *call) withGUID() []*registry.Schema {
	guid, err := uuid.Parse(c.params[0])
	if err != nil {
		return nil
	}
	return c.View().ByGUID(guid)
}

func (c *call) schemaByGUID() error {
	if guid, err := uuid.Parse(c.params[0]); err == nil {
		c.Seen = c.Registry.ViewOfGUID(c.Context(), guid)
	}
	found := c.withGUID()
	if len(found) == 0 {
		return &registry.Error{Kind: registry.SchemaNotFound, Message: fmt.Sprintf("Schema %.100s not found", c.params[0])}
	}
	v, err := c.View().ByID(found[0].ID, registry.Name{Context: found[0].Context})
	if err != nil {
		return err
	}
	return c.replySchema(v, withState)
}

func (c *call) idsByGUID() error {
	type contextID struct {
		Context string `json:"context"`
		ID      int    `json:"id"`
	}
	return replyPageAs(c, slices.Values(c.withGUID()), func(s *registry.Schema) contextID { return contextID{s.Context, s.ID} })
}
