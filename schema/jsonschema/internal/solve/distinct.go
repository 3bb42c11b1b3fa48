package solve

import (
	"slices"
	"strconv"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/decimal"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// makeDistinct gives each item a value of its own. An item whose goal has as
// many values as there are items can always find one, so no more are listed;
// the rest is a matching of items to values.
func (b *arrayBuilder) makeDistinct(v *model.Value) bool {
	choices := map[string][]*model.Value{}
	owners := map[string]int{}
	var assign func(i int, seen map[string]bool) bool
	assign = func(i int, seen map[string]bool) bool {
		values := memo.Cached(&choices, b.Key(b.goals[i]), func() []*model.Value { return b.distinctValues(b.goals[i], len(b.goals)) })
		isFree := func(value *model.Value) bool { _, owned := owners[value.Key()]; return !owned }
		take := i
		if i >= len(values) || !isFree(values[i]) {
			b.steps -= len(values) / 2
			take = slices.IndexFunc(values, isFree)
		}
		for j := 0; take < 0 && j < len(values) && b.steps >= 0; j++ {
			if key := values[j].Key(); !seen[key] {
				if seen[key] = true; assign(owners[key], seen) {
					take = j
				}
			}
		}
		if take >= 0 {
			v.Items[i], owners[values[take].Key()] = values[take], i
		}
		return take >= 0
	}
	return every(len(b.goals), func(i int) Truth { return truth(assign(i, map[string]bool{})) }) == Yes
}

// distinctValues lists the values of a goal, up to a number. It varies the last
// that it found for as long as that works, which is far cheaper than a search.
func (b *arrayBuilder) distinctValues(goal []Literal, most int) (values []*model.Value) {
	keys := new(model.Names)
	var last *model.Value
	for len(values) < most {
		var next *model.Value
		if last != nil {
			b.vary(last, strconv.Itoa(len(values)), variedDepth, func(v *model.Value) bool {
				if !keys.Has(v.Key()) && b.Satisfies(v, goal...) == Yes {
					next = v
				}
				return next != nil
			})
		}
		if next == nil {
			others := b.Derive(b.reader.True, model.Term{Op: model.Enum, Names: model.NamesOf(keys.List...), Values: slices.Clip(values)})
			another := append(slices.Clip(goal), Not(others))
			if !b.possible(another) {
				break
			}
			if next = b.solveInside(another, model.AllKinds).Value; next == nil || next.Padding > 0 {
				b.unsure = true
				break
			}
			last = next
		}
		keys.Add(next.Key())
		values = append(values, next)
	}
	return values
}

// variedDepth is how far inside a value it is varied.
const variedDepth = 4

// vary offers values that differ from v in one part, which is made from some
// digits, until one is taken.
func (s *Solver) vary(v *model.Value, digits string, depth int, take func(*model.Value) bool) bool {
	if depth < 0 || v.Padding > 0 || !s.Spend(branchCost+4*len(v.Items)) {
		return false
	}
	number, _ := decimal.Parse(digits)
	switch v.Kind {
	case model.String:
		return take(model.StringValue(digits)) || take(model.StringValue(v.Text+digits))
	case model.Integer, model.Fraction:
		return take(model.NumberValue(number))
	}
	for i, item := range v.Items {
		if s.vary(item, digits, depth-1, func(varied *model.Value) bool { return s.Spend(4*len(v.Items)) && take(v.With(i, varied)) }) {
			return true
		}
	}
	if v.Kind != model.Object || v.Names.Has(digits) {
		return false
	}
	names := model.NamesOf(append(slices.Clip(v.Names.List), digits)...)
	return take(&model.Value{Kind: model.Object, Names: names, Items: append(slices.Clip(v.Items), model.NumberValue(number))})
}
