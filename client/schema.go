package client

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/schema"
)

// Latest stands for the highest version of a subject that is not deleted.
const Latest = -1

// Content is all that makes one schema differ from another.
type Content struct {
	// Format may be left empty for Avro. It is always set in an answer.
	Format     schema.Format      `json:"schemaType,omitempty"`
	Text       string             `json:"schema,omitempty"`
	References []schema.Reference `json:"references,omitempty"`
	Metadata   *schema.Metadata   `json:"metadata,omitzero"`
	RuleSet    *schema.RuleSet    `json:"ruleSet,omitzero"`
}

// Schema is content that a registry holds. What the registry left out of its
// answer is zero: older ones have no GUID, and a GUID leads to no id or subject.
type Schema struct {
	Subject string    `json:"subject,omitempty"`
	Version int       `json:"version,omitzero"`
	ID      int       `json:"id"`
	GUID    uuid.UUID `json:"guid,omitzero"`
	Content
	// Timestamp is the time of the version's last change, in milliseconds since 1970.
	Timestamp int64 `json:"ts,omitzero"`
	Deleted   bool  `json:"deleted,omitzero"`
	// Findings are Stempel's warnings about a version that was just registered.
	Findings []schema.Finding `json:"findings,omitempty"`
}

// completed fills in what an answer may leave out, and refuses one that holds no schema.
func completed(found Schema, err error) (Schema, error) {
	if err != nil {
		return Schema{}, err
	}
	if found.Text == "" && found.Format != schema.Protobuf {
		return Schema{}, errors.New("the registry's answer holds no schema")
	}
	found.Format = cmp.Or(found.Format, schema.Avro)
	return found, nil
}

// IDRequest asks for the schema that has an id.
type IDRequest struct {
	ID int
	// Subject tells in which context to look: it is a subject that holds the
	// id, or ":.context:". If empty, only the default context is searched.
	Subject string
	Style   schema.Style
}

// SchemaByID also finds a schema whose versions are all soft-deleted.
func (c *Client) SchemaByID(ctx context.Context, r IDRequest) (Schema, error) {
	parameters := query(nil, texts{"subject": r.Subject, "format": string(r.Style)})
	found, err := completed(fetch[Schema](ctx, c, get(parameters, "schemas", "ids", strconv.Itoa(r.ID))))
	if err == nil {
		found.ID, found.Subject = r.ID, cmp.Or(found.Subject, r.Subject)
	}
	return found, err
}

// GUIDRequest asks for the schema that has a GUID, in any context.
type GUIDRequest struct {
	GUID  uuid.UUID
	Style schema.Style
}

// SchemaByGUID returns a schema without its ID, Subject and Version.
func (c *Client) SchemaByGUID(ctx context.Context, r GUIDRequest) (Schema, error) {
	parameters := query(nil, texts{"format": string(r.Style)})
	found, err := completed(fetch[Schema](ctx, c, get(parameters, "schemas", "guids", r.GUID.String())))
	if err == nil {
		found.GUID = r.GUID
	}
	return found, err
}

// ContextID is an id in a context, such as "." or ".dev".
type ContextID struct {
	Context string `json:"context"`
	ID      int    `json:"id"`
}

// IDsByGUID lists the ids that a schema has.
func (c *Client) IDsByGUID(ctx context.Context, guid uuid.UUID) ([]ContextID, error) {
	return fetch[[]ContextID](ctx, c, get(nil, "schemas", "guids", guid.String(), "ids"))
}

// VersionRequest asks for one version of a subject.
type VersionRequest struct {
	Subject string
	// Version is a number, or [Latest], which 0 also means.
	Version int
	// Deleted also finds a soft-deleted version by its number.
	Deleted bool
	Style   schema.Style
}

// Version returns one version of a subject.
func (c *Client) Version(ctx context.Context, r VersionRequest) (Schema, error) {
	parameters := query(flags{"deleted": r.Deleted}, texts{"format": string(r.Style)})
	return completed(fetch[Schema](ctx, c, get(parameters, "subjects", r.Subject, "versions", versionSegment(cmp.Or(r.Version, Latest)))))
}

// Latest returns a subject's highest version that is not deleted.
func (c *Client) Latest(ctx context.Context, subject string) (Schema, error) {
	return c.Version(ctx, VersionRequest{Subject: subject})
}

func versionSegment(version int) string {
	if version == Latest {
		return "latest"
	}
	return strconv.Itoa(version)
}

// MetadataRequest asks for the newest version whose metadata has all of Properties.
type MetadataRequest struct {
	Subject    string
	Properties map[string]string
	// Deleted takes soft-deleted versions in.
	Deleted bool
	Style   schema.Style
}

// LatestWithMetadata returns the newest version that has the properties.
func (c *Client) LatestWithMetadata(ctx context.Context, r MetadataRequest) (Schema, error) {
	parameters := query(flags{"deleted": r.Deleted}, texts{"format": string(r.Style)})
	addPairs(parameters, r.Properties)
	return completed(fetch[Schema](ctx, c, get(parameters, "subjects", r.Subject, "metadata")))
}

// addPairs lists keys and values apart; the registry pairs them by position.
func addPairs(parameters url.Values, properties map[string]string) {
	for key, value := range properties {
		parameters.Add("key", key)
		parameters.Add("value", value)
	}
}
