package client

import (
	"context"
	"net/http"
)

// The refusals of the DEK registry, about KEKs and DEKs alike.
const (
	ErrEncryptionKeyNotFound Code = 40470
	// ErrEncryptionKeyNotDeleted refuses to delete for good what was not soft-deleted.
	ErrEncryptionKeyNotDeleted Code = 40471
	// ErrKEKDeleted refuses to undelete a DEK before its KEK.
	ErrKEKDeleted Code = 40472
	// ErrEncryptionKeyExists refuses even an identical key: read the one that is there.
	ErrEncryptionKeyExists   Code = 40971
	ErrTooManyEncryptionKeys Code = 40972
	ErrInvalidEncryptionKey  Code = 42271
	ErrKEKHasDEKs            Code = 42272
)

// KEK describes a key in a KMS, which wraps the keys that encrypt fields.
type KEK struct {
	Name     string            `json:"name"`
	KMSType  string            `json:"kmsType"`
	KMSKeyID string            `json:"kmsKeyId"`
	KMSProps map[string]string `json:"kmsProps,omitempty"`
	Doc      string            `json:"doc,omitzero"`
	// Shared asks the registry to call the KMS itself, which Stempel refuses.
	Shared bool `json:"shared"`
	// Timestamp is in Unix milliseconds, and is set by the registry.
	Timestamp int64 `json:"ts,omitzero"`
	Deleted   bool  `json:"deleted,omitzero"`
}

func kekPath(rest ...string) []string { return append([]string{"dek-registry", "v1", "keks"}, rest...) }

// CreateKEK fails with [ErrEncryptionKeyExists] if the name is taken.
func (c *Client) CreateKEK(ctx context.Context, kek KEK) (KEK, error) {
	kek.Timestamp = 0
	return exchange[KEK](ctx, c, call{method: http.MethodPost, path: kekPath()}, kek)
}

// KEKRequest asks for one KEK.
type KEKRequest struct {
	Name string
	// Deleted also finds one that is soft-deleted.
	Deleted bool
}

// KEK fails with [ErrEncryptionKeyNotFound] if there is none.
func (c *Client) KEK(ctx context.Context, r KEKRequest) (KEK, error) {
	return fetch[KEK](ctx, c, get(query(flags{"deleted": r.Deleted}, nil), kekPath(r.Name)...))
}

// KEKsRequest asks for the names of KEKs.
type KEKsRequest struct {
	// SubjectPrefix keeps those that have a DEK for such a subject.
	SubjectPrefix string
	// Deleted adds the soft-deleted ones.
	Deleted bool
}

// KEKs lists the names of KEKs.
func (c *Client) KEKs(ctx context.Context, r KEKsRequest) ([]string, error) {
	return list[string](ctx, c, get(query(flags{"deleted": r.Deleted}, texts{"subjectPrefix": r.SubjectPrefix}), kekPath()...))
}

// UpdateKEKRequest leaves what is nil as it is. The key in the KMS cannot be changed.
type UpdateKEKRequest struct {
	Name     string            `json:"-"`
	KMSProps map[string]string `json:"kmsProps,omitzero"`
	Doc      *string           `json:"doc,omitzero"`
	Shared   *bool             `json:"shared,omitzero"`
}

// UpdateKEK returns the KEK as it now is.
func (c *Client) UpdateKEK(ctx context.Context, r UpdateKEKRequest) (KEK, error) {
	return exchange[KEK](ctx, c, call{method: http.MethodPut, path: kekPath(r.Name), repeatable: true}, r)
}

// DeleteKEKRequest deletes a KEK that has no live DEK.
type DeleteKEKRequest struct {
	Name string
	// Permanent removes one that was soft-deleted before, and has no DEK at all.
	Permanent bool
}

// DeleteKEK fails with [ErrKEKHasDEKs] while DEKs depend on the KEK.
func (c *Client) DeleteKEK(ctx context.Context, r DeleteKEKRequest) error {
	_, err := fetch[struct{}](ctx, c, remove(query(flags{"permanent": r.Permanent}, nil), kekPath(r.Name)...))
	return err
}

// UndeleteKEK brings back a soft-deleted KEK, without its DEKs.
func (c *Client) UndeleteKEK(ctx context.Context, name string) error {
	_, err := fetch[struct{}](ctx, c, call{method: http.MethodPost, path: kekPath(name, "undelete"), repeatable: true})
	return err
}
