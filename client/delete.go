package client

import "context"

// DeleteSubjectRequest deletes every version of a subject.
type DeleteSubjectRequest struct {
	Subject string
	// Permanent removes what was soft-deleted before. Messages that were written
	// with it can no longer be read, unless another subject holds the schema.
	Permanent bool
}

// DeleteSubject returns the numbers of the versions that went.
func (c *Client) DeleteSubject(ctx context.Context, r DeleteSubjectRequest) ([]int, error) {
	return fetch[[]int](ctx, c, remove(query(flags{"permanent": r.Permanent}, nil), "subjects", r.Subject))
}

// DeleteVersionRequest deletes one version of a subject.
type DeleteVersionRequest struct {
	Subject string
	// Version is a number or [Latest]. The registry refuses 0.
	Version int
	// Permanent is as in [DeleteSubjectRequest].
	Permanent bool
}

// DeleteVersion returns the number of the version that went.
func (c *Client) DeleteVersion(ctx context.Context, r DeleteVersionRequest) (int, error) {
	return fetch[int](ctx, c, remove(query(flags{"permanent": r.Permanent}, nil), "subjects", r.Subject, "versions", versionSegment(r.Version)))
}

// DeleteContext removes a context, such as ".dev", that holds no version.
func (c *Client) DeleteContext(ctx context.Context, name string) error {
	_, err := fetch[struct{}](ctx, c, remove(nil, "contexts", name))
	return err
}
