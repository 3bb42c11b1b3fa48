package registry

import (
	"iter"

	"github.com/stempel-registry/stempel/schema"
)

// StoredVersions returns all versions of a subject, soft-deleted and Custom ones
// too, oldest first. A subject that was created without a definition has none. The
// caller must not change the slice.
func (s *Snapshot) StoredVersions(name Name) ([]*Version, error) {
	if name.spellable() {
		if versions := s.seen(s.resolve(name), WithCustom).all(); len(versions) > 0 {
			return versions, nil
		}
	}
	_, _, err := s.locate(name, WithCustom)
	return nil, err
}

// Referent returns the version that a reference of a schema names, or nil if the
// caller cannot see it.
func (s *Snapshot) Referent(stored *Schema, reference schema.Reference) *Version {
	v, _ := s.target(stored.Context, reference)
	return v
}

// Referrers yields the versions that refer directly to v, soft-deleted or not.
func (s *Snapshot) Referrers(v *Version) iter.Seq[*Version] { return s.referrers.under(v.key()) }
