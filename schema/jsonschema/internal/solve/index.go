package solve

import (
	"slices"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// manyAtoms is the number of atoms past which they are worth an index.
const manyAtoms = 32

// atomIndex holds what some atoms ask of each member and item. With it the ways
// in which a long allOf or tuple can fail are not each tried against all of another.
type atomIndex struct {
	size     int
	members  map[string][]Literal
	required map[string]bool
	items    map[int64][]Literal
}

func (s *search) indexAtoms() {
	if len(s.atoms)-s.index.size <= manyAtoms {
		return
	}
	if s.index.size == 0 {
		s.index = atomIndex{members: map[string][]Literal{}, required: map[string]bool{}, items: map[int64][]Literal{}}
	}
	for _, l := range s.atoms[s.index.size:] {
		s.steps -= 1 + 3*len(l.Term.Args)
		switch t := l.Term; {
		case l.Negated:
		case t.Op == model.Item:
			s.index.items[t.Count] = append(s.index.items[t.Count], Is(t.Args[0]))
		case t.Op == model.Properties:
			for i, name := range t.Names.List {
				s.index.members[name] = append(s.index.members[name], Is(t.Args[i]))
			}
		case t.Op == model.Required:
			s.steps -= len(t.Names.List)
			for _, name := range t.Names.List {
				s.index.required[name] = true
			}
		}
	}
	s.index.size = len(s.atoms)
}

// refutedByIndex reports whether the indexed atoms imply the term that is to fail.
func (s *search) refutedByIndex(l Literal) bool {
	if s.index.size == 0 || !l.Negated || l.part != 0 {
		return false
	}
	switch t := l.Term; t.Op {
	case model.Item:
		return s.implies(s.index.items[t.Count], t.Args[0])
	case model.Properties, model.Required:
		return every(len(t.Names.List), func(i int) Truth { return truth(s.plainlyHoldsAt(t, i)) }) == Yes
	default:
		return false
	}
}

// implies reports whether a member or an item that meets a goal satisfies t, with nothing assumed.
func (s *search) implies(goal []Literal, t *model.Term) bool {
	if len(goal) == 0 {
		return false
	}
	result := s.solveInside(append(slices.Clip(goal), Not(t)), model.AllKinds)
	return result.Answer == Empty && len(result.excused) == 0
}

// plainlyHoldsAt reports whether the state already says of the i-th name what t does.
func (s *search) plainlyHoldsAt(t *model.Term, i int) bool {
	name := t.Names.List[i]
	if t.Op == model.Required {
		return s.requires(name)
	}
	return t.Args[i].IsTrue() || s.implies(s.index.members[name], t.Args[i]) || slices.ContainsFunc(s.unindexed(), func(l Literal) bool {
		schema := l.Term.Property(name)
		return !l.Negated && schema != nil && schema.Print == t.Args[i].Print
	})
}

func (s *search) requires(name string) bool {
	return s.index.required[name] ||
		slices.ContainsFunc(s.unindexed(), func(l Literal) bool { return !l.Negated && l.Term.Op == model.Required && l.Term.Names.Has(name) })
}

func (s *search) unindexed() []Literal {
	s.steps -= 1 + len(s.atoms) - s.index.size
	return s.atoms[s.index.size:]
}
