package client

import (
	"context"
	"net/http"
	"strconv"
)

// UndeleteSubjectRequest brings back every soft-deleted version of a subject, or none.
type UndeleteSubjectRequest struct {
	Subject string
	// Force skips the compatibility check.
	Force bool
}

// UndeleteVersionRequest brings back one soft-deleted version.
type UndeleteVersionRequest struct {
	Subject string
	// Version is a number. The registry refuses 0.
	Version int
	// Force skips the compatibility check.
	Force bool
}

// Undeleted is the versions that are live again, oldest first.
type Undeleted struct {
	Subject  string             `json:"subject"`
	Versions []UndeletedVersion `json:"versions"`
}

// UndeletedVersion has the number, id and UUID that it had before.
type UndeletedVersion struct {
	Version int    `json:"version"`
	ID      int    `json:"id"`
	UUID    string `json:"uuid"`
}

// UndeleteSubject needs Stempel. It fails with [ErrSubjectNotDeleted] if no
// version is soft-deleted, and with [ErrIncompatible] as a registration does.
func (c *Client) UndeleteSubject(ctx context.Context, r UndeleteSubjectRequest) (Undeleted, error) {
	return c.undelete(ctx, r.Force, "stempel", "v1", "subjects", r.Subject, "undelete")
}

// UndeleteVersion needs Stempel. It fails with [ErrVersionNotDeleted] if the
// version is live, and with [ErrIncompatible] as a registration does.
func (c *Client) UndeleteVersion(ctx context.Context, r UndeleteVersionRequest) (Undeleted, error) {
	return c.undelete(ctx, r.Force, "stempel", "v1", "subjects", r.Subject, "versions", strconv.Itoa(r.Version), "undelete")
}

func (c *Client) undelete(ctx context.Context, force bool, path ...string) (Undeleted, error) {
	return fetch[Undeleted](ctx, c, call{method: http.MethodPost, path: path, query: query(flags{"force": force}, nil)})
}
