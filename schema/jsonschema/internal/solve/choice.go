package solve

import (
	"slices"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// repair returns v if it meets every clause, and else takes up one that it
// fails: that which has most often been a dead end, so that a real conflict is
// met again at once, and not behind every mix of choices that do not matter.
func (s *search) repair(v *model.Value) Result {
	worst, mostFailures, doubt := -1, -1, false
	var surplus []Literal
	for i, c := range s.clauses {
		if c.chosen > 0 && !isExactlyOne(c.Literal) || s.Satisfies(v, c.Literal) == Yes {
			continue
		}
		doubt = true
		drops, failures := s.drops(c, v), s.failures[c.Term]
		if c.chosen != 0 {
			if len(drops) > 0 {
				return s.try(drops...)
			}
			continue
		}
		if len(drops) > 1 {
			// Let the branches that were dropped before take effect first.
			failures = -1
		}
		if failures >= mostFailures {
			worst, mostFailures, surplus = i, failures, drops
		}
	}
	switch {
	case !doubt:
		return found(v)
	case worst < 0:
		return unknown
	case len(surplus) < 2:
		return s.branch(worst)
	}
	var result Result
	if !result.merge(s.try(surplus[0])) {
		result.merge(s.try(surplus[0].opposite(), surplus[1]))
	}
	return result
}

func isExactlyOne(l Literal) bool { return l.Term.Op == model.One && l.part == 0 && !l.Negated }

// drops serves a value that matches more than a clause allows. It returns the
// literals that would undo a match, the least likely to hold first. All must
// hold, or all but one for a One whose branch is not yet chosen.
func (s *search) drops(c clause, v *model.Value) []Literal {
	t := c.Term
	if t.Op == model.Enum {
		if i := t.Names.Index(v.Key()); i >= 0 && v.Padding == 0 && !s.asserted(Not(s.exact(t, t.Values[i]))) {
			return []Literal{Not(s.exact(t, t.Values[i]))}
		}
		return nil
	}
	if c.chosen >= 0 && !isExactlyOne(c.Literal) {
		return nil
	}
	var unlikely, others []Literal
	for _, i := range s.Branches(t, v) {
		l := Not(t.Args[i])
		if i == c.chosen-1 || s.asserted(l) || s.evaluate(l.Term, v) == No {
			continue
		}
		if _, hasTwin := s.twin(l); hasTwin || s.refuted(l) {
			unlikely = append(unlikely, l)
		} else {
			others = append(others, l)
		}
	}
	return append(unlikely, others...)
}

// exact spells out an object or array of an Enum as conditions on its parts.
func (s *Solver) exact(from *model.Term, v *model.Value) *model.Term {
	if v.Kind&(model.Object|model.Array) == 0 || v.Padding > 0 {
		return s.Derive(from, model.Term{Op: model.Enum, Names: model.NamesOf(v.Key()), Values: []*model.Value{v}})
	}
	return memo.Cached(&s.exactly, v, func() *model.Term {
		parts := []*model.Term{
			s.Derive(from, model.Term{Op: model.Type, Kinds: v.Kind}),
			s.Derive(from, model.Term{Op: model.MaxSize, Kinds: v.Kind, Count: v.Size()}),
			s.Derive(from, model.Term{Op: model.MinSize, Kinds: v.Kind, Count: v.Size()}),
		}
		if v.Kind == model.Object {
			parts[2] = s.Derive(from, model.Term{Op: model.Required, Kinds: v.Kind, Names: v.Names})
		}
		for i, item := range v.Items {
			if v.Kind == model.Object {
				parts = append(parts, s.Property(from, v.Names.List[i], s.exact(from, item)))
			} else {
				parts = append(parts, s.Item(from, int64(i), s.exact(from, item)))
			}
		}
		return s.combine(from, model.All, parts...)
	})
}

// branch tries each way to meet a clause.
func (s *search) branch(i int) Result { return s.branchWhere(i, func(Literal) bool { return true }) }

// branchWhere tries the ways that have a literal of interest.
func (s *search) branchWhere(i int, matters func(Literal) bool) (result Result) {
	c := s.clauses[i].Literal
	if c.Negated {
		s.indexAtoms()
	}
	s.ways(c, func(way int, literals ...Literal) bool {
		if !slices.ContainsFunc(literals, matters) || slices.ContainsFunc(literals, s.refuted) || s.refutedByIndex(literals[0]) {
			return true
		}
		s.clauses[i].chosen = way + 1
		before := len(s.exclusions)
		if isExactlyOne(c) {
			s.exclusions = append(s.exclusions, exclusion{s.union(c.Term), way})
		}
		done := result.merge(s.try(literals...))
		s.clauses[i].chosen, s.exclusions = 0, s.exclusions[:before]
		return !done && s.steps >= 0
	})
	if result.Answer == Found {
		return result
	}
	if s.failures[c.Term]++; s.steps < 0 {
		return unknown
	}
	return result
}

type wayFunc func(way int, literals ...Literal) (more bool)

func (s *search) ways(c Literal, yield wayFunc) {
	switch t := c.Term; {
	case t.Op == model.All:
		s.waysToFail(t, map[*model.Term]bool{}, yield)
	case t.Op == model.If:
		outcome := func(i int) Literal { return Literal{Term: t.Args[i].Plain(), Negated: c.Negated} }
		_ = yield(0, Not(t.Args[0]), outcome(2)) && yield(1, Is(t.Args[0]), outcome(1))
	case t.Op == model.Properties || t.Op == model.Required:
		for i := range t.Names.List {
			if !s.plainlyHoldsAt(t, i) && !yield(i, FailsAt(t, i)) {
				return
			}
		}
	case c.Negated:
		_ = yield(0, NoBranch(t)) && yield(1, Overlap(t))
	case c.part == twoBranches:
		for _, i := range s.overlapping(t) {
			if !yield(i, Is(t.Args[i]), Literal{Term: t, part: int32(i + 1)}) {
				return
			}
		}
	default:
		for _, i := range s.liveBranches(t) {
			if i != int(c.part-1) && !yield(i, Is(t.Args[i])) {
				return
			}
		}
	}
}

// waysToFail yields each conjunct once, however many paths lead to it.
func (s *search) waysToFail(t *model.Term, seen map[*model.Term]bool, yield wayFunc) bool {
	for _, arg := range t.Args {
		l := Not(arg)
		if seen[l.Term] || s.refuted(l) {
			continue
		}
		if l.Term.Shared {
			seen[l.Term] = true
		}
		if l.Term.Op == model.All && !s.waysToFail(l.Term, seen, yield) || l.Term.Op != model.All && !yield(0, l) {
			return false
		}
	}
	return true
}

// liveBranches lists the branches that the state's tag does not rule out.
func (s *search) liveBranches(t *model.Term) []int {
	if len(t.Args) <= smallUnion {
		return firstBranches[:len(t.Args)]
	}
	u := s.union(t)
	live := u.all
	if !u.tagged || !s.requires(u.tag) {
		return live
	}
	for _, l := range s.atoms {
		if schema := l.Term.Property(u.tag); schema != nil && !l.Negated && s.listed(schema) != nil {
			keys := s.listed(schema).Names.List
			s.steps -= len(keys)
			if narrowed := u.withTag(keys...); len(narrowed) < len(live) {
				live = narrowed
			}
		}
	}
	return live
}

// overlapping lists branches of which one is part of any overlap. If another
// One holds, two branches that it has too cannot both hold.
func (s *search) overlapping(t *model.Term) []int {
	branches := s.liveBranches(t)
	for _, c := range s.clauses {
		if !isExactlyOne(c.Literal) {
			continue
		}
		s.steps -= len(branches)
		fresh := slices.DeleteFunc(slices.Clone(s.liveBranches(t)), func(i int) bool {
			return s.HasBranch(c.Term, t.Args[i]) && len(s.union(t).byPrint[t.Args[i].Print]) == 1
		})
		if len(fresh) < len(branches) {
			branches = fresh
		}
	}
	return branches
}
