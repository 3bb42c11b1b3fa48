package confluent

import (
	"net/http"
	"strings"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// schemaRequest is the body of a registration, a lookup or a test.
type schemaRequest struct {
	Schema     string             `json:"schema"`
	SchemaType schema.Format      `json:"schemaType"`
	References []schema.Reference `json:"references"`
	Metadata   *schema.Metadata   `json:"metadata"`
	RuleSet    *schema.RuleSet    `json:"ruleSet"`
	Version    int                `json:"version"`
	ID         *int               `json:"id"`
	// UUID is Stempel's own: in an import, the version's id in Glue or Azure.
	UUID uuid.UUID `json:"uuid"`

	TagsToAdd     []schemaTags `json:"schemaTagsToAdd"`
	TagsToRemove  []schemaTags `json:"schemaTagsToRemove"`
	PropagateTags bool         `json:"propagateSchemaTags"`

	digest registry.TextDigest
}

func (r *schemaRequest) content() registry.Content {
	return registry.Content{Format: r.SchemaType, Text: r.Schema, References: r.References, Metadata: r.Metadata, Rules: r.RuleSet}
}

// schemaBody is a schema in an answer. Each endpoint leaves some fields out.
type schemaBody struct {
	Subject    string             `json:"subject,omitzero"`
	Version    int                `json:"version,omitzero"`
	ID         *int               `json:"id,omitzero"`
	GUID       uuid.UUID          `json:"guid"`
	SchemaType schema.Format      `json:"schemaType"`
	References []schema.Reference `json:"references,omitzero"`
	Metadata   *schema.Metadata   `json:"metadata,omitzero"`
	RuleSet    *schema.RuleSet    `json:"ruleSet,omitzero"`
	Schema     string             `json:"schema"`
	SchemaTags []schemaTags       `json:"schemaTags,omitzero"`
	MaxID      *int               `json:"maxId,omitzero"`
	Timestamp  int64              `json:"ts,omitzero"`
	Deleted    *bool              `json:"deleted,omitzero"`
	Aliases    []string           `json:"aliases,omitzero"`
	Findings   []schema.Finding   `json:"findings,omitzero"`
}

// parts are the fields of a schemaBody that only some endpoints give.
type parts uint

const (
	withSubject parts = 1 << iota
	withNumber
	withID
	// withState is the time of the last change, and whether the version is deleted.
	withState
	withAll = withSubject | withNumber | withID | withState
)

// partsOf leaves out, as Confluent does, the state of a version that matched exactly.
func partsOf(match registry.Match) parts {
	if match.Exact {
		return withAll &^ withState
	}
	return withAll
}

// bodyOf lacks the text, which has several forms.
func bodyOf(v *registry.Version, shown parts) schemaBody {
	stored := v.Schema
	body := schemaBody{GUID: stored.GUID, SchemaType: stored.Format, References: stored.References, Metadata: stored.Metadata, RuleSet: stored.Rules}
	if shown&withSubject != 0 {
		body.Subject = v.Subject.String()
	}
	if shown&withNumber != 0 {
		body.Version = v.Number
	}
	if shown&withID != 0 {
		body.ID = &stored.ID
	}
	if shown&withState != 0 {
		body.Timestamp, body.Deleted = v.Updated, &v.Deleted
	}
	return body
}

// replySchema answers with a version's schema, in the form that the query asks for.
func (c *call) replySchema(v *registry.Version, shown parts) error {
	if c.query.Get("format") != "" || c.query.Has("referenceFormat") || c.query.Has("findTags") {
		return c.replyBody(v.Schema, bodyOf(v, shown))
	}
	answer, err := c.plainAnswer(v, shown)
	if err == nil {
		c.send(http.StatusOK, answer)
	}
	return err
}

// replyBody is [call.replySchema] for an answer that is not worth keeping.
func (c *call) replyBody(stored *registry.Schema, body schemaBody) (err error) {
	if body.Schema, err = c.formatted(stored); err != nil {
		return err
	}
	if strings.EqualFold(c.query.Get("referenceFormat"), "qualified") {
		body.References = stored.QualifiedReferences()
	}
	if wanted := c.query["findTags"]; len(wanted) > 0 {
		if body.SchemaTags, err = c.findTags(stored, wanted); err != nil {
			return err
		}
	}
	return reply(c, body)
}

func (c *call) formatted(stored *registry.Schema) (string, error) {
	style := schema.Style(strings.ToLower(c.query.Get("format")))
	if !style.AppliesTo(stored.Format) {
		return stored.Text(), nil
	}
	parsed, err := c.Registry.Parsed(c.Context(), c.View().Snapshot, stored)
	if err != nil {
		return "", err
	}
	text, err := parsed.Render(style)
	if err != nil {
		return "", &registry.Error{Kind: registry.InvalidSchema, Message: "The schema cannot be given in that format: " + err.Error()}
	}
	return text, nil
}
