package registry

import (
	"cmp"
	"context"
	"crypto/rand"
	"regexp"
	"slices"
	"time"
)

// SecretPrefix starts every key's secret, which tells it from other tokens and
// lets a scanner find one that has leaked.
const SecretPrefix = "stempel_"

var secretShape = regexp.MustCompile(SecretPrefix + `[A-Z2-7]{52,}`)

// HideSecrets is for text in which someone may have put a secret by mistake.
func HideSecrets(text string) string {
	return secretShape.ReplaceAllLiteralString(text, SecretPrefix+"(hidden)")
}

var errSecretAsName = refuse(InvalidKey, "That is a key's secret, where its name belongs. 'stempel key list' shows the names.")

const mostGrantsPerKey = 100

// keyName fits the user of basic auth, a URL's userinfo and a SigV4 credential unescaped.
var keyName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// Key is an API key. Its secret is not kept.
type Key struct {
	Name   string
	Grants []Grant
	// Created and Expires are Unix milliseconds. A zero Expires means never.
	Created, Expires int64
	Creator          string

	hash digest
	// sealed is the secret for SigV4, if there was a sealing key.
	sealed []byte
}

// Signs reports whether the key can sign with SigV4.
func (k *Key) Signs() bool { return len(k.sealed) > 0 }

// KeyRequest asks for a new key.
type KeyRequest struct {
	Name   string
	Grants []Grant
	// Expires is zero for a key that lasts until it is revoked.
	Expires time.Time
}

func (request KeyRequest) validate(now time.Time) error {
	switch {
	case secretShape.MatchString(request.Name):
		return errSecretAsName
	case !keyName.MatchString(request.Name):
		return refuse(InvalidKey, "The key name %.100q is invalid: use up to 64 letters, digits, '.', '_' and '-', starting with a letter or digit.", request.Name)
	case len(request.Grants) == 0:
		return refuse(InvalidKey, "A key needs a grant, such as reader:* or writer:orders-*.")
	case len(request.Grants) > mostGrantsPerKey:
		return refuse(InvalidKey, "The key has %d grants, past the limit of %d.", len(request.Grants), mostGrantsPerKey)
	case !request.Expires.IsZero() && !request.Expires.After(now):
		return refuse(InvalidKey, "The expiry %s has passed.", request.Expires.UTC().Format(time.RFC3339))
	case request.Expires.UTC().Year() > 9999:
		return refuse(InvalidKey, "The expiry is past the year 9999: leave it out for a key that never expires.")
	}
	return nil
}

// CreateKey stores a new key and returns its secret, which cannot be had again.
func (r *Registry) CreateKey(ctx context.Context, request KeyRequest) (_ *Key, secret string, err error) {
	now := time.Now()
	if err := cmp.Or(r.RequireAdmin(ctx, "create keys"), request.validate(now)); err != nil {
		return nil, "", err
	}
	creator, _ := CallerOf(ctx)
	secret = SecretPrefix + rand.Text() + rand.Text()
	key := &Key{
		Name: request.Name, Grants: slices.Clone(request.Grants), Created: now.UnixMilli(),
		Creator: creator.Name, hash: digestOf(secret),
	}
	if !request.Expires.IsZero() {
		key.Expires = request.Expires.UnixMilli()
	}
	if key.sealed, err = r.settings.seal(key, secret); err != nil {
		return nil, "", err
	}
	_, err = write(ctx, r, need{}, func(s *Snapshot, _ *workbench) (*Key, []change, error) {
		if s.keys.get(key.Name) != nil {
			return nil, nil, refuse(KeyExists, "A key named '%s' exists. Revoke it first, or choose another name.", key.Name)
		}
		return key, []change{setKey{key.Name, key}}, nil
	})
	if err != nil {
		return nil, "", err
	}
	return key, secret, nil
}

// RevokeKey removes a key for good, and frees its name.
func (r *Registry) RevokeKey(ctx context.Context, name string) (*Key, error) {
	if err := r.RequireAdmin(ctx, "revoke keys"); err != nil {
		return nil, err
	}
	if secretShape.MatchString(name) {
		return nil, errSecretAsName
	}
	return write(ctx, r, need{}, func(s *Snapshot, _ *workbench) (*Key, []change, error) {
		key := s.keys.get(name)
		if key == nil {
			return nil, nil, refuse(KeyNotFound, "Key '%.100s' not found.", name)
		}
		return key, []change{setKey{name: name}, revokeSecret(key.hash)}, nil
	})
}

// Keys lists the keys by name, expired ones too.
func (r *Registry) Keys(ctx context.Context) ([]*Key, error) {
	if err := r.RequireAdmin(ctx, "list keys"); err != nil {
		return nil, err
	}
	s, err := r.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	return s.keys.Values(), nil
}
