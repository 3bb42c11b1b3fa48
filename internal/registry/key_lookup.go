package registry

import (
	"context"
	"strings"
	"time"
)

const (
	// DefaultKeyTrust is the default of [Settings.KeyTrust].
	DefaultKeyTrust = 30 * time.Second
	// keyLag is the age up to which a node's keys are used without a look at the
	// store. The probes keep them younger, unless the store or this process stalls.
	keyLag = 750 * time.Millisecond
)

var (
	errUnknownKey    = refuse(KeyRejected, "The key is unknown, or has been revoked.")
	errKeysUntrusted = refuse(Unavailable, "The registry has been without its store for too long to tell which keys are valid. Try again.")
)

// HasHadKeys reports whether a key was ever created. From then on access control
// is on, even with every key revoked or the store put back under this process.
func (r *Registry) HasHadKeys() bool { return r.current.Load().hadKeys }

// KeyBySecret finds the live key that has a secret. It fails as KeyRejected, or as
// Unavailable if the store is away and the key is unknown or no longer trusted.
// A known key costs a hash and a lookup.
func (r *Registry) KeyBySecret(ctx context.Context, secret string) (*Key, error) {
	if !strings.HasPrefix(secret, SecretPrefix) {
		return nil, errUnknownKey
	}
	hash := digestOf(secret)
	return r.liveKey(ctx, func(s *Snapshot) *Key { return s.keysByHash.get(string(hash[:])) })
}

// HoldsLiveKey reports whether [Registry.KeyBySecret] would still find the caller's key.
func (r *Registry) HoldsLiveKey(ctx context.Context, caller Caller) bool {
	key, err := r.liveKey(ctx, func(s *Snapshot) *Key { return s.keys.get(caller.Name) })
	return err == nil && key == caller.key
}

// SigningKey finds a live key by its name, which is its AWS access key id, and
// unseals its secret. It fails as [Registry.KeyBySecret] does.
func (r *Registry) SigningKey(ctx context.Context, name string) (_ *Key, secret string, err error) {
	key, err := r.liveKey(ctx, func(s *Snapshot) *Key { return s.keys.get(name) })
	if err != nil {
		return nil, "", err
	}
	if secret, err = r.settings.unseal(key); err != nil {
		return nil, "", err
	}
	return key, secret, nil
}

func (r *Registry) liveKey(ctx context.Context, find func(*Snapshot) *Key) (*Key, error) {
	// The age is taken first, so that it cannot be that of a later snapshot.
	lagging := r.shared && r.checker.sinceConfirmed() > keyLag
	key := find(r.current.Load())
	// Another node may have just created a key that is unknown here.
	if lagging || r.shared && key == nil {
		_, doubt := r.Fresh(ctx)
		key = find(r.current.Load())
		switch {
		case doubt != nil && (key == nil || ctx.Err() != nil):
			return nil, doubt
		case doubt != nil && r.checker.sinceConfirmed() > r.settings.KeyTrust:
			return nil, errKeysUntrusted
		}
	}
	switch {
	case key == nil:
		return nil, errUnknownKey
	case expired(key.Expires):
		return nil, refuse(KeyRejected, "The key expired at %s.", time.UnixMilli(key.Expires).UTC().Format(time.RFC3339))
	}
	return key, nil
}

// sinceConfirmed is how long ago the last successful look at the store began.
func (c *checker) sinceConfirmed() time.Duration { return time.Since(*c.confirmed.Load()) }
