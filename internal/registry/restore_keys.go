package registry

import (
	"errors"
	"slices"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
)

// A restore only adds keys. Those of the target stay as they are, so whoever
// restores stays in, and what the target has revoked stays revoked.

// takesKey reports whether a backup's key can join those of the target.
func (s *Snapshot) takesKey(key *Key) bool {
	hash := string(key.hash[:])
	_, revoked := s.revoked.Get(hash)
	return !revoked && s.keys.get(key.Name) == nil && s.keysByHash.get(hash) == nil
}

// sortKeys names the backup's keys that the target takes, and the others.
func (s *Snapshot) sortKeys(incoming *Snapshot) (taken, leftOut []string) {
	for key := range incoming.keys.under("") {
		if s.takesKey(key) {
			taken = append(taken, key.Name)
		} else {
			leftOut = append(leftOut, key.Name)
		}
	}
	return taken, leftOut
}

// leavesOut reports whether a backup's record would clash with the target's keys.
func (s *Snapshot) leavesOut(record store.Change, incoming *Snapshot) bool {
	switch kind, key := record.Key[:1], record.Key[1:]; kind {
	case keyRecord:
		return !s.takesKey(incoming.keys.get(key))
	case revokedRecord:
		return s.keysByHash.get(key) != nil
	}
	return false
}

// requireWayIn refuses to turn access control on with nobody to administer it.
func (s *Snapshot) requireWayIn(incoming *Snapshot) error {
	if s.settings.Guarded || s.hadKeys || !incoming.hadKeys {
		return nil
	}
	for key := range incoming.keys.under("") {
		if !expired(key.Expires) && slices.Contains(key.Grants, GrantAll(Admin)) {
			return nil
		}
	}
	return refuse(NotPermitted, "Nothing was restored: the backup would turn access control on, and has no live admin key. Start the registry with STEMPEL_ADMIN_KEY, or create an admin key, and restore with that.")
}

var errSharedSecret = errors.New("its secret is also that of another key, or is revoked")

func (t *trial) checkKey(key *Key) error {
	const endOfTime = 253402300800000 // The year 10000, which RFC 3339 cannot spell.
	if t.keysByHash.get(string(key.hash[:])) != nil {
		return errSharedSecret
	}
	if min(key.Created, key.Expires) < 0 || max(key.Created, key.Expires) >= endOfTime {
		return errMalformed
	}
	return KeyRequest{Name: key.Name, Grants: key.Grants}.validate(time.Now())
}
