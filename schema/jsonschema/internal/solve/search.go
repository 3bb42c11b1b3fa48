package solve

import (
	"slices"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// search is the state of one goal for one kind of value. Every list grows as
// choices are made and shrinks as they are taken back.
type search struct {
	*Solver
	goal  []Literal
	kind  model.Kinds
	level int32

	trail []assertion
	// atoms are the conditions that a value is built from.
	atoms []Literal
	// clauses are the conditions that can be met in several ways.
	clauses []clause
	// exclusions are the unions of which no branch, or no other, may hold.
	exclusions []exclusion
	// excused gathers the slots in which the assumption ruled a value out.
	excused []slot
	// index covers the first of the atoms, once they are many.
	index atomIndex
}

type clause struct {
	Literal
	// chosen counts from 1 the way that was taken.
	chosen int
	// silent is set while the clause is known to declare nothing that was excused.
	silent bool
}

type exclusion struct {
	union  *union
	except int
}

type assertion struct {
	Literal
	before fact
}

type factKey struct {
	print model.Print
	level int32
}

// fact says in which sense, and by whom, a term was asserted.
type fact struct{ negated, byWriter, byReader bool }

// twinKey finds the term that stands in the same place in the other schema.
type twinKey struct {
	location        uint64
	level           int32
	writer, negated bool
}

type mark struct{ trail, atoms, clauses, exclusions int }

func (s *Solver) search(goal []Literal, kind model.Kinds) Result {
	s.nesting++
	x := &search{Solver: s, goal: goal, kind: kind, level: s.nesting}
	result := x.try(goal...)
	if s.nesting--; result.Answer == Empty {
		result.excused = compactSlots(x.excused)
	}
	return result
}

// try solves the goal with further literals, and then takes them back.
func (s *search) try(literals ...Literal) (result Result) {
	if !s.Spend(branchCost) || s.nesting > maxNesting {
		return unknown
	}
	start := mark{len(s.trail), len(s.atoms), len(s.clauses), len(s.exclusions)}
	s.nesting++
	if !slices.ContainsFunc(literals, func(l Literal) bool { return !s.assert(l) }) &&
		!slices.ContainsFunc(s.trail[start.trail:], func(a assertion) bool { return s.refutedByTwin(a.Literal) }) {
		result = s.run()
	}
	s.nesting--
	s.undo(start)
	return result
}

func (s *search) undo(to mark) {
	for _, a := range slices.Backward(s.trail[to.trail:]) {
		if key := (factKey{a.Term.Print, s.level}); a.before == (fact{}) {
			delete(s.facts, key)
		} else {
			s.facts[key] = a.before
		}
		if isCompound(a.Term) {
			for _, key := range s.twinKeys(a.Literal) {
				delete(s.twins, key)
			}
		}
	}
	if to.atoms < s.index.size {
		s.index = atomIndex{}
	}
	s.trail, s.atoms, s.clauses, s.exclusions = s.trail[:to.trail], s.atoms[:to.atoms], s.clauses[:to.clauses], s.exclusions[:to.exclusions]
}

// asserted reports whether a term built like l's was asserted in the same sense.
func (s *search) asserted(l Literal) bool {
	f, ok := s.facts[factKey{l.Term.Print, s.level}]
	return ok && f.negated == l.Negated
}

// refuted reports whether l plainly cannot hold.
func (s *search) refuted(l Literal) bool {
	s.steps--
	if l.possible()&s.kind == 0 || l.part == 0 && s.asserted(l.opposite()) {
		return true
	}
	if l.Negated || l.part != 0 {
		return false
	}
	s.steps -= len(s.exclusions)
	return slices.ContainsFunc(s.exclusions, func(e exclusion) bool {
		alike := e.union.byPrint[l.Term.Print]
		return len(alike) > 1 || len(alike) == 1 && alike[0] != e.except
	})
}

// assert adds a literal to the state, and reports false on a plain conflict.
func (s *search) assert(l Literal) bool {
	if s.refuted(l) {
		return false
	}
	if l.part == 0 {
		if l.opposite().possible()&s.kind == 0 {
			return true
		}
		if !s.record(l) {
			return true
		}
	}
	if s.nesting > maxNesting {
		s.steps = min(s.steps, -1)
		return true
	}
	s.nesting++
	ok := s.expand(l)
	s.nesting--
	return ok
}

// record notes a literal, and reports whether it is new to its side.
func (s *search) record(l Literal) bool {
	key := factKey{l.Term.Print, s.level}
	before := s.facts[key]
	writer := s.isWriter(l.Term)
	after := fact{negated: l.Negated, byWriter: before.byWriter || writer, byReader: before.byReader || !writer}
	if after == before {
		return false
	}
	s.steps -= 4
	s.facts[key], s.trail = after, append(s.trail, assertion{l, before})
	if isCompound(l.Term) {
		for _, key := range s.twinKeys(l) {
			s.twins[key] = l
		}
	}
	return true
}

func (s *search) expand(l Literal) bool {
	t := l.Term
	none := l.Negated && (t.Op == model.Any || l.part == someBranch)
	switch {
	case t.Op == model.Not:
		return s.assert(Literal{Term: t.Args[0].Plain(), Negated: !l.Negated})
	case t.Op == model.Unevaluated:
		return s.assert(Literal{Term: s.Lower(t).Plain(), Negated: l.Negated})
	case t.Op == model.All && !l.Negated, none && len(t.Args) <= smallUnion:
		return !slices.ContainsFunc(t.Args, func(arg *model.Term) bool { return !s.assert(Literal{Term: arg.Plain(), Negated: none}) })
	case none:
		s.exclusions = append(s.exclusions, exclusion{s.union(t), -1})
		s.clauses = append(s.clauses, clause{Literal: l, chosen: -1})
		return !s.holdsBranchOf(t)
	case l.Negated && t.Op == model.Enum && s.kind&(model.Object|model.Array) != 0:
		s.clauses = append(s.clauses, clause{Literal: l, chosen: -1})
	case t.Op.InPlace(), l.Negated && l.part == 0 && (t.Op == model.Properties || t.Op == model.Required):
		s.clauses = append(s.clauses, clause{Literal: l})
	default:
		s.atoms = append(s.atoms, l)
	}
	return true
}

func (s *search) holdsBranchOf(t *model.Term) bool {
	s.steps -= len(s.trail)
	return slices.ContainsFunc(s.trail, func(a assertion) bool { return !a.Negated && s.HasBranch(t, a.Term) })
}

func isCompound(t *model.Term) bool { return t.Op.InPlace() && t.Op != model.Not && t.Location != 0 }

// twinKeys files a term under its place and, since definitions get renamed,
// a deep one under its height too.
func (s *search) twinKeys(l Literal) [2]twinKey {
	const deep = 4
	key := twinKey{l.Term.Location, s.level, s.isWriter(l.Term), l.Negated}
	keys := [2]twinKey{key, key}
	if l.Term.Height >= deep && l.Term.Op != model.All {
		keys[1].location = uint64(l.Term.Height)
	}
	return keys
}

// twin returns the other side's literal of the opposite sense in l's place.
func (s *search) twin(l Literal) (Literal, bool) {
	if isCompound(l.Term) {
		for _, key := range s.twinKeys(l) {
			key.writer, key.negated = !key.writer, !key.negated
			if twin, ok := s.twins[key]; ok {
				return twin, true
			}
		}
	}
	return Literal{}, false
}

// refutedByTwin solves l and its twin alone. That answer is remembered, and so
// serves in every other context in which the two meet.
func (s *search) refutedByTwin(l Literal) bool {
	twin, ok := s.twin(l)
	if !ok {
		return false
	}
	result := s.probe([]Literal{l, twin}, s.kind)
	if result.Answer != Empty {
		return false
	}
	if len(result.excused) > 0 && s.mentionedOutside(result.excused, l, twin) {
		return false
	}
	s.excused = append(s.excused, result.excused...)
	return true
}

// probe solves a goal that may be harder than the one that it is a part of. It
// keeps half of the steps back, and does not try again where it ran out.
func (s *Solver) probe(goal []Literal, kind model.Kinds) Result {
	key := [2]Literal(goal)
	if s.hopeless[key] {
		return unknown
	}
	reserve := 0
	if s.probes++; s.probes == 1 {
		reserve = max(s.steps/2, 0)
	}
	s.steps -= reserve
	result := s.Solve(goal, kind)
	if s.Exhausted() {
		memo.Cached(&s.hopeless, key, func() bool { return true })
	}
	s.probes--
	s.steps += reserve
	return result
}

func (s *search) run() Result {
	if !s.Spend(len(s.atoms) + len(s.clauses)) {
		return unknown
	}
	if values := s.fewValues(); values != nil {
		return s.pick(values)
	}
	if i := s.soleReaderChoice(); i >= 0 {
		return s.branch(i)
	}
	if i := s.mostlyExcludedChoice(); i >= 0 {
		return s.branch(i)
	}
	before := len(s.excused)
	built := s.build()
	if built.Answer == Found {
		return s.repair(built.Value)
	}
	if built.Answer == Empty {
		return s.overrule(slices.Clone(s.excused[before:]))
	}
	// A choice that is still open may settle the doubt.
	if i := slices.IndexFunc(s.clauses, func(c clause) bool { return c.chosen == 0 }); i >= 0 {
		return s.branch(i)
	}
	return built
}

// fewValues yields all values that are left, if they can be listed.
func (s *search) fewValues() func(func(*model.Value) bool) {
	switch s.kind {
	case model.Null:
		return slices.Values([]*model.Value{model.NullValue})
	case model.Boolean:
		return slices.Values([]*model.Value{model.TrueValue, model.FalseValue})
	}
	var shortest *model.Term
	for _, l := range s.atoms {
		if l.Term.Op == model.Enum && !l.Negated && (shortest == nil || len(l.Term.Names.List) < len(shortest.Names.List)) {
			shortest = l.Term
		}
	}
	if shortest == nil {
		return nil
	}
	return shortest.EnumValues
}

func (s *search) pick(values func(func(*model.Value) bool)) (result Result) {
	for v := range values {
		if !s.Spend(1) {
			return unknown
		}
		if v.Kind != s.kind {
			continue
		}
		switch s.Satisfies(v, s.goal...) {
		case Yes:
			return found(v)
		case Maybe:
			result = unknown
		}
	}
	return result
}

// soleReaderChoice finds the choice of how the reader fails, if that is all
// that is open on its side. Most ways are ruled out at a glance, so making it
// first spares building a value.
func (s *search) soleReaderChoice() int {
	if slices.ContainsFunc(s.atoms, func(l Literal) bool { return l.Negated && !s.isWriter(l.Term) }) {
		return -1
	}
	sole := -1
	for i, c := range s.clauses {
		if c.chosen != 0 || s.isWriter(c.Term) || !c.Negated && c.part == 0 {
			continue
		}
		if sole >= 0 {
			return -1
		}
		sole = i
	}
	return sole
}

// mostlyExcludedChoice finds an open union of which most branches are also in
// one that must fail. Few ways are left to meet it.
func (s *search) mostlyExcludedChoice() int {
	for _, e := range s.exclusions {
		for i := 0; e.except < 0 && i < len(s.clauses); i++ {
			c := s.clauses[i]
			if c.chosen == 0 && !c.Negated && c.part == 0 && c.Term.Op != model.If && s.sharesMost(c.Term, e.union) {
				return i
			}
		}
	}
	return -1
}

func (s *search) build() Result {
	var result Result
	switch s.kind {
	case model.String:
		result = s.buildString()
	case model.Object:
		result = s.buildObject()
	case model.Array:
		result = s.buildArray()
	default:
		result = s.buildNumber()
	}
	if result.Answer == Found && slices.ContainsFunc(s.atoms, func(l Literal) bool { return l.Term.Op == model.Opaque }) {
		return unknown
	}
	return result
}
