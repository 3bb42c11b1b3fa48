package client

import (
	"context"
	"errors"
	"net/http"
	"time"
)

// The refusals about keys, which only Stempel has.
const (
	ErrKeyNotFound Code = 40491
	ErrKeyExists   Code = 40991
	ErrInvalidKey  Code = 42291
)

// Key is an API key, without its secret.
type Key struct {
	Name string `json:"name"`
	// Grants are written ROLE:PATTERN, such as "writer:orders-*".
	Grants  []string  `json:"grants"`
	Created time.Time `json:"created"`
	// Creator is empty for a key that was made on an open registry.
	Creator string `json:"creator,omitzero"`
	// Expires is zero for a key that lasts until it is revoked.
	Expires time.Time `json:"expires,omitzero"`
	// SigV4 is set if the key also works as an AWS access key.
	SigV4 bool `json:"sigv4"`
}

// CreateKeyRequest has the fields of [Key] that its creator chooses.
type CreateKeyRequest struct {
	Name    string    `json:"name"`
	Grants  []string  `json:"grants"`
	Expires time.Time `json:"expires,omitzero"`
}

// CreatedKey is the only answer that holds a key's secret.
type CreatedKey struct {
	Key
	Secret string `json:"secret"`
}

// CreateKey needs Stempel and the role admin. The first key turns access control on for good.
func (c *Client) CreateKey(ctx context.Context, r CreateKeyRequest) (CreatedKey, error) {
	created, err := exchange[CreatedKey](ctx, c, call{method: http.MethodPost, path: []string{"stempel", "v1", "keys"}}, r)
	if err == nil && created.Secret == "" {
		return CreatedKey{}, errors.New("the registry's answer is not a key")
	}
	return created, err
}

// Keys needs Stempel and the role admin. It lists by name, expired keys too.
func (c *Client) Keys(ctx context.Context) ([]Key, error) {
	list, err := fetch[struct {
		Keys []Key `json:"keys"`
	}](ctx, c, get(nil, "stempel", "v1", "keys"))
	return list.Keys, err
}

// RevokeKey needs Stempel and the role admin. It returns the key as it was.
func (c *Client) RevokeKey(ctx context.Context, name string) (Key, error) {
	return fetch[Key](ctx, c, remove(nil, "stempel", "v1", "keys", name))
}
