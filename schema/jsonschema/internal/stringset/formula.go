package stringset

// formula is a Boolean combination of terms, as a reduced ordered decision
// diagram. Equal combinations are the same value, which keeps automata finite
// however lookaheads nest, and cancels what two patterns have in common.
type formula int

const (
	never formula = iota
	always
)

type decision struct {
	test    term
	yes, no formula
}

// table numbers distinct values in the order of their arrival.
type table[ID ~int, V comparable] struct {
	values []V
	ids    map[V]ID
}

func (t *table[ID, V]) id(v V) ID {
	id, ok := t.ids[v]
	if !ok {
		if t.ids == nil {
			t.ids = map[V]ID{}
		}
		id = ID(len(t.values))
		t.ids[v] = id
		t.values = append(t.values, v)
	}
	return id
}

// budget counts work. Once it is exhausted, results are void.
type budget struct{ left int }

func (b *budget) exhausted() bool { return b.left < 0 }

func (b *budget) spend(steps int) bool {
	b.left -= steps
	return b.left >= 0
}

type formulas struct {
	budget
	decisions table[formula, decision]
	selected  map[[3]formula]formula
}

func newFormulas(steps int) formulas {
	f := formulas{budget: budget{steps}, selected: map[[3]formula]formula{}}
	f.decisions.id(decision{test: -1, yes: never, no: never})
	f.decisions.id(decision{test: -1, yes: always, no: always})
	return f
}

func (f *formulas) holds(t term) formula {
	if t == emptyTerm {
		return always
	}
	return f.decisions.id(decision{t, always, never})
}

func (f *formulas) and(a, b formula) formula { return f.ifElse(a, b, never) }
func (f *formulas) or(a, b formula) formula  { return f.ifElse(a, always, b) }
func (f *formulas) not(a formula) formula    { return f.ifElse(a, never, always) }

func (f *formulas) ifElse(condition, yes, no formula) formula {
	switch {
	case condition == always || yes == no:
		return yes
	case condition == never:
		return no
	case yes == always && no == never:
		return condition
	}
	key := [3]formula{condition, yes, no}
	result, ok := f.selected[key]
	if ok || !f.spend(1) {
		return result
	}
	all := f.decisions.values
	top := max(all[condition].test, all[yes].test, all[no].test)
	ifSo, ifNot := key, key
	for i, operand := range key {
		if d := all[operand]; d.test == top {
			ifSo[i], ifNot[i] = d.yes, d.no
		}
	}
	d := decision{top, f.ifElse(ifSo[0], ifSo[1], ifSo[2]), f.ifElse(ifNot[0], ifNot[1], ifNot[2])}
	result = d.yes
	if d.yes != d.no {
		result = f.decisions.id(d)
	}
	f.selected[key] = result
	return result
}
