package client

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
)

// Algorithm is the cipher that a DEK is for. An empty one stands for [AES256GCM].
type Algorithm string

// The algorithms. Only [AES256SIV] is deterministic.
const (
	AES128GCM Algorithm = "AES128_GCM"
	AES256GCM Algorithm = "AES256_GCM"
	AES256SIV Algorithm = "AES256_SIV"
)

// DEK is a key that encrypts a subject's fields, wrapped by a [KEK].
type DEK struct {
	KEKName string `json:"kekName"`
	Subject string `json:"subject"`
	// Version is 1 unless keys rotate. The registry never counts it up.
	Version              int       `json:"version"`
	Algorithm            Algorithm `json:"algorithm"`
	EncryptedKeyMaterial []byte    `json:"encryptedKeyMaterial,omitempty"`
	// KeyMaterial is the key in the clear. Only a registry that shares the KEK gives it.
	KeyMaterial []byte `json:"keyMaterial,omitempty"`
	// Timestamp is in Unix milliseconds, and is set by the registry.
	Timestamp int64 `json:"ts,omitzero"`
	Deleted   bool  `json:"deleted,omitzero"`
}

// CreateDEKRequest has the fields of [DEK] that its creator chooses.
type CreateDEKRequest struct {
	KEKName string `json:"-"`
	Subject string `json:"subject"`
	// Version is 1 if left out.
	Version              int       `json:"version,omitzero"`
	Algorithm            Algorithm `json:"algorithm,omitzero"`
	EncryptedKeyMaterial []byte    `json:"encryptedKeyMaterial,omitempty"`
	// Rewrap replaces the material of a DEK that exists. Unless it wraps the
	// same key, what was encrypted before can no longer be read.
	Rewrap bool `json:"-"`
}

// CreateDEK fails with [ErrEncryptionKeyExists] if another was first: then use that one.
func (c *Client) CreateDEK(ctx context.Context, r CreateDEKRequest) (DEK, error) {
	request := call{method: http.MethodPost, path: kekPath(r.KEKName, "deks", r.Subject), query: query(flags{"rewrap": r.Rewrap}, nil)}
	return exchange[DEK](ctx, c, request, r)
}

// DEKRequest asks for one DEK.
type DEKRequest struct {
	KEKName, Subject string
	// Version is a number or [Latest]. If left out it is 1, as for keys that do not rotate.
	Version   int
	Algorithm Algorithm
	// Deleted also finds one that is soft-deleted.
	Deleted bool
}

func dekQuery(set flags, algorithm Algorithm) url.Values {
	return query(set, texts{"algorithm": string(algorithm)})
}

// DEK fails with [ErrEncryptionKeyNotFound] if there is none.
func (c *Client) DEK(ctx context.Context, r DEKRequest) (DEK, error) {
	return fetch[DEK](ctx, c, get(dekQuery(flags{"deleted": r.Deleted}, r.Algorithm), dekPath(r.KEKName, r.Subject, cmp.Or(r.Version, 1))...))
}

// DEKSubjects lists the subjects that have a DEK under a KEK. Deleted takes in soft-deleted DEKs.
func (c *Client) DEKSubjects(ctx context.Context, r KEKRequest) ([]string, error) {
	return list[string](ctx, c, get(query(flags{"deleted": r.Deleted}, nil), kekPath(r.Name, "deks")...))
}

// DEKVersionsRequest asks for the version numbers of a subject's DEKs.
type DEKVersionsRequest struct {
	KEKName, Subject string
	Algorithm        Algorithm
	// Deleted adds the soft-deleted ones.
	Deleted bool
}

// DEKVersions lists the numbers, lowest first.
func (c *Client) DEKVersions(ctx context.Context, r DEKVersionsRequest) ([]int, error) {
	return list[int](ctx, c, get(dekQuery(flags{"deleted": r.Deleted}, r.Algorithm), kekPath(r.KEKName, "deks", r.Subject, "versions")...))
}

// DEKSelection is one version of a subject's DEK, or with no Version all of them.
type DEKSelection struct {
	KEKName, Subject string
	Algorithm        Algorithm
	Version          int
}

func dekPath(kek, subject string, version int) []string {
	if version == 0 {
		return kekPath(kek, "deks", subject)
	}
	return kekPath(kek, "deks", subject, "versions", versionSegment(version))
}

// DeleteDEKRequest deletes DEKs.
type DeleteDEKRequest struct {
	DEKSelection
	// Permanent removes what was soft-deleted before. What it encrypted can never be read again.
	Permanent bool
}

// DeleteDEK can be undone by [Client.UndeleteDEK], unless it is permanent.
func (c *Client) DeleteDEK(ctx context.Context, r DeleteDEKRequest) error {
	_, err := fetch[struct{}](ctx, c, remove(dekQuery(flags{"permanent": r.Permanent}, r.Algorithm), dekPath(r.KEKName, r.Subject, r.Version)...))
	return err
}

// UndeleteDEK brings back soft-deleted DEKs.
func (c *Client) UndeleteDEK(ctx context.Context, r DEKSelection) error {
	path := append(dekPath(r.KEKName, r.Subject, r.Version), "undelete")
	_, err := fetch[struct{}](ctx, c, call{method: http.MethodPost, path: path, query: dekQuery(nil, r.Algorithm), repeatable: true})
	return err
}
