package registry

import (
	"context"
	"encoding/binary"

	"github.com/google/uuid"
	"github.com/tidwall/btree"
)

// uuidEntry holds its key in place, so that it takes no allocation of its own.
type uuidEntry struct {
	high, low uint64
	version   *Version
}

func uuidEntryOf(id uuid.UUID, v *Version) uuidEntry {
	return uuidEntry{binary.BigEndian.Uint64(id[:8]), binary.BigEndian.Uint64(id[8:]), v}
}

func newUUIDIndex() *btree.BTreeG[uuidEntry] {
	return newTree(func(a, b uuidEntry) bool { return a.high < b.high || a.high == b.high && a.low < b.low })
}

func (s *Snapshot) withUUID(id uuid.UUID) *Version {
	entry, _ := s.byUUID.Get(uuidEntryOf(id, nil))
	if entry.version == nil || !s.caller.sees(entry.version.Subject) {
		return nil
	}
	return entry.version
}

// formerUUIDs are those of the soft-deleted versions that v replaced.
func (v *Version) formerUUIDs() []uuid.UUID {
	if v.former == nil {
		return nil
	}
	return *v.former
}

func (s *Snapshot) indexUUIDs(v *Version, present bool) {
	put := func(id uuid.UUID) {
		if present {
			s.byUUID.Set(uuidEntryOf(id, v))
		} else if s.withUUID(id) == v { // It may have passed to another version already.
			s.byUUID.Delete(uuidEntryOf(id, nil))
		}
	}
	put(v.UUID)
	for _, id := range v.formerUUIDs() {
		put(id)
	}
}

// ViewOfUUID is for reading just the version, or the failed version, with a UUID.
// It needs no check if that is known.
func (r *Registry) ViewOfUUID(ctx context.Context, id uuid.UUID) View {
	if s := r.Held(ctx); !r.shared || s.knowsUUID(id) {
		return View{Snapshot: s}
	}
	return r.View(ctx)
}

func (s *Snapshot) knowsUUID(id uuid.UUID) bool { return s.withUUID(id) != nil || s.Failed(id) != nil }

// ByUUID returns a version, soft-deleted or not, in whichever context it is. The
// UUID of a soft-deleted version whose schema was registered again finds the new
// version, under the UUID asked for: messages may still carry it.
func (s *Snapshot) ByUUID(id uuid.UUID, sight Sight) (*Version, error) {
	v := s.withUUID(id)
	switch {
	case v == nil, v.Schema.Format == Custom && sight != WithCustom:
		return nil, refuse(VersionNotFound, "No version has the id %s.", id)
	case v.UUID != id:
		successor := *v
		successor.UUID = id
		return &successor, nil
	}
	return v, nil
}

// requireOwnUUID refuses to import a version under the UUID of another.
func (s *Snapshot) requireOwnUUID(id uuid.UUID, taken *Version) error {
	switch {
	case id == uuid.Nil, taken != nil && taken == s.withUUID(id):
		return nil
	case taken != nil:
		return refuse(NotPermitted, "Version %d of subject '%s' has the UUID %s, which cannot be changed.", taken.Number, taken.Subject, taken.UUID)
	case s.knowsUUID(id):
		return refuse(NotPermitted, "The UUID %s belongs to another version.", id)
	}
	return nil
}
