package registry

import (
	"math"

	"github.com/google/uuid"
)

// ByID returns a version that holds an id, soft-deleted or not. The hint says
// where to look:
//   - a context: anywhere in it;
//   - a qualified subject: there only;
//   - an unqualified subject: there, then under that name in each other context,
//     then anywhere in the default context.
func (s *Snapshot) ByID(id int, hint Name) (*Version, error) {
	if id >= 0 && id <= math.MaxInt32 {
		if v := s.findID(id, s.resolve(hint)); v != nil {
			return v, nil
		}
	}
	return nil, refuse(SchemaNotFound, "Schema %d not found", id)
}

func (s *Snapshot) findID(id int, hint Name) *Version {
	if v := s.holder(id, hint); v != nil || hint.isContext() || hint.Context != DefaultContext {
		return v
	}
	for namesake := range s.namesakes(hint) {
		if v := s.holder(id, namesake.name); v != nil {
			return v
		}
	}
	return s.holder(id, defaultScope)
}

// holder returns a version in scope that holds id, and a live one if it can.
func (s *Snapshot) holder(id int, scope Name) *Version {
	var found *Version
	for v := range s.holders.in(scope, id) {
		if found = v; !v.Deleted {
			break
		}
	}
	return found
}

// Holders returns, for each subject that holds a schema, its newest visible
// version that does.
func (s *Snapshot) Holders(held *Schema, visibility Visibility) []*Version {
	var holders []*Version
	for v := range s.holders.of(held) {
		if !visibility.Shows(v.Deleted) {
			continue
		}
		if last := len(holders) - 1; last >= 0 && holders[last].Subject == v.Subject {
			holders = holders[:last]
		}
		holders = append(holders, v)
	}
	return holders
}

// ByGUID returns the schemas with a GUID, in the order of context and id.
func (s *Snapshot) ByGUID(guid uuid.UUID) []*Schema {
	return s.schemas.withGUID(guid)
}

// HighestID returns the highest id that a context has ever held or, for a caller
// that sees only part of it, the highest in that part.
func (s *Snapshot) HighestID(context string) int {
	highest := 0
	if scope := (Name{Context: context}); !s.caller.sees(scope) {
		for held := range s.subjectsIn(scope) {
			for _, v := range held.versions {
				highest = max(highest, v.Schema.ID)
			}
		}
		return highest
	}
	s = s.whole()
	s.retired.Descend(numberedKey(context, math.MaxInt32), func(key string, _ digest) bool {
		if name, id, _ := splitNumberedKey(key); name == context {
			highest = id
		}
		return false
	})
	return max(highest, s.schemas.highestID(context))
}
