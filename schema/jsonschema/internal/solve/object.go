package solve

import (
	"slices"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// objectBuilder chooses the members of an object.
type objectBuilder struct {
	*search
	least, most int64
	// declarations are the Properties that must hold, and rules the Members.
	declarations, rules []*model.Term
	// declared merges many declarations, to spare asking each for every name.
	declared map[string][]Literal
	absent   []string

	names   *model.Names
	members []member
	padding int64
	// unsure is set once a step could not be settled.
	unsure bool
}

type member struct {
	goal  []Literal
	value *model.Value
}

// demand asks for a member of any name that satisfies one goal, with a value
// that satisfies another.
type demand struct{ name, value []Literal }

func (s *search) buildObject() Result {
	b := &objectBuilder{search: s, names: new(model.Names)}
	if b.least, b.most = s.sizes(); b.least > b.most {
		return Result{}
	}
	var demands []demand
	for _, l := range slices.Backward(s.atoms) {
		switch t := l.Term; {
		case t.Op == model.Properties && !l.Negated:
			b.declarations = append(b.declarations, t)
		case t.Op == model.Members && !l.Negated:
			b.rules = append(b.rules, t)
		case t.Op == model.Members:
			demands = append(demands, demand{[]Literal{Is(t.Args[0])}, []Literal{Not(t.Args[1])}})
		case t.Op == model.Required && l.Negated:
			if b.absent = append(b.absent, t.Names.List[l.part-1]); s.requires(t.Names.List[l.part-1]) {
				return Result{}
			}
		}
	}
	excused, assumptions := len(s.excused), len(s.assumptions)
	switch ok := b.placeFailing(demands) && b.placeRequired() && b.meet(demands); {
	case s.steps < 0 || b.unsure:
		return unknown
	case !ok:
		if len(s.excused) > excused && b.failsAnyway() {
			s.excused, s.assumptions = s.excused[:excused], s.assumptions[:assumptions]
		}
		return Result{}
	}
	v := &model.Value{Kind: model.Object, Names: b.names, Items: make([]*model.Value, len(b.members)), Padding: b.padding}
	for i, m := range b.members {
		v.Items[i] = m.value
	}
	return found(v)
}

// failsAnyway reports whether the required members cannot be had, whatever is
// assumed. That ends the search for a choice that overrules the assumption.
func (b *objectBuilder) failsAnyway() bool {
	excused := len(b.excused)
	return slices.ContainsFunc(b.clauses, func(c clause) bool { return c.chosen == 0 && b.isWriter(c.Term) }) &&
		!b.placeRequired() && len(b.excused) == excused && !b.Exhausted()
}

// placeFailing starts with what must fail, since that is most often impossible.
func (b *objectBuilder) placeFailing(demands []demand) bool {
	for _, l := range slices.Backward(b.atoms) {
		if t := l.Term; t.Op == model.Properties && l.Negated && !b.place(t.Names.List[l.part-1], Not(t.Args[l.part-1])) {
			b.noteAssumption(l)
			return false
		}
	}
	for _, d := range demands {
		possible, unsure := false, b.unsure
		b.unsure = false
		b.tryNames(d, 1, func() (bool, bool) { possible = true; return false, true })
		if !possible && !b.unsure {
			return false
		}
		b.unsure = unsure
	}
	return true
}

func (b *objectBuilder) placeRequired() bool {
	for _, l := range b.atoms {
		if l.Term.Op == model.Required && !l.Negated &&
			slices.ContainsFunc(l.Term.Names.List, func(name string) bool { return !b.names.Has(name) && !b.place(name) }) {
			b.unsure = false
			return false
		}
	}
	return true
}

// place makes the member of that name present, and satisfy further literals.
// One that cannot be settled counts as placed.
func (b *objectBuilder) place(name string, extra ...Literal) bool {
	at := b.names.Index(name)
	var goal []Literal
	switch {
	case !b.Spend(4):
		return false
	case at >= 0:
		goal = slices.Clip(b.members[at].goal)
	case int64(len(b.members)) >= b.most || slices.Contains(b.absent, name):
		return false
	case b.isExcused(name):
		b.excused = append(b.excused, slot(name))
		return false
	default:
		goal = b.goalOf(name)
	}
	goal = append(goal, extra...)
	result := b.solveInside(goal, model.AllKinds)
	if result.Answer == Empty {
		if len(result.excused) > 0 {
			b.excused = append(b.excused, slot(name))
		}
		return false
	}
	b.unsure = b.unsure || result.Answer == Unknown
	if at < 0 {
		b.names.Add(name)
		b.members = append(b.members, member{goal, result.Value})
	} else {
		b.members[at] = member{goal, result.Value}
	}
	return true
}

func (b *objectBuilder) goalOf(name string) (goal []Literal) {
	const manyMembers = 8
	terms := b.rules
	if len(b.declarations) > manyMembers && len(b.members) > manyMembers {
		goal = slices.Clip(b.merged()[name])
	} else {
		terms = slices.Concat(b.declarations, b.rules)
	}
	for _, t := range terms {
		schema, applies := b.Applied(t, name)
		if b.unsure = b.unsure || applies == Maybe; applies == Yes {
			goal = append(goal, Is(schema))
		}
	}
	return goal
}

func (b *objectBuilder) merged() map[string][]Literal {
	if b.declared == nil {
		b.declared = map[string][]Literal{}
		for _, t := range b.declarations {
			b.steps -= 2 * len(t.Args)
			for i, name := range t.Names.List {
				b.declared[name] = append(b.declared[name], Is(t.Args[i]))
			}
		}
	}
	return b.declared
}

// meet finds members for the demands, each its own or one for several, and
// then enough others.
func (b *objectBuilder) meet(demands []demand) bool {
	if len(demands) == 0 {
		return b.fill()
	}
	first, rest := demands[0], demands[1:]
	// The others take at most one name each, so with one more tried they are
	// not failing for want of the name that this one took.
	if b.tryNames(first, len(demands), func() (bool, bool) { ok := b.meet(rest); return ok, ok }) {
		return true
	}
	for i, other := range rest {
		joined := slices.Clone(rest)
		joined[i] = joined[0]
		joined[0] = demand{slices.Concat(first.name, other.name), slices.Concat(first.value, other.value)}
		if b.Spend(branchCost*len(rest)) && b.meet(joined) {
			return true
		}
	}
	return false
}

// tryNames places a demand on each member so far and on a number of new ones,
// and calls next, which says whether to keep that member and whether to stop.
func (b *objectBuilder) tryNames(d demand, tries int, next func() (keep, stop bool)) (kept bool) {
	stop := false
	for i := 0; i < len(b.members) && !stop; i++ {
		if before := b.members[i]; b.fits(b.names.List[i], d) && b.place(b.names.List[i], d.value...) {
			if kept, stop = next(); !kept {
				b.members[i] = before
			}
		}
	}
	if stop {
		return kept
	}
	b.addMembers(d, func() bool {
		if kept, stop = next(); !kept {
			b.dropLast()
		}
		tries--
		return !stop && tries > 0
	})
	return kept
}

func (b *objectBuilder) dropLast() {
	b.names.DropLast()
	b.members = b.members[:len(b.members)-1]
}

func (b *objectBuilder) fits(name string, d demand) bool {
	holds := b.Satisfies(model.StringValue(name), d.name...)
	b.unsure = b.unsure || holds == Maybe
	return holds == Yes
}

// addMembers adds one new member after another that meets the demand, for as
// long as more returns true: first declared ones, and then any.
func (b *objectBuilder) addMembers(d demand, more func() bool) {
	if int64(len(b.members)) >= b.most {
		return
	}
	nameGoal := slices.Clone(d.name)
	for _, t := range b.declarations {
		for _, name := range t.Names.List {
			if !b.Spend(1) || !b.names.Has(name) && b.fits(name, d) && b.place(name, d.value...) && !more() {
				return
			}
		}
		nameGoal = append(nameGoal, Not(b.NameSet(t)))
	}
	taken := model.NamesOf(slices.Concat(b.names.List, b.absent)...)
	for b.steps >= 0 {
		used := b.Derive(b.reader.True, model.Term{Op: model.Enum, Names: model.NamesOf(taken.List...)})
		result := b.solveInside(append(slices.Clip(nameGoal), Not(used)), model.String)
		if result.Answer != Found || result.Value.Padding > 0 {
			b.unsure = b.unsure || result.Answer != Empty
			return
		}
		name := result.Value.Text
		if taken.Add(name); b.place(name, d.value...) {
			if !more() {
				return
			}
		} else if !b.isExcused(name) {
			nameGoal = append(nameGoal, Not(b.namesLike(name)))
		}
	}
}

// NameSet returns the Enum of the names that a Properties term declares.
func (s *Solver) NameSet(t *model.Term) *model.Term {
	return memo.Cached(&s.nameSets, t, func() *model.Term { return s.Derive(t, model.Term{Op: model.Enum, Names: t.Names}) })
}

// namesLike describes the names to which at least the same rules apply.
func (b *objectBuilder) namesLike(name string) *model.Term {
	var selectors []*model.Term
	for _, t := range b.rules {
		if _, applies := b.Applied(t, name); applies == Yes {
			if t.Args[1].IsFalse() {
				return t.Args[0]
			}
			selectors = append(selectors, t.Args[0])
		}
	}
	return b.combine(b.reader.True, model.All, selectors...)
}

// fill adds members until there are enough.
func (b *objectBuilder) fill() bool {
	const mostWritten = 128
	before := len(b.members)
	short := func() bool { return int64(len(b.members))+b.padding < b.least }
	if short() {
		b.addMembers(demand{}, func() bool {
			if len(b.members) >= mostWritten && b.isEndless(b.names.List[len(b.members)-1]) {
				b.padding = b.least - int64(len(b.members))
			}
			return short()
		})
	}
	if !short() {
		return true
	}
	for len(b.members) > before {
		b.dropLast()
	}
	return false
}

// isEndless reports whether any number of members can be just like this one.
func (b *objectBuilder) isEndless(name string) bool {
	v := b.members[len(b.members)-1].value
	return v != nil && !slices.ContainsFunc(b.declarations, func(t *model.Term) bool { return t.Names.Has(name) }) &&
		!slices.ContainsFunc(b.rules, func(t *model.Term) bool { return b.evaluate(t.Args[1], v) != Yes })
}
