package solve

import (
	"slices"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// analyses holds what has been worked out about single terms.
type analyses struct {
	conjuncts, closures map[*model.Term][]*model.Term
	unions              map[*model.Term]*union
	lowered, nameSets   map[*model.Term]*model.Term
	coverages           map[coverageKey][]cover
	// coveragesCut is set once a coverage was left incomplete for want of steps.
	coveragesCut bool
	exactly      map[*model.Value]*model.Term
	sharing      map[sharingKey]bool
	strings      map[stringKey]Result
	mentions     map[mentionKey]bool
}

// Conjuncts lists the terms that t asks for outright, through allOf and references.
func (s *Solver) Conjuncts(t *model.Term) []*model.Term {
	t = t.Plain()
	if s.steps -= len(t.Args) / 16; t.Op == model.All && !slices.ContainsFunc(t.Args, func(arg *model.Term) bool { return arg.Op == model.All }) {
		return t.Args
	}
	return memo.Cached(&s.conjuncts, t, func() []*model.Term {
		reached := s.reach(t, func(t *model.Term) bool { return t.Op == model.All })
		return slices.DeleteFunc(reached, func(t *model.Term) bool { return t.Op == model.All })
	})
}

// Closure lists t and all terms that it applies to the same value.
func (s *Solver) Closure(t *model.Term) []*model.Term {
	return memo.Cached(&s.closures, t, func() []*model.Term {
		return s.reach(t, func(t *model.Term) bool { return t.Op.InPlace() || t.Op == model.Unevaluated })
	})
}

func (s *Solver) reach(from *model.Term, enter func(*model.Term) bool) (reached []*model.Term) {
	seen := map[*model.Term]bool{}
	var visit func(t *model.Term)
	visit = func(t *model.Term) {
		if t = t.Plain(); seen[t] {
			return
		}
		s.steps -= 2
		seen[t], reached = true, append(reached, t)
		if !enter(t) {
			return
		}
		if t.Op == model.Unevaluated {
			visit(s.Lower(t))
			return
		}
		for _, arg := range t.Args {
			visit(arg)
		}
	}
	visit(from)
	return reached
}

// smallUnion is the number of branches up to which all are simply tried.
const smallUnion = 8

// union indexes the branches of an Any or a One.
type union struct {
	all     []int
	byPrint map[model.Print][]int
	// tag is the property whose listed values tell most branches apart. With
	// selfTagged, the branches list the values themselves.
	tag                string
	tagged, selfTagged bool
	byTag              map[string][]int
	untagged           []int
}

func (s *Solver) union(t *model.Term) *union {
	return memo.Cached(&s.unions, t, func() *union {
		u := &union{all: make([]int, len(t.Args)), byPrint: make(map[model.Print][]int, len(t.Args)), byTag: map[string][]int{}}
		s.steps -= 8 * len(t.Args)
		for i, branch := range t.Args {
			u.all[i] = i
			u.byPrint[branch.Print] = append(u.byPrint[branch.Print], i)
		}
		s.chooseTag(u, t.Args)
		for i, branch := range t.Args {
			values := s.tagValues(u, branch)
			if values == nil {
				u.untagged = append(u.untagged, i)
				continue
			}
			s.steps -= len(values.Names.List)
			for _, key := range values.Names.List {
				u.byTag[key] = append(u.byTag[key], i)
			}
		}
		return u
	})
}

// listed returns the Enum that t asks for, or nil.
func (s *Solver) listed(t *model.Term) *model.Term {
	for _, conjunct := range s.Conjuncts(t) {
		if conjunct.Op == model.Enum {
			return conjunct
		}
	}
	return nil
}

// chooseTag picks the property that has the most different lists of values.
func (s *Solver) chooseTag(u *union, branches []*model.Term) {
	type list struct {
		name  string
		print model.Print
	}
	seen, lists := map[list]bool{}, map[string]int{}
	most, listing := 0, 0
	for _, branch := range branches {
		if s.listed(branch) != nil {
			listing++
		}
		for _, t := range s.Conjuncts(branch) {
			for i := 0; t.Op == model.Properties && i < len(t.Args) && s.Spend(1); i++ {
				name, values := t.Names.List[i], s.listed(t.Args[i])
				if values == nil || seen[list{name, values.Print}] {
					continue
				}
				seen[list{name, values.Print}] = true
				if lists[name]++; lists[name] > most {
					u.tag, most = name, lists[name]
				}
			}
		}
	}
	u.selfTagged = listing > most
	u.tagged = most > 0 && !u.selfTagged
}

func (s *Solver) tagValues(u *union, branch *model.Term) *model.Term {
	if u.selfTagged {
		return s.listed(branch)
	}
	for _, t := range s.Conjuncts(branch) {
		if schema := t.Property(u.tag); u.tagged && schema != nil && s.listed(schema) != nil {
			return s.listed(schema)
		}
	}
	return nil
}

// withTag lists the branches that may take one of the tag values.
func (u *union) withTag(keys ...string) []int {
	if len(keys) == 1 && len(u.untagged) == 0 {
		return u.byTag[keys[0]]
	}
	branches := slices.Clone(u.untagged)
	for _, key := range keys {
		branches = append(branches, u.byTag[key]...)
	}
	slices.Sort(branches)
	return slices.Compact(branches)
}

var firstBranches = [smallUnion]int{0, 1, 2, 3, 4, 5, 6, 7}

// Branches lists those branches of an Any or a One that a value may satisfy.
func (s *Solver) Branches(t *model.Term, v *model.Value) []int {
	if len(t.Args) <= smallUnion {
		return firstBranches[:len(t.Args)]
	}
	return s.TaggedBranches(t, v)
}

// TaggedBranches lists the branches that the value's tag does not rule out.
func (s *Solver) TaggedBranches(t *model.Term, v *model.Value) []int {
	switch u := s.union(t); {
	case u.selfTagged:
		return u.withTag(v.Key())
	case u.tagged && v.Member(u.tag) != nil:
		return u.withTag(v.Member(u.tag).Key())
	default:
		return u.all
	}
}

// HasBranch reports whether a union has a branch that is built like the given one.
func (s *Solver) HasBranch(t, branch *model.Term) bool {
	return len(s.union(t).byPrint[branch.Print]) > 0
}

type sharingKey struct {
	term  *model.Term
	union *union
}

// sharesMost reports whether over half of the branches of t are in u too.
func (s *Solver) sharesMost(t *model.Term, u *union) bool {
	s.steps--
	return memo.Cached(&s.sharing, sharingKey{t, u}, func() bool {
		s.steps -= len(t.Args)
		shared := 0
		for _, branch := range t.Args {
			shared += min(1, len(u.byPrint[branch.Print]))
		}
		return 2*shared > len(t.Args)
	})
}
