package registry

import (
	"context"
	"time"
)

// Caller is who makes a request. The zero Caller may do nothing.
type Caller struct {
	// Name becomes the author of what the caller writes.
	Name string
	// Grants add up, and must not be changed in place.
	Grants []Grant
	// Expires is when the credentials run out, in Unix milliseconds, or 0 for never.
	Expires int64

	// key is set if the caller came with one.
	key *Key
}

// Caller returns whoever holds the key.
func (k *Key) Caller() Caller {
	return Caller{Name: k.Name, Grants: k.Grants, Expires: k.Expires, key: k}
}

// HasKey reports whether the caller came with a key.
func (c Caller) HasKey() bool { return c.key != nil }

// outlived reports whether the caller's credentials have ended since the request was let in.
func (s *Snapshot) outlived(caller *Caller) bool {
	return caller != nil && expired(caller.Expires) || s.lostKey(caller)
}

func expired(expires int64) bool { return expires != 0 && time.Now().UnixMilli() >= expires }

func (s *Snapshot) lostKey(caller *Caller) bool {
	if caller == nil || caller.key == nil {
		return false
	}
	key := s.keys.get(caller.key.Name)
	return key == nil || key.hash != caller.key.hash
}

type callerKey struct{}

// WithCaller returns a context whose reads and writes are the caller's. One with
// no caller may do everything on an open registry, and nothing on a guarded one.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, &caller)
}

// CallerOf returns the caller that [WithCaller] put in a context.
func CallerOf(ctx context.Context) (Caller, bool) {
	if caller, ok := ctx.Value(callerKey{}).(*Caller); ok {
		return *caller, true
	}
	return Caller{}, false
}

var nobody = &Caller{}

// callerIn returns nil for a request that nothing restricts.
func (s *Snapshot) callerIn(ctx context.Context) *Caller {
	caller, ok := ctx.Value(callerKey{}).(*Caller)
	if !ok && (s.settings.Guarded || s.hadKeys) {
		return nobody
	}
	return caller
}

// anySubject is covered only by a grant over everything.
var anySubject Name

// may reports whether the caller has a role over a subject, or over all of a context.
func (c *Caller) may(role Role, name Name) bool {
	if c == nil {
		return true
	}
	for _, grant := range c.Grants {
		if grant.role >= role && grant.covers(name) {
			return true
		}
	}
	return false
}

// RequireAdmin refuses, as Forbidden, anyone but an admin. The action completes "may not".
func (r *Registry) RequireAdmin(ctx context.Context, action string) error {
	if caller := r.current.Load().callerIn(ctx); !caller.may(Admin, anySubject) {
		return caller.forbid(action, Admin)
	}
	return nil
}
