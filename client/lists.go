package client

import (
	"cmp"
	"context"
	"iter"
	"strconv"

	"github.com/stempel-registry/stempel/schema"
)

// AllContexts starts a prefix that is sought in every context.
const AllContexts = ":*:"

// SubjectsRequest asks for the names of subjects.
type SubjectsRequest struct {
	// Prefix may name a context. If empty, the subjects of all contexts are listed.
	Prefix string
	// Deleted adds subjects whose versions are all soft-deleted, and DeletedOnly lists only those.
	Deleted, DeletedOnly bool
}

// Subjects lists the names of subjects.
func (c *Client) Subjects(ctx context.Context, r SubjectsRequest) ([]string, error) {
	parameters := query(flags{"deleted": r.Deleted, "deletedOnly": r.DeletedOnly}, texts{"subjectPrefix": r.Prefix})
	return list[string](ctx, c, get(parameters, "subjects"))
}

// VersionsRequest asks for the version numbers of a subject.
type VersionsRequest struct {
	Subject string
	// Deleted adds soft-deleted versions, and DeletedOnly lists only those.
	Deleted, DeletedOnly bool
}

// Versions lists a subject's version numbers, lowest first.
func (c *Client) Versions(ctx context.Context, r VersionsRequest) ([]int, error) {
	parameters := query(flags{"deleted": r.Deleted, "deletedOnly": r.DeletedOnly}, nil)
	return list[int](ctx, c, get(parameters, "subjects", r.Subject, "versions"))
}

// SchemasRequest asks for the versions of many subjects.
type SchemasRequest struct {
	// Prefix may name a context, or start with [AllContexts]. Without either,
	// only the default context is listed.
	Prefix string
	// Deleted adds soft-deleted versions.
	Deleted    bool
	LatestOnly bool
}

// Schemas yields versions by subject and number, fetching a page at a time. An
// error is the last thing that it yields.
func (c *Client) Schemas(ctx context.Context, r SchemasRequest) iter.Seq2[Schema, error] {
	const pageSize = 1000
	request := get(query(flags{"deleted": r.Deleted, "latestOnly": r.LatestOnly}, texts{"subjectPrefix": r.Prefix}), "schemas")
	rows := paged(ctx, c, request, pageSize, func(s Schema) SubjectVersion { return SubjectVersion{s.Subject, s.Version} })
	return func(yield func(Schema, error) bool) {
		for row, err := range rows {
			if err == nil {
				row.Format = cmp.Or(row.Format, schema.Avro)
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// SubjectVersion names a version.
type SubjectVersion struct {
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// HoldersRequest asks which versions hold an id.
type HoldersRequest struct {
	ID int
	// Subject is as in [IDRequest].
	Subject string
	// Deleted adds soft-deleted versions.
	Deleted bool
}

// VersionsByID lists one version of each subject that holds an id.
func (c *Client) VersionsByID(ctx context.Context, r HoldersRequest) ([]SubjectVersion, error) {
	parameters := query(flags{"deleted": r.Deleted}, texts{"subject": r.Subject})
	return list[SubjectVersion](ctx, c, get(parameters, "schemas", "ids", strconv.Itoa(r.ID), "versions"))
}

// ReferencedBy lists the ids of the schemas that refer directly to a version.
// Deleted adds those that are soft-deleted.
func (c *Client) ReferencedBy(ctx context.Context, r VersionRequest) ([]int, error) {
	version := versionSegment(cmp.Or(r.Version, Latest))
	return list[int](ctx, c, get(query(flags{"deleted": r.Deleted}, nil), "subjects", r.Subject, "versions", version, "referencedby"))
}

// Contexts lists "." and the names of the other contexts, such as ".dev".
func (c *Client) Contexts(ctx context.Context) ([]string, error) {
	return list[string](ctx, c, get(nil, "contexts"))
}

// Formats lists the formats that the registry takes.
func (c *Client) Formats(ctx context.Context) ([]schema.Format, error) {
	return fetch[[]schema.Format](ctx, c, get(nil, "schemas", "types"))
}
