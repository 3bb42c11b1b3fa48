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

// versionBody lacks the text, which an answer that is cached has no need of.
func versionBody(v *registry.Version) schemaBody {
	stored := v.Schema
	return schemaBody{
		Subject: v.Subject.String(), Version: v.Number, ID: &stored.ID, GUID: stored.GUID,
		SchemaType: stored.Format, References: stored.References, Metadata: stored.Metadata, RuleSet: stored.Rules,
		Timestamp: v.Updated, Deleted: &v.Deleted,
	}
}

// matchBody leaves out, as Confluent does, the state of a version that matched exactly.
func matchBody(match registry.Match) schemaBody {
	body := versionBody(match.Version)
	if match.Exact {
		body.Timestamp, body.Deleted = 0, nil
	}
	return body
}

// replySchema answers with body, in the form that the query asks for.
func (c *call) replySchema(stored *registry.Schema, body schemaBody) (err error) {
	if body.MaxID == nil && body.Findings == nil && c.query.Get("format") == "" && !c.query.Has("referenceFormat") && !c.query.Has("findTags") {
		answer, err := c.plainAnswer(stored, body)
		if err == nil {
			c.send(http.StatusOK, answer)
		}
		return err
	}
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
