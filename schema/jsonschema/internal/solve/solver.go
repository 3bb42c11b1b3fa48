// Package solve finds a JSON value that satisfies some terms and breaks others,
// or proves that there is none.
//
// A goal is solved for one kind of value at a time. Its plain conditions are
// met by building a value, whose members and items are goals in turn. Its
// choices are left open until that value fails one, and only then tried in turn.
package solve

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// Literal asks that a term holds, or that it fails.
type Literal struct {
	Term    *model.Term
	Negated bool
	// part, from 1 up, is the one name at which Properties or Required fails,
	// or the branch of a One beside which another holds.
	part int32
}

// Parts of a One that count its branches in another way.
const (
	someBranch  = -1
	twoBranches = -2
)

// Is asks that t holds.
func Is(t *model.Term) Literal { return Literal{Term: t.Plain()} }

// Not asks that t fails.
func Not(t *model.Term) Literal { return Literal{Term: t.Plain(), Negated: true} }

// FailsAt asks that a Properties or Required term fails at its i-th name.
func FailsAt(t *model.Term, i int) Literal {
	return Literal{Term: t, Negated: true, part: int32(i + 1)}
}

// NoBranch asks that no branch of an Any or a One holds.
func NoBranch(t *model.Term) Literal {
	if t.Op == model.Any {
		return Not(t)
	}
	return Literal{Term: t, Negated: true, part: someBranch}
}

// Overlap asks that several branches of a One hold.
func Overlap(t *model.Term) Literal { return Literal{Term: t, part: twoBranches} }

func (l Literal) opposite() Literal {
	l.Negated = !l.Negated
	return l
}

// Answer says how a search ended.
type Answer uint8

// The answers.
const (
	Empty Answer = iota
	Found
	Unknown
)

// Result is the answer to a goal.
type Result struct {
	Answer Answer
	Value  *model.Value
	// excused lists the slots in which an Empty rests on the assumption.
	excused []slot
}

var unknown = Result{Answer: Unknown}

func found(v *model.Value) Result { return Result{Answer: Found, Value: v} }

// The price of work, in steps. A step is about one look-up in a map.
const (
	goalCost   = 12
	branchCost = 6
	deriveCost = 16
	// maxNesting bounds the stack.
	maxNesting = 30_000
)

// Solver answers goals about the terms of a writer and a reader, and remembers
// its answers.
type Solver struct {
	writer, reader *model.Graph
	// assume makes objects lack a property that only the reader declares, as
	// optional and with a default, unless the writer speaks of other properties.
	assume      bool
	assumptions []Assumption
	steps       int

	goals map[string]*goalState
	// provisional lists the goals that are empty if those still open are.
	provisional []string
	// leanings counts the uses of open and provisional goals.
	leanings int
	// depth is how far inside the outermost value the present goal lies.
	depth, nesting int32

	// probes counts the pairs of twins that are being solved apart from their goal.
	probes   int
	hopeless map[[2]Literal]bool

	facts    map[factKey]fact
	twins    map[twinKey]Literal
	failures map[*model.Term]int
	truths   map[evaluation]Truth
	nextID   int32
	analyses
}

type goalState struct {
	Result
	open, provisional, leanedOn bool
	depth                       int32
}

// New returns a solver with no steps to spend. Both graphs have fingerprints.
func New(writer, reader *model.Graph, assume bool) *Solver {
	return &Solver{
		writer: writer, reader: reader, assume: assume, nextID: int32(max(writer.Size(), reader.Size())),
		goals: map[string]*goalState{}, facts: map[factKey]fact{}, twins: map[twinKey]Literal{},
		failures: map[*model.Term]int{}, truths: map[evaluation]Truth{},
	}
}

// Allow sets the number of steps that are left.
func (s *Solver) Allow(steps int) { s.steps = steps }

// Spend takes steps off the budget, and reports whether they were there.
func (s *Solver) Spend(steps int) bool {
	s.steps -= steps
	return s.steps >= 0
}

// Exhausted reports whether the budget is spent.
func (s *Solver) Exhausted() bool { return s.steps < 0 }

func (s *Solver) isWriter(t *model.Term) bool { return t.Graph == s.writer }

func (s *Solver) order(l Literal) uint64 {
	order := uint64(l.Term.ID)<<32 | uint64(l.part-twoBranches)<<1
	if l.Negated {
		order |= 1
	}
	if !s.isWriter(l.Term) {
		order |= 1 << 63
	}
	return order
}

func (s *Solver) sorted(goal []Literal) []Literal {
	goal = slices.Clone(goal)
	slices.SortFunc(goal, func(a, b Literal) int { return cmp.Compare(s.order(a), s.order(b)) })
	return slices.Compact(goal)
}

func (s *Solver) key(sorted []Literal, kind model.Kinds) string {
	key := append(make([]byte, 0, 64), byte(kind))
	for _, l := range sorted {
		key = binary.LittleEndian.AppendUint64(key, s.order(l))
	}
	return string(key)
}

// Key is the same for goals that have the same literals.
func (s *Solver) Key(goal []Literal) string { return s.key(s.sorted(goal), 0) }

// possible returns the kinds of which a value may satisfy l.
func (l Literal) possible() model.Kinds {
	switch {
	case l.part != 0 && l.Term.Op == model.One:
		return model.AllKinds
	case l.Negated:
		return model.AllKinds &^ l.Term.Must
	default:
		return l.Term.May
	}
}

// Solve looks for a value of one of the kinds that satisfies every literal of the goal.
func (s *Solver) Solve(goal []Literal, kinds model.Kinds) Result {
	s.steps -= 1 + len(goal)
	for _, l := range goal {
		kinds &= l.possible()
	}
	var all Result
	if kinds == 0 {
		return all
	}
	goal = s.sorted(goal)
	for kind := range kinds.Each {
		if all.merge(s.solveKind(goal, kind)) {
			break
		}
	}
	return all
}

// merge adds the result of an alternative, and reports whether it is a value.
func (r *Result) merge(other Result) bool {
	if other.Answer != Empty {
		*r = other
	} else if len(other.excused) > 0 {
		r.excused = append(r.excused, other.excused...)
	}
	return other.Answer == Found
}

// solveInside solves the goal of a member, an item or a name.
func (s *Solver) solveInside(goal []Literal, kinds model.Kinds) Result {
	s.depth++
	result := s.Solve(goal, kinds)
	s.depth--
	return result
}

func (s *Solver) solveKind(goal []Literal, kind model.Kinds) Result {
	key := s.key(goal, kind)
	if state := s.goals[key]; state != nil {
		return s.recall(state)
	}
	if !s.Spend(goalCost+len(goal)) || s.nesting > maxNesting {
		return unknown
	}
	state := &goalState{open: true, depth: s.depth}
	s.goals[key] = state
	leanings, first := s.leanings, len(s.provisional)
	state.Result, state.open = s.search(goal, kind), false
	switch {
	case state.Answer == Empty && s.leanings > leanings:
		state.provisional = true
		s.provisional = append(s.provisional, key)
	case state.Answer != Empty && state.leanedOn:
		for _, doubtful := range s.provisional[first:] {
			delete(s.goals, doubtful)
		}
		s.provisional = s.provisional[:first]
	}
	if state.Answer == Unknown && s.steps < 0 {
		delete(s.goals, key)
	}
	return state.Result
}

// recall answers a goal that was met before. One that is still open further out
// counts as empty: the smallest value that satisfies it holds no other that does.
func (s *Solver) recall(state *goalState) Result {
	switch {
	case state.open && state.depth == s.depth:
		return unknown
	case state.open:
		state.leanedOn = true
		s.leanings++
		if s.assume {
			return Result{excused: []slot{anySlot}}
		}
	case state.provisional:
		s.leanings++
	}
	return state.Result
}

// Derive makes a term on the side, and at the place, of another.
func (s *Solver) Derive(from *model.Term, term model.Term) *model.Term {
	term.Graph, term.Keyword, term.Offset, term.ID = from.Graph, from.Keyword, from.Offset, s.nextID
	s.nextID++
	s.steps -= deriveCost + len(term.Args)
	if term.Names != nil {
		s.steps -= 3 * len(term.Names.List)
	}
	return model.Derive(term)
}

func (s *Solver) combine(from *model.Term, op model.Op, args ...*model.Term) *model.Term {
	if len(args) == 1 && op != model.Not {
		return args[0]
	}
	return s.Derive(from, model.Term{Op: op, Args: args, Shared: true})
}

// Property makes the term that a member, if present, satisfies schema.
func (s *Solver) Property(from *model.Term, name string, schema *model.Term) *model.Term {
	return s.Derive(from, model.Term{Op: model.Properties, Kinds: model.Object, Names: model.NamesOf(name), Args: []*model.Term{schema}})
}

// Item makes the term that an item, if present, satisfies schema.
func (s *Solver) Item(from *model.Term, index int64, schema *model.Term) *model.Term {
	return s.Derive(from, model.Term{Op: model.Item, Kinds: model.Array, Count: index, Args: []*model.Term{schema}})
}

// Holding makes the term that a value has part where outer has the item at an index.
func (s *Solver) Holding(outer *model.Value, index int, part *model.Value) *model.Term {
	from := s.reader.True
	if outer.Kind == model.Array {
		present := s.Derive(from, model.Term{Op: model.MinSize, Kinds: model.Array, Count: int64(index + 1)})
		return s.combine(from, model.All, present, s.Item(from, int64(index), s.exact(from, part)))
	}
	name := outer.Names.List[index]
	present := s.Derive(from, model.Term{Op: model.Required, Kinds: model.Object, Names: model.NamesOf(name)})
	return s.combine(from, model.All, present, s.Property(from, name, s.exact(from, part)))
}

// MembersExcept makes a Members term that leaves out the names that satisfy any of some terms.
func (s *Solver) MembersExcept(t *model.Term, names ...*model.Term) *model.Term {
	others := s.combine(t, model.All, t.Args[0], s.combine(t, model.Not, s.combine(t, model.Any, names...)))
	return s.Derive(t, model.Term{Op: model.Members, Kinds: model.Object, Args: []*model.Term{others, t.Args[1]}})
}

// Refusing makes a term that refuses just the values that satisfy all of some terms.
func (s *Solver) Refusing(from *model.Term, terms []*model.Term) *model.Term {
	return s.combine(from, model.Not, s.combine(from, model.All, terms...))
}
