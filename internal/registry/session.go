package registry

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/stempel-registry/stempel/internal/store"
)

// mostSessions is how many one caller has at a time; the oldest makes way.
const mostSessions = 100

var errNoSession = refuse(KeyRejected, "The session has ended. Sign in again.")

// session is a sign-in to the web pages. It is stored under the hash of its token.
type session struct {
	id string
	// holder is the caller. It has a hash if it stands for a stored key.
	holder  Key
	binding []byte
}

// OpenSession lets a token stand for a caller, on every node, until caller.Expires
// or the end of the caller's key. The binding is only kept, for [Registry.Session].
func (r *Registry) OpenSession(ctx context.Context, caller Caller, token string, binding []byte) error {
	opened := &session{id: sessionID(token), holder: Key{Name: caller.Name, Grants: caller.Grants, Expires: caller.Expires}, binding: binding}
	if caller.key != nil {
		opened.holder.hash = caller.key.hash
	}
	_, err := write(WithCaller(ctx, caller), r, need{role: Reader, action: "sign in", anywhere: true}, func(s *Snapshot, _ *workbench) (*session, []change, error) {
		changes := []change{setSession{opened.id, opened}}
		var own []*session
		for other := range s.sessions.under("") {
			if expired(other.holder.Expires) {
				changes = append(changes, setSession{id: other.id})
			} else if other.holder.Name == caller.Name {
				own = append(own, other)
			}
		}
		if len(own) >= mostSessions {
			oldest := slices.MinFunc(own, func(a, b *session) int { return cmp.Compare(a.holder.Expires, b.holder.Expires) })
			changes = append(changes, setSession{id: oldest.id})
		}
		return opened, changes, nil
	})
	return err
}

// Session finds whom a token stands for. It fails as [Registry.KeyBySecret] does.
func (r *Registry) Session(ctx context.Context, token string) (_ Caller, binding []byte, err error) {
	_, doubt := r.freshWhole(ctx)
	s := r.snapshot()
	found := s.sessions.get(sessionID(token))
	switch {
	case doubt != nil && (found == nil || r.checker.sinceConfirmed() > r.settings.KeyTrust):
		return Caller{}, nil, doubt
	case found == nil || expired(found.holder.Expires):
		return Caller{}, nil, errNoSession
	}
	caller := Caller{Name: found.holder.Name, Grants: found.holder.Grants, Expires: found.holder.Expires}
	if hash := found.holder.hash; hash != (digest{}) {
		if caller.key = s.keysByHash.get(string(hash[:])); caller.key == nil {
			return Caller{}, nil, errNoSession
		}
	}
	return caller, found.binding, nil
}

// CloseSession ends a token's session, if it has one.
func (r *Registry) CloseSession(ctx context.Context, token string) error {
	// To hold the token is all the right that it takes.
	ctx = WithCaller(ctx, Caller{Grants: []Grant{GrantAll(Admin)}})
	_, err := write(ctx, r, need{}, func(s *Snapshot, _ *workbench) (*session, []change, error) {
		found := s.sessions.get(sessionID(token))
		if found == nil {
			return nil, nil, nil
		}
		return found, []change{setSession{id: found.id}}, nil
	})
	return err
}

func sessionID(token string) string {
	hash := digestOf(token)
	return string(hash[:])
}

// setSession removes the record if session is nil.
type setSession struct {
	id      string
	session *session
}

func (c setSession) applyTo(draft *Snapshot) { draft.sessions.put(c.id, c.session, c.session != nil) }

func (setSession) audit(*Snapshot) (AuditEntry, bool) { return AuditEntry{}, false }

func (c setSession) encode() store.Change {
	encoded := store.Change{Key: sessionRecord + c.id}
	if s := c.session; s != nil {
		encoded.Value = rowWriter(nil).text(s.holder.Name).bytes(s.holder.hash[:]).bytes(s.binding).key(&s.holder)
	}
	return encoded
}

func decodeSession(id string, value []byte) (change, error) {
	if value == nil {
		return setSession{id: id}, nil
	}
	r, s := rowReader{rest: value}, &session{id: id}
	s.holder.Name = r.text()
	r.fill(s.holder.hash[:])
	s.binding = bytes.Clone(r.bytes())
	r.key(&s.holder)
	return setSession{id, s}, r.err
}
