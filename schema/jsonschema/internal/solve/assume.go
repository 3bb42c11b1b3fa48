package solve

import (
	"cmp"
	"slices"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// slot is the name of a member, or anySlot.
type slot string

// anySlot stands for every member and item. It is no UTF-8, and so no name.
const anySlot slot = "\xff"

func compactSlots(slots []slot) []slot {
	const most = 8
	slices.SortFunc(slots, cmp.Compare)
	if slots = slices.Compact(slots); len(slots) > most {
		return []slot{anySlot}
	}
	return slots
}

// Assumption is a property of the reader's that the writer is taken not to write.
type Assumption struct {
	// Properties declares it, as its Index-th name.
	Properties *model.Term
	Index      int
	// Writer is a keyword of the writer's object, or nil if that has none.
	Writer *model.Term
}

// Assumptions lists what the answers so far have assumed, with repeats.
func (s *Solver) Assumptions() []Assumption { return s.assumptions }

// noteAssumption records why a Properties term could not be made to fail.
func (s *search) noteAssumption(l Literal) {
	if s.isWriter(l.Term) || !s.isExcused(l.Term.Names.List[l.part-1]) {
		return
	}
	noted := Assumption{Properties: l.Term, Index: int(l.part - 1)}
	for _, a := range s.trail {
		if s.isWriter(a.Term) && (noted.Writer == nil || a.Term.Op == model.Properties) {
			noted.Writer = a.Term
		}
	}
	s.assumptions = append(s.assumptions, noted)
}

// isExcused reports whether objects are assumed to lack the name: the writer
// says nothing of it, and the reader has it as optional with a default.
func (s *search) isExcused(name string) bool {
	if !s.assume {
		return false
	}
	s.steps -= len(s.atoms)
	if slices.ContainsFunc(s.atoms, func(l Literal) bool { return s.isWriter(l.Term) && s.speaksOf(l, slot(name)) }) {
		return false
	}
	hasDefault := false
	for _, a := range s.trail {
		if s.isWriter(a.Term) {
			continue
		}
		for _, t := range s.Conjuncts(a.Term) {
			s.steps--
			if schema := t.Property(name); schema != nil && schema.HasDefault {
				if s.isRequiredBy(a.Term, name) {
					return false
				}
				hasDefault = true
			}
		}
	}
	return hasDefault
}

func (s *Solver) isRequiredBy(schema *model.Term, name string) bool {
	return slices.ContainsFunc(s.Conjuncts(schema), func(t *model.Term) bool { return t.Op == model.Required && t.Names.Has(name) })
}

// speaksOf reports whether an atom declares a slot, or says what goes for
// those that are not declared.
func (s *Solver) speaksOf(l Literal, at slot) bool {
	switch t := l.Term; t.Op {
	case model.Properties, model.Required:
		if l.part > 0 && at != anySlot {
			return t.Names.List[l.part-1] == string(at)
		}
		return at == anySlot || t.Names.Has(string(at))
	case model.Members:
		if at == anySlot || t.Keyword == "propertyNames" {
			return at == anySlot
		}
		return t.Keyword != "patternProperties" || s.evaluate(t.Args[0], model.StringValue(string(at))) != No
	case model.Item, model.Items, model.MinContains, model.MaxContains:
		return at == anySlot
	case model.Enum:
		return t.May&(model.Object|model.Array) != 0
	default:
		return t.Op == model.Opaque
	}
}

type mentionKey struct {
	term *model.Term
	slot slot
}

// Mentions reports whether any part of t that applies to the same value speaks
// of the member of that name.
func (s *Solver) Mentions(t *model.Term, name string) bool {
	return memo.Cached(&s.mentions, mentionKey{t, slot(name)}, func() bool {
		s.steps -= 4 + len(s.Closure(t))
		return slices.ContainsFunc(s.Closure(t), func(part *model.Term) bool { return s.speaksOf(Literal{Term: part}, slot(name)) })
	})
}

func (s *Solver) mentionsAny(t *model.Term, slots []slot) bool {
	return slices.ContainsFunc(slots, func(at slot) bool { return s.Mentions(t, string(at)) })
}

// overrule looks for a value in those of the writer's open choices that speak
// of a slot that was excused.
func (s *search) overrule(excused []slot) (result Result) {
	speaks := func(l Literal) bool { return s.mentionsAny(l.Term, excused) }
	var tried []int
	for i := 0; i < len(s.clauses) && len(excused) > 0; i++ {
		if c := s.clauses[i]; c.chosen != 0 || c.silent || !s.isWriter(c.Term) || !speaks(c.Literal) {
			continue
		}
		if result.merge(s.branchWhere(i, speaks)) || s.Exhausted() {
			break
		}
		s.clauses[i].silent, tried = true, append(tried, i)
	}
	for _, i := range tried {
		s.clauses[i].silent = false
	}
	return result
}

// mentionedOutside reports whether the writer speaks of a slot outside a pair
// of literals. What was assumed of the pair alone then need not hold here.
func (s *search) mentionedOutside(slots []slot, a, b Literal) bool {
	if !s.isWriter(a.Term) {
		a = b
	}
	inside := s.Closure(a.Term)
	outside := func(t *model.Term) bool {
		if !s.isWriter(t) || !s.mentionsAny(t, slots) {
			return false
		}
		s.steps -= len(inside) / 8
		return !slices.Contains(inside, t)
	}
	return slices.ContainsFunc(s.atoms, func(l Literal) bool { return outside(l.Term) }) ||
		slices.ContainsFunc(s.clauses, func(c clause) bool { return c.chosen == 0 && outside(c.Term) })
}
