package stringset

import (
	"fmt"
	"slices"
	"strings"
)

type op uint8

const (
	opChar op = iota
	opSequence
	opChoice
	opRepeat
	opStart
	opEnd
	opAhead
	opBehind
	opCapture
	opAtomic
	opBackreference
)

// unbounded stands for a missing maximum, of a repeat or of a length.
const unbounded = -1

// node is a parsed pattern, with flags and dialects already resolved.
type node struct {
	op       op
	subs     []*node
	set      charset // opChar
	min, max int     // opRepeat
	lazy     bool    // opRepeat
	negated  bool    // opAhead, opBehind
	group    int     // opBackreference
	referent *node   // opBackreference: the group, unless that holds a reference itself
	fold     bool    // opBackreference
}

func char(set charset) *node       { return &node{op: opChar, set: set} }
func sequence(subs ...*node) *node { return &node{op: opSequence, subs: subs} }
func choice(subs ...*node) *node   { return &node{op: opChoice, subs: subs} }

func repeat(sub *node, least, most int) *node {
	return &node{op: opRepeat, subs: []*node{sub}, min: least, max: most}
}

func look(direction op, negated bool, sub *node) *node {
	return &node{op: direction, negated: negated, subs: []*node{sub}}
}

func wordBoundary(negated bool) *node {
	word := char(wordChars)
	return choice(
		sequence(look(opBehind, false, word), look(opAhead, !negated, word)),
		sequence(look(opBehind, true, word), look(opAhead, negated, word)))
}

func (n *node) contains(ops ...op) bool {
	return slices.Contains(ops, n.op) || slices.ContainsFunc(n.subs, func(sub *node) bool { return sub.contains(ops...) })
}

// beyondAutomata reports whether an automaton can only approximate this operator.
func (n *node) beyondAutomata() bool {
	return n.op == opBackreference || n.op == opAtomic || n.op == opBehind && n.contains(opAhead, opEnd)
}

func (n *node) exact() bool {
	return !n.beyondAutomata() && !slices.ContainsFunc(n.subs, func(sub *node) bool { return !sub.exact() })
}

// anchored reports whether every match begins at the start of the string.
func (n *node) anchored() bool {
	switch n.op {
	case opSequence, opCapture, opAtomic:
		return slices.ContainsFunc(n.subs, (*node).anchored)
	case opChoice:
		return !slices.ContainsFunc(n.subs, func(sub *node) bool { return !sub.anchored() })
	case opRepeat:
		return n.min > 0 && n.subs[0].anchored()
	default:
		return n.op == opStart
	}
}

// String spells the tree so that regexp and regexp2 give it the same meaning.
func (n *node) String() string {
	var b strings.Builder
	n.print(&b)
	return b.String()
}

func (n *node) print(b *strings.Builder) {
	group := func(open, separator string) {
		b.WriteString(open)
		for i, sub := range n.subs {
			if i > 0 {
				b.WriteString(separator)
			}
			sub.print(b)
		}
		b.WriteByte(')')
	}
	sign := "="
	if n.negated {
		sign = "!"
	}
	switch n.op {
	case opChar:
		printSet(b, n.set)
	case opSequence:
		group("(?:", "")
	case opChoice:
		group("(?:", "|")
	case opRepeat:
		group("(?:", "")
		fmt.Fprintf(b, "{%d,", n.min)
		if n.max != unbounded {
			fmt.Fprint(b, n.max)
		}
		b.WriteByte('}')
		if n.lazy {
			b.WriteByte('?')
		}
	case opStart:
		b.WriteString(`\A`)
	case opEnd:
		b.WriteString(`\z`)
	case opAhead:
		group("(?"+sign, "")
	case opBehind:
		group("(?<"+sign, "")
	case opCapture:
		group("(", "")
	case opAtomic:
		group("(?>", "")
	case opBackreference:
		// In ECMA-262 a reference to a group that took no part matches the empty string.
		flags := ""
		if n.fold {
			flags = "i"
		}
		fmt.Fprintf(b, `(?%s:(?(%d)\%[2]d|))`, flags, n.group)
	}
}

func printSet(b *strings.Builder, set charset) {
	set = set.without(surrogates)
	if len(set) == 0 {
		b.WriteString(`[^\s\S]`)
		return
	}
	write := func(r rune) {
		if r < 0x80 {
			fmt.Fprintf(b, `\x%02x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	b.WriteByte('[')
	for _, s := range set {
		write(s.lo)
		if s.hi > s.lo {
			b.WriteByte('-')
			write(s.hi)
		}
	}
	b.WriteByte(']')
}
