package solve

import (
	"encoding/binary"
	"slices"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// arrayBuilder chooses a goal for each item, and then the items.
type arrayBuilder struct {
	*search
	least, most int64
	// prefix is the number of items that have conditions of their own. The
	// later ones can change places.
	prefix int64
	// wanted are the kinds of item that must occur, and limited those that may
	// occur only so often.
	wanted, limited  []quota
	unique, repeated bool
	// pair is the places of two items that are to be equal.
	pair [2]int64

	goals   [][]Literal
	padding int64
	dead    map[string]bool
	unsure  bool
	value   *model.Value
}

type quota struct {
	item        Literal
	from, count int64
}

func (s *search) buildArray() Result {
	b := &arrayBuilder{search: s, pair: [2]int64{-1, -1}}
	b.least, b.most = s.sizes()
	for _, l := range s.atoms {
		b.add(l)
	}
	switch {
	case b.unique && b.repeated || b.least > b.most || b.isOverdrawn():
		return Result{}
	case b.repeated && b.arrangeWithPair(), !b.repeated && b.arrange():
		return found(b.value)
	case b.unsure || s.steps < 0:
		return unknown
	default:
		return Result{}
	}
}

func (b *arrayBuilder) add(l Literal) {
	switch t := l.Term; t.Op {
	case model.Unique:
		b.unique, b.repeated = b.unique || !l.Negated, b.repeated || l.Negated
	case model.Item:
		if b.prefix = max(b.prefix, t.Count+1); l.Negated {
			b.least = max(b.least, t.Count+1)
		}
	case model.Items:
		if b.prefix = max(b.prefix, t.Count); l.Negated {
			b.wanted = append(b.wanted, quota{Not(t.Args[0]), t.Count, 1})
		}
	case model.MinContains, model.MaxContains:
		threshold := t.Count
		if t.Op == model.MaxContains {
			threshold++
		}
		if (t.Op == model.MinContains) != l.Negated {
			b.wanted = append(b.wanted, quota{Is(t.Args[0]), 0, max(threshold, 0)})
		} else {
			b.limited = append(b.limited, quota{Is(t.Args[0]), 0, threshold - 1})
		}
	}
}

// isOverdrawn settles by counting what would take long to settle item by item.
func (b *arrayBuilder) isOverdrawn() bool {
	return slices.ContainsFunc(b.limited, func(q quota) bool { return q.count < 0 }) ||
		slices.ContainsFunc(b.wanted, func(w quota) bool {
			return w.count > 0 && w.from+w.count > b.most || slices.ContainsFunc(b.limited, func(q quota) bool {
				return q.count < w.count && !b.possible([]Literal{w.item, q.item.opposite()})
			})
		})
}

func (b *arrayBuilder) arrangeWithPair() bool {
	b.prefix += 2
	least := b.least
	for second := int64(1); second < min(b.prefix, b.most); second++ {
		for first := range second {
			b.pair, b.least = [2]int64{first, second}, max(least, second+1)
			if b.arrange() || b.steps < 0 {
				return b.value != nil
			}
		}
	}
	return false
}

func (b *arrayBuilder) possible(goal []Literal) bool {
	result := b.solveInside(goal, model.AllKinds)
	if len(result.excused) > 0 {
		b.excused = append(b.excused, anySlot)
	}
	b.unsure = b.unsure || result.Answer == Unknown
	return result.Answer == Found
}

// goalAt lists what every array asks of the item at an index.
func (b *arrayBuilder) goalAt(index int64) (goal []Literal) {
	b.steps -= len(b.atoms) / 4
	for _, l := range b.atoms {
		if t := l.Term; t.Op == model.Item && t.Count == index || t.Op == model.Items && !l.Negated && t.Count <= index {
			goal = append(goal, Literal{Term: t.Args[0].Plain(), Negated: l.Negated})
		}
	}
	return goal
}

// arrange adds items until the quotas are met and the array is long enough.
func (b *arrayBuilder) arrange() bool {
	index := int64(len(b.goals))
	pending := slices.IndexFunc(b.wanted, func(q quota) bool { return q.count > 0 })
	if pending < 0 && index >= b.least {
		return b.finish()
	}
	if index >= b.most || !b.Spend(branchCost) {
		return false
	}
	if index > longestWritten+b.prefix {
		return b.pad()
	}
	state := b.state()
	if b.dead[state] {
		return false
	}
	goal := b.goalAt(index)
	if index == b.pair[1] {
		goal = append(goal, b.goals[b.pair[0]]...)
	}
	if index < b.prefix {
		pending = -1
	}
	if b.possible(goal) && b.chooseWanted(goal, 0, pending) {
		return true
	}
	// Which items came before matters to those that must equal or differ from them.
	if !b.unique && index > b.pair[1] {
		memo.Cached(&b.dead, state, func() bool { return true })
	}
	return false
}

func (b *arrayBuilder) state() string {
	key := binary.AppendVarint(binary.AppendVarint(nil, int64(len(b.goals))), b.least)
	for _, q := range slices.Concat(b.wanted, b.limited) {
		key = binary.AppendVarint(key, q.count)
	}
	return string(key)
}

// chooseWanted decides which quotas the next item counts toward. Past the
// prefix the order is free, so it must serve the first that is still pending.
func (b *arrayBuilder) chooseWanted(goal []Literal, i, pending int) bool {
	if i == len(b.wanted) {
		return b.chooseLimited(goal, 0)
	}
	if q := &b.wanted[i]; q.count > 0 && q.from <= int64(len(b.goals)) {
		with := append(slices.Clip(goal), q.item)
		q.count--
		ok := b.possible(with) && b.chooseWanted(with, i+1, pending)
		if q.count++; ok {
			return true
		}
	}
	return i != pending && b.steps >= 0 && b.chooseWanted(goal, i+1, pending)
}

func (b *arrayBuilder) chooseLimited(goal []Literal, i int) bool {
	if i == len(b.limited) {
		b.goals = append(b.goals, goal)
		ok := b.arrange()
		b.goals = b.goals[:len(b.goals)-1]
		return ok
	}
	q := &b.limited[i]
	if without := append(slices.Clip(goal), q.item.opposite()); b.possible(without) && b.chooseLimited(without, i+1) {
		return true
	}
	if q.count == 0 || b.steps < 0 {
		return false
	}
	with := append(slices.Clip(goal), q.item)
	q.count--
	ok := b.possible(with) && b.chooseLimited(with, i+1)
	q.count++
	return ok
}

// pad repeats the last item, if that gives a valid array.
func (b *arrayBuilder) pad() bool {
	b.padding = b.least - int64(len(b.goals))
	for _, q := range b.wanted {
		b.padding = max(b.padding, q.count)
	}
	ok := !b.unique && b.finish() && b.Satisfies(b.value, b.atoms...) == Yes
	if !ok {
		b.padding, b.value, b.unsure = 0, nil, true
	}
	return ok
}

func (b *arrayBuilder) finish() bool {
	v := &model.Value{Kind: model.Array, Items: make([]*model.Value, len(b.goals)), Padding: b.padding}
	for i, goal := range b.goals {
		if int64(i) == b.pair[0] {
			goal = b.goals[b.pair[1]]
		}
		if v.Items[i] = b.solveInside(goal, model.AllKinds).Value; v.Items[i] == nil {
			b.unsure = true
			return false
		}
	}
	if b.unique && !b.makeDistinct(v) {
		return false
	}
	b.value = v
	return true
}
