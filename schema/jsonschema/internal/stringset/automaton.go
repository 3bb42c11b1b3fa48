package stringset

import (
	"encoding/binary"
	"slices"
)

const (
	endOfInput rune = -1
	// maxDepth keeps patterns such as (a?){999999999} off the stack.
	maxDepth = 20_000
)

// automaton is deterministic and built on demand from derivatives: a state is
// the condition that the unread input must meet.
type automaton struct {
	formulas
	terms
	start       state
	historyKeys table[history, string]
	histories   [][]formula
	nextHistory map[move[history]]history
	nextFormula map[move[formula]]formula
	nextTerm    map[move[term]]formula
	depth       int
}

// history stands for the input read so far: the state of every lookbehind.
type history int

type state struct {
	condition formula
	history   history
}

type move[From ~int] struct {
	from    From
	history history
	char    rune
}

// newAutomaton accepts the strings that match all of match and none of avoid.
func newAutomaton(match, avoid []*node, errs side, steps int) *automaton {
	a := &automaton{
		formulas: newFormulas(steps), terms: newTerms(),
		nextHistory: map[move[history]]history{},
		nextFormula: map[move[formula]]formula{},
		nextTerm:    map[move[term]]formula{},
	}
	condition := always
	for _, tree := range match {
		condition = a.and(condition, a.holds(a.search(tree, errs)))
	}
	for _, tree := range avoid {
		condition = a.and(condition, a.not(a.holds(a.search(tree, !errs))))
	}
	var behinds []formula
	for _, behind := range a.behinds.values {
		behinds = append(behinds, a.holds(behind))
	}
	a.start = state{condition, a.historyOf(behinds)}
	a.spend(len(a.shapes.values))
	return a
}

func (a *automaton) historyOf(behinds []formula) history {
	var key []byte
	for _, f := range behinds {
		key = binary.AppendVarint(key, int64(f))
	}
	h := a.historyKeys.id(string(key))
	if int(h) == len(a.histories) {
		a.histories = append(a.histories, behinds)
	}
	return h
}

func (a *automaton) matches(s string) bool {
	at := a.start
	for _, r := range s {
		if at.condition == never || at.condition == always {
			break
		}
		at = a.step(at, r)
	}
	return a.accepts(at)
}

func (a *automaton) accepts(s state) bool {
	return a.derive(s.condition, s.history, endOfInput) == always
}

func (a *automaton) step(s state, r rune) state {
	condition := a.derive(s.condition, s.history, r)
	if condition == never || condition == always {
		return state{condition, a.start.history}
	}
	key := move[history]{from: s.history, char: r}
	next, ok := a.nextHistory[key]
	if !ok {
		behinds := slices.Clone(a.histories[s.history])
		for i, f := range behinds {
			behinds[i] = a.derive(f, s.history, r)
		}
		a.spend(len(behinds))
		next = a.historyOf(behinds)
		a.nextHistory[key] = next
	}
	return state{condition, next}
}

// derive returns what f asks of the input after r. At the end of the input
// that is always or never.
func (a *automaton) derive(f formula, h history, r rune) formula {
	if f == never || f == always {
		return f
	}
	key := move[formula]{f, h, r}
	result, ok := a.nextFormula[key]
	if ok || !a.spend(1) {
		return result
	}
	d := a.decisions.values[f]
	switch test := a.deriveTerm(d.test, h, r); test {
	case always:
		result = a.derive(d.yes, h, r)
	case never:
		result = a.derive(d.no, h, r)
	default:
		result = a.ifElse(test, a.derive(d.yes, h, r), a.derive(d.no, h, r))
	}
	a.nextFormula[key] = result
	return result
}

// deriveTerm takes a chain of kindThen that ends in emptyTerm.
func (a *automaton) deriveTerm(t term, h history, r rune) formula {
	if t == emptyTerm {
		return always
	}
	chain := a.shapes.values[t]
	if head := a.shapes.values[chain.first]; head.kind == kindChar {
		if !a.sets[head.index].has(r) {
			return never
		}
		return a.holds(a.progressed(chain.second))
	}
	key := move[term]{t, h, r}
	result, ok := a.nextTerm[key]
	if a.depth > maxDepth {
		a.left = -1
	}
	if ok || !a.spend(1) {
		return result
	}
	a.depth++
	result = a.deriveHead(a.shapes.values[chain.first], chain.second, h, r)
	a.depth--
	a.nextTerm[key] = result
	return result
}

func (a *automaton) deriveHead(head shape, rest term, h history, r rune) formula {
	derive := func(first, rest term) formula { return a.deriveTerm(a.then(first, rest), h, r) }
	provided := func(condition formula) formula {
		if head.negated {
			condition = a.not(condition)
		}
		if condition == never {
			return never
		}
		return a.and(condition, derive(emptyTerm, rest))
	}
	switch head.kind {
	case kindThen:
		return derive(head.first, a.then(head.second, rest))
	case kindEither:
		return a.or(derive(head.first, rest), derive(head.second, rest))
	case kindAhead:
		return provided(derive(head.first, emptyTerm))
	case kindBehind:
		return provided(a.derive(a.histories[h][head.index], h, endOfInput))
	case kindRepeat:
		again := a.then(a.repeat(head.first, max(head.min-1, 0), max(head.max-1, unbounded)), rest)
		if head.min > 0 {
			return derive(head.first, again)
		}
		if a.shapes.values[head.first].mayBeEmpty {
			again = a.then(a.shapes.id(shape{kind: kindProgress}), again)
		}
		return a.or(derive(head.first, again), derive(emptyTerm, rest))
	default:
		return never
	}
}
