package glue

import (
	"math"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/registry"
)

type versionNumber struct {
	LatestVersion bool
	VersionNumber *int
}

func (n versionNumber) isGiven() bool { return n != versionNumber{} }

func (n versionNumber) parse(member string) (int, error) {
	switch {
	case n.LatestVersion == (n.VersionNumber != nil):
		return 0, invalid("%s needs either VersionNumber or LatestVersion set to true, and not both.", member)
	case n.LatestVersion:
		return registry.Latest, nil
	case *n.VersionNumber < 1 || *n.VersionNumber > math.MaxInt32:
		return 0, invalid("VersionNumber is %d: it must be from 1 to %d.", *n.VersionNumber, math.MaxInt32)
	}
	return *n.VersionNumber, nil
}

// versionChoice names a version by its id, or by its schema and number.
type versionChoice struct {
	VersionID           *string  `json:"SchemaVersionId"`
	SchemaID            schemaID `json:"SchemaId"`
	SchemaVersionNumber versionNumber
}

// version returns a version or, by id only, one that failed. A known id needs no
// fresh view for what cannot change, which is all but its metadata.
func (c *call) version(choice versionChoice, contentOnly bool) (*registry.Version, *registry.FailedVersion, error) {
	byNumber := choice.SchemaID != schemaID{} || choice.SchemaVersionNumber.isGiven()
	if byNumber == (choice.VersionID != nil) {
		return nil, nil, invalid("Give either SchemaVersionId, or SchemaId and SchemaVersionNumber, and not both.")
	}
	if byNumber {
		v, err := c.numbered(choice.SchemaID, "SchemaVersionNumber", choice.SchemaVersionNumber)
		return v, nil, err
	}
	text := *choice.VersionID
	id, err := uuid.Parse(text)
	if err != nil || id.String() != text {
		return nil, nil, invalid("SchemaVersionId is %.100q: it must be a UUID in lower case, with hyphens.", text)
	}
	if contentOnly {
		c.Seen = c.Registry.ViewOfUUID(c.Context(), id)
	}
	v, err := c.View().ByUUID(id, registry.WithoutCustom)
	if err == nil {
		return v, nil, nil
	}
	if failed := c.View().Failed(id); failed != nil {
		return nil, failed, nil
	}
	return nil, nil, c.noSuchID(text, err)
}

func (c *call) numbered(id schemaID, member string, wanted versionNumber) (*registry.Version, error) {
	name, err := c.subject(id)
	if err != nil {
		return nil, err
	}
	number, err := wanted.parse(member)
	if err != nil {
		return nil, err
	}
	return c.View().LiveVersion(name, number, registry.WithoutCustom)
}
