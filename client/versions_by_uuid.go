package client

import (
	"cmp"
	"context"

	"github.com/google/uuid"
)

// IdentifiedVersion is a version with its own UUID, which is Glue's and Azure's
// id for it. That is not the GUID, which all versions with one content share.
type IdentifiedVersion struct {
	Schema
	UUID uuid.UUID `json:"uuid"`
}

// VersionByUUID needs Stempel. It searches all contexts, also finds a
// soft-deleted version, and fails with [ErrSchemaNotFound].
func (c *Client) VersionByUUID(ctx context.Context, id uuid.UUID) (IdentifiedVersion, error) {
	return c.identified(ctx, get(nil, "stempel", "v1", "versions", id.String()))
}

// VersionWithUUID needs Stempel. It is [Client.Version] with the version's
// UUID, and takes no Style.
func (c *Client) VersionWithUUID(ctx context.Context, r VersionRequest) (IdentifiedVersion, error) {
	parameters := query(flags{"deleted": r.Deleted}, nil)
	return c.identified(ctx, get(parameters, "stempel", "v1", "subjects", r.Subject, "versions", versionSegment(cmp.Or(r.Version, Latest))))
}

func (c *Client) identified(ctx context.Context, request call) (IdentifiedVersion, error) {
	found, err := fetch[IdentifiedVersion](ctx, c, request)
	found.Schema, err = completed(found.Schema, err)
	return found, err
}
