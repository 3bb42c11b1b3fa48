package solve

import (
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// Truth is ordered so that min is "and" and max is "or".
type Truth uint8

// The truths.
const (
	No Truth = iota
	Maybe
	Yes
)

func truth(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

func (t Truth) not() Truth { return Yes - t }

// mostTruths bounds the memory of evaluations, most of which are of discarded values.
const mostTruths = 1 << 17

type evaluation struct {
	term  *model.Term
	value *model.Value
}

// Satisfies tells whether a value satisfies every literal of a goal.
func (s *Solver) Satisfies(v *model.Value, goal ...Literal) Truth {
	result := Yes
	for _, l := range goal {
		holds := s.evaluatePart(l, v)
		if l.Negated {
			holds = holds.not()
		}
		if result = min(result, holds); result == No {
			break
		}
	}
	return result
}

func (s *Solver) evaluatePart(l Literal, v *model.Value) Truth {
	switch t := l.Term; {
	case l.part == 0:
		return s.evaluate(t, v)
	case l.part == someBranch:
		return s.countBranches(t, v, -1).atLeast(1)
	case l.part == twoBranches:
		return s.countBranches(t, v, -1).atLeast(2)
	case t.Op == model.One:
		return s.countBranches(t, v, int(l.part-1)).atLeast(1)
	case v.Kind != model.Object:
		return Yes
	}
	member := v.Member(l.Term.Names.List[l.part-1])
	if member == nil || l.Term.Op == model.Required {
		return truth(member != nil || l.Term.Op == model.Properties)
	}
	return s.evaluate(l.Term.Args[l.part-1], member)
}

func (s *Solver) evaluate(t *model.Term, v *model.Value) Truth {
	t = t.Plain()
	switch {
	case !s.Spend(1+len(v.Text)/64) || s.nesting > maxNesting:
		return Maybe
	case t.May&v.Kind == 0:
		return No
	case t.Must&v.Kind != 0:
		return Yes
	case !t.Shared:
		return s.evaluateOp(t, v)
	}
	result, ok := s.truths[evaluation{t, v}]
	if !ok {
		if result = s.evaluateOp(t, v); s.Spend(3) {
			if len(s.truths) == mostTruths {
				clear(s.truths)
			}
			s.truths[evaluation{t, v}] = result
		}
	}
	return result
}

func (s *Solver) evaluateOp(t *model.Term, v *model.Value) Truth {
	s.nesting++
	defer func() { s.nesting-- }()
	switch t.Op {
	case model.All:
		return every(len(t.Args), func(i int) Truth { return s.evaluate(t.Args[i], v) })
	case model.Any:
		return s.countBranches(t, v, -1).atLeast(1)
	case model.One:
		count := s.countBranches(t, v, -1)
		return min(count.atLeast(1), count.atLeast(2).not())
	case model.Not:
		return s.evaluate(t.Args[0], v).not()
	case model.If:
		return s.evaluateIf(t, v)
	case model.Enum:
		return truth(t.Names.Has(v.Key()))
	case model.Minimum, model.Maximum:
		order := v.Number.Compare(t.Values[0].Number)
		return truth(order == 0 && !t.Exclusive || order != 0 && order > 0 == (t.Op == model.Minimum))
	case model.MultipleOf:
		if !s.Spend(arithmeticCost(v) + arithmeticCost(t.Values[0])) {
			return Maybe
		}
		return truth(v.Number.IsMultipleOf(t.Values[0].Number))
	case model.MinSize:
		return truth(v.Size() >= t.Count)
	case model.MaxSize:
		return truth(v.Size() <= t.Count)
	case model.Pattern:
		return s.match(t, v)
	case model.Unevaluated:
		return s.evaluate(s.Lower(t), v)
	case model.Required, model.Properties, model.Members:
		return s.evaluateObject(t, v)
	case model.Item, model.Items, model.MinContains, model.MaxContains, model.Unique:
		return s.evaluateArray(t, v)
	default:
		return Maybe
	}
}

func every(n int, holds func(int) Truth) Truth {
	result := Yes
	for i := 0; i < n && result != No; i++ {
		result = min(result, holds(i))
	}
	return result
}

func (s *Solver) match(t *model.Term, v *model.Value) Truth {
	const matchCost, backtrackCost = 4, 200_000
	if v.Padding > 0 || !s.Spend(matchCost+len(v.Text)) {
		return Maybe
	}
	matched, known := t.Pattern.Match(v.Text)
	if !known {
		s.steps -= backtrackCost
		return Maybe
	}
	return truth(matched)
}

func (s *Solver) evaluateIf(t *model.Term, v *model.Value) Truth {
	switch s.evaluate(t.Args[0], v) {
	case Yes:
		return s.evaluate(t.Args[1], v)
	case No:
		return s.evaluate(t.Args[2], v)
	default:
		if then := s.evaluate(t.Args[1], v); then == s.evaluate(t.Args[2], v) {
			return then
		}
		return Maybe
	}
}

// tally counts how often something surely holds, and how often it may.
type tally struct{ sure, possible int64 }

func (c *tally) add(holds Truth, times int64) {
	if holds == Yes {
		c.sure += times
	}
	if holds != No {
		c.possible += times
	}
}

func (c tally) atLeast(n int64) Truth { return truth(c.sure >= n)/2 + truth(c.possible >= n)/2 }

func (s *Solver) countBranches(t *model.Term, v *model.Value, except int) (count tally) {
	for _, i := range s.Branches(t, v) {
		if i != except {
			count.add(s.evaluate(t.Args[i], v), 1)
		}
		if count.sure > 1 || count.sure > 0 && t.Op == model.Any {
			break
		}
	}
	return count
}

func (s *Solver) evaluateObject(t *model.Term, v *model.Value) Truth {
	if t.Op == model.Required {
		s.steps -= min(len(t.Names.List), len(v.Items)) / 2
		return every(len(t.Names.List), func(i int) Truth { return truth(v.Names.Has(t.Names.List[i])) })
	}
	if t.Op == model.Properties && len(t.Args) < len(v.Items) {
		return every(len(t.Args), func(i int) Truth { return s.evaluatePart(FailsAt(t, i), v) })
	}
	result := every(len(v.Items), func(i int) Truth {
		schema, applies := s.Applied(t, v.Names.List[i])
		if applies == No {
			return Yes
		}
		return max(applies.not(), s.evaluate(schema, v.Items[i]))
	})
	if v.Padding > 0 && t.Op == model.Members && s.evaluate(t.Args[1], v.Items[len(v.Items)-1]) != Yes {
		return min(result, Maybe)
	}
	return result
}

// Applied returns the schema that a term gives to the member of that name.
func (s *Solver) Applied(t *model.Term, name string) (schema *model.Term, applies Truth) {
	s.steps--
	switch t.Op {
	case model.Properties:
		schema = t.Property(name)
		return schema, truth(schema != nil)
	case model.Members:
		return t.Args[1], s.evaluate(t.Args[0], model.StringValue(name))
	default:
		return nil, No
	}
}

func (s *Solver) evaluateArray(t *model.Term, v *model.Value) Truth {
	switch {
	case t.Op == model.Unique:
		s.steps -= 4 * len(v.Items)
		keys := model.NewNames(len(v.Items))
		return min(truth(v.Padding == 0), every(len(v.Items), func(i int) Truth { return truth(keys.Add(v.Items[i].Key())) }))
	case t.Op == model.MinContains || t.Op == model.MaxContains:
		var count tally
		for _, item := range v.Items {
			count.add(s.evaluate(t.Args[0], item), 1)
		}
		if v.Padding > 0 {
			count.add(s.evaluate(t.Args[0], v.Items[len(v.Items)-1]), v.Padding)
		}
		if t.Op == model.MinContains {
			return count.atLeast(t.Count)
		}
		return count.atLeast(t.Count + 1).not()
	case t.Count >= v.Size():
		return Yes
	case t.Op == model.Item:
		return s.evaluate(t.Args[0], v.Item(t.Count))
	default:
		rest := v.Items[min(t.Count, int64(len(v.Items)-1)):]
		return every(len(rest), func(i int) Truth { return s.evaluate(t.Args[0], rest[i]) })
	}
}
