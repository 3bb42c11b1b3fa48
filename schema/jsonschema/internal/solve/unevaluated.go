package solve

import (
	"slices"
	"strconv"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// cover is a keyword that evaluates members or items, and the condition under
// which it is applied. A nil guard always holds.
type cover struct{ keyword, guard *model.Term }

type coverageKey struct {
	term  *model.Term
	kinds model.Kinds
}

// covers lists what evaluates parts of a value that satisfies t.
func (s *Solver) covers(t *model.Term, kinds model.Kinds) []cover {
	t = t.Plain()
	switch t.Op {
	case model.Properties, model.Members, model.Item, model.Items, model.MinContains, model.Unevaluated:
		if t.Kinds == kinds && t.Keyword != "propertyNames" && (t.Op != model.MinContains || t.Evaluates) {
			return []cover{{keyword: t}}
		}
	case model.All, model.Any, model.One, model.If:
		return memo.Cached(&s.coverages, coverageKey{t, kinds}, func() []cover { return s.coversOfArgs(t, kinds) })
	}
	return nil
}

func (s *Solver) coversOfArgs(t *model.Term, kinds model.Kinds) (covers []cover) {
	places := map[*model.Term]int{}
	for i, arg := range t.Args {
		if s.coveragesCut = s.coveragesCut || s.steps < -lowerGrace; s.coveragesCut {
			break
		}
		var taken *model.Term
		switch {
		case t.Op == model.If && i == 2:
			taken = s.combine(t, model.Not, t.Args[0])
		case t.Op == model.If:
			taken = t.Args[0]
		case t.Op != model.All:
			taken = arg
		}
		for _, c := range s.covers(arg, kinds) {
			s.steps -= 2
			if c.guard == nil {
				c.guard = taken
			} else if taken != nil {
				c.guard = s.combine(t, model.All, taken, c.guard)
			}
			if at, ok := places[c.keyword]; ok {
				covers[at].guard = s.either(t, []*model.Term{covers[at].guard, c.guard})
			} else {
				places[c.keyword], covers = len(covers), append(covers, c)
			}
		}
	}
	return covers
}

// lowerGrace is how far lowering, which is done only once, may overdraw the budget.
const lowerGrace = 1 << 20

// either joins guards, of which nil always holds.
func (s *Solver) either(from *model.Term, guards []*model.Term) *model.Term {
	if slices.Contains(guards, nil) {
		return nil
	}
	return s.combine(from, model.Any, slices.Compact(slices.Clone(guards))...)
}

// Lower rewrites an Unevaluated term with the other operations. The two agree
// on every value that satisfies the rest of the schema.
func (s *Solver) Lower(t *model.Term) *model.Term {
	return memo.Cached(&s.lowered, t, func() *model.Term {
		const mostOpenCovers = 8
		l := lowering{Solver: s, term: t, slots: new(model.Names)}
		for _, c := range s.covers(t.Args[1], t.Kinds) {
			l.add(c)
		}
		if len(l.open) > mostOpenCovers || s.coveragesCut {
			return s.Derive(t, model.Term{Op: model.Opaque, Kinds: t.Kinds, Names: new(model.Names), Args: []*model.Term{t}})
		}
		whole := l.split(l.open, l.always)
		if len(l.total) > 0 {
			whole = l.unless(l.total, whole)
		}
		return whole
	})
}

type lowering struct {
	*Solver
	term *model.Term
	// slots are the names, or indexes, that keywords cover one by one, and
	// guards the conditions under which they do.
	slots  *model.Names
	guards [][]*model.Term
	// total holds the guards under which everything is covered.
	total []*model.Term
	// always and open hold conditions on a name or an item that cover it.
	always []*model.Term
	open   []cover
}

func (l *lowering) add(c cover) {
	switch t := c.keyword; {
	case t.Op == model.Properties:
		for _, name := range t.Names.List {
			l.addSlot(name, c.guard)
		}
	case t.Op == model.Item:
		for int64(len(l.guards)) < t.Count {
			l.slots.Add(strconv.Itoa(len(l.guards)))
			l.guards = append(l.guards, []*model.Term{l.term.Graph.False})
		}
		l.addSlot(strconv.FormatInt(t.Count, 10), c.guard)
	case t.Op != model.MinContains && t.Keyword != "patternProperties":
		l.total = append(l.total, c.guard)
	case c.guard == nil:
		l.always = append(l.always, t.Args[0])
	default:
		if i := slices.IndexFunc(l.open, func(o cover) bool { return o.keyword.Print == t.Args[0].Print }); i >= 0 {
			l.open[i].guard = l.either(t, []*model.Term{l.open[i].guard, c.guard})
		} else {
			l.open = append(l.open, cover{t.Args[0], c.guard})
		}
	}
}

func (l *lowering) addSlot(name string, guard *model.Term) {
	if l.steps--; l.slots.Add(name) {
		l.guards = append(l.guards, nil)
	}
	at := l.slots.Index(name)
	l.guards[at] = append(l.guards[at], guard)
}

// unless returns a term that asks for t only where no guard holds.
func (l *lowering) unless(guards []*model.Term, t *model.Term) *model.Term {
	guard := l.either(l.term, guards)
	if guard == nil {
		return l.term.Graph.True
	}
	return l.combine(l.term, model.If, guard, l.term.Graph.True, t)
}

// split makes a case for each set of open covers that may apply.
func (l *lowering) split(open []cover, covering []*model.Term) *model.Term {
	if len(open) > 0 {
		with := l.split(open[1:], append(slices.Clip(covering), open[0].keyword))
		return l.combine(l.term, model.If, open[0].guard, with, l.split(open[1:], covering))
	}
	t, schema := l.term, l.term.Args[0]
	var parts []*model.Term
	var rest model.Term
	if t.Kinds == model.Object {
		named := l.Derive(t, model.Term{Op: model.Enum, Names: l.slots})
		others := l.combine(t, model.Not, l.combine(t, model.Any, append(slices.Clip(covering), named)...))
		rest = model.Term{Op: model.Members, Kinds: t.Kinds, Args: []*model.Term{others, schema}}
	} else {
		schema = l.combine(t, model.Any, append(slices.Clip(covering), schema)...)
		rest = model.Term{Op: model.Items, Kinds: t.Kinds, Count: int64(len(l.guards)), Args: []*model.Term{schema}}
	}
	for _, group := range l.groups() {
		guards := l.guards[group[0]]
		if t.Kinds == model.Array {
			for _, i := range group {
				parts = append(parts, l.unless(guards, l.Item(t, int64(i), schema)))
			}
			continue
		}
		names := model.NewNames(len(group))
		for _, i := range group {
			names.Add(l.slots.List[i])
		}
		uncovered := l.Derive(t, model.Term{Op: model.Enum, Names: names})
		if len(covering) > 0 {
			uncovered = l.combine(t, model.All, uncovered, l.combine(t, model.Not, l.combine(t, model.Any, covering...)))
		}
		parts = append(parts, l.unless(guards, l.Derive(t, model.Term{Op: model.Members, Kinds: t.Kinds, Args: []*model.Term{uncovered, schema}})))
	}
	return l.combine(t, model.All, append(parts, l.Derive(t, rest))...)
}

// groups gathers the slots that have the same guards, leaving out those that are always covered.
func (l *lowering) groups() (groups [][]int) {
	places := map[string]int{}
	for i, guards := range l.guards {
		if slices.Contains(guards, nil) {
			continue
		}
		l.steps -= len(guards)
		var key []byte
		for _, guard := range guards {
			key = append(key, guard.Print[:]...)
		}
		at := memo.Cached(&places, string(key), func() int { groups = append(groups, nil); return len(groups) - 1 })
		groups[at] = append(groups[at], i)
	}
	return groups
}
