package stringset

import (
	"encoding/binary"
	"slices"
)

// term is a regular expression; equal ones are the same value. As a condition
// it says that the unread input begins with a match.
type term int

const emptyTerm term = 0

type kind uint8

const (
	kindEmpty kind = iota
	kindChar
	kindThen
	kindEither
	kindRepeat
	kindAhead
	kindBehind
	// kindProgress follows the body of a loop and fails unless it read something.
	kindProgress
)

type shape struct {
	kind          kind
	negated       bool
	mayBeEmpty    bool
	awaitsInput   bool // a kindProgress lies ahead
	first, second term
	min, max      int
	index         int // of the set or the lookbehind
}

// side is the direction in which an approximation may err.
type side bool

const (
	wide   side = true
	narrow side = false
)

type terms struct {
	shapes   table[term, shape]
	setKeys  table[int, string]
	sets     []charset
	behinds  table[int, term]
	anything term
	copies   map[*node]term
}

func newTerms() terms {
	t := terms{copies: map[*node]term{}}
	t.shapes.id(shape{kind: kindEmpty, mayBeEmpty: true})
	t.anything = t.repeat(t.char(anyChar), 0, unbounded)
	return t
}

func (t *terms) char(set charset) term {
	var key []byte
	for _, s := range set {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(s.lo)), int64(s.hi))
	}
	index := t.setKeys.id(string(key))
	if index == len(t.sets) {
		t.sets = append(t.sets, set)
	}
	return t.shapes.id(shape{kind: kindChar, index: index})
}

func (t *terms) then(first, second term) term {
	if first == emptyTerm {
		return second
	}
	a, b := t.shapes.values[first], t.shapes.values[second]
	return t.shapes.id(shape{
		kind: kindThen, first: first, second: second,
		mayBeEmpty: a.mayBeEmpty && b.mayBeEmpty, awaitsInput: a.kind == kindProgress || b.awaitsInput,
	})
}

func (t *terms) repeat(body term, least, most int) term {
	if most == 0 {
		return emptyTerm
	}
	mayBeEmpty := least == 0 || t.shapes.values[body].mayBeEmpty
	return t.shapes.id(shape{kind: kindRepeat, first: body, min: least, max: most, mayBeEmpty: mayBeEmpty})
}

func (t *terms) ahead(body term, negated bool) term {
	return t.shapes.id(shape{kind: kindAhead, first: body, negated: negated, mayBeEmpty: true})
}

func (t *terms) end() term { return t.ahead(t.char(anyChar), true) }

// behind asks whether the input read so far ends in a match of body.
func (t *terms) behind(body term, negated bool) term {
	index := t.behinds.id(t.then(t.anything, t.then(body, t.then(t.end(), emptyTerm))))
	return t.shapes.id(shape{kind: kindBehind, index: index, negated: negated, mayBeEmpty: true})
}

// progressed drops the checks for progress, once a character has been read.
func (t *terms) progressed(rest term) term {
	s := t.shapes.values[rest]
	switch {
	case !s.awaitsInput:
		return rest
	case t.shapes.values[s.first].kind == kindProgress:
		return t.progressed(s.second)
	default:
		return t.then(s.first, t.progressed(s.second))
	}
}

// search returns the condition that a match of tree begins anywhere.
func (t *terms) search(tree *node, errs side) term {
	match := t.then(t.lower(tree, errs), emptyTerm)
	if tree.anchored() {
		return match
	}
	return t.then(t.anything, match)
}

func (t *terms) lower(n *node, errs side) term {
	if n.beyondAutomata() {
		return t.approximate(n, errs)
	}
	switch n.op {
	case opChar:
		return t.char(n.set)
	case opChoice:
		return t.either(n.subs, errs)
	case opRepeat:
		return t.repeat(t.lower(n.subs[0], errs), n.min, n.max)
	case opStart:
		return t.behind(t.char(anyChar), true)
	case opEnd:
		return t.end()
	case opAhead:
		return t.ahead(t.lower(n.subs[0], errs != side(n.negated)), n.negated)
	case opBehind:
		return t.behind(t.lower(n.subs[0], errs != side(n.negated)), n.negated)
	default:
		rest := emptyTerm
		for _, sub := range slices.Backward(n.subs) {
			rest = t.then(t.lower(sub, errs), rest)
		}
		return rest
	}
}

func (t *terms) either(options []*node, errs side) term {
	if len(options) == 1 {
		return t.lower(options[0], errs)
	}
	half := len(options) / 2
	a, b := t.either(options[:half], errs), t.either(options[half:], errs)
	mayBeEmpty := t.shapes.values[a].mayBeEmpty || t.shapes.values[b].mayBeEmpty
	return t.shapes.id(shape{kind: kindEither, first: a, second: b, mayBeEmpty: mayBeEmpty})
}

func (t *terms) approximate(n *node, errs side) term {
	switch {
	case errs == narrow:
		return t.char(nil)
	case n.op == opAtomic:
		return t.lower(n.subs[0], wide)
	case n.op == opBehind:
		return emptyTerm
	case n.referent == nil || n.fold:
		return t.anything
	default:
		return t.copyOf(n.referent)
	}
}

// copyOf covers whatever a group may have captured, which may be nothing.
func (t *terms) copyOf(group *node) term {
	captured, ok := t.copies[group]
	if !ok {
		captured = t.anything
		if !group.contains(opStart, opEnd, opAhead, opBehind) {
			captured = t.repeat(t.lower(group, wide), 0, 1)
		}
		t.copies[group] = captured
	}
	return captured
}
