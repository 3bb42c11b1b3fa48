package stringset

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxNesting = 250

type flags struct{ fold, dotAll, multiline, extended bool }

// parser reads ECMA-262 with its annex B, over code points. It also takes
// Java's spellings where ECMA-262 would refuse them or merely drop a backslash.
type parser struct {
	source, rest string
	flags        flags
	budget       *Budget
	depth        int
	groups       int
	names        map[string]int
	referents    map[int]*node
	// A reference may precede its group, so a pattern with one is read twice.
	references int
	firstPass  *parser
	err        error
}

func parse(source string, budget *Budget) (*node, error) {
	p := &parser{source: source, rest: source, budget: budget, names: map[string]int{}, referents: map[int]*node{}}
	tree := p.pattern()
	if p.err == nil && p.references > 0 {
		p = &parser{source: source, rest: source, budget: budget, names: map[string]int{}, referents: map[int]*node{}, firstPass: p}
		tree = p.pattern()
	}
	return tree, p.err
}

// fail keeps the first error and ends the input, so that every loop stops.
func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		position := utf8.RuneCountInString(p.source[:len(p.source)-len(p.rest)])
		p.err = fmt.Errorf("%s at character %d", fmt.Sprintf(format, args...), position)
	}
	p.rest = ""
}

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) until(end string) string {
	text, rest, ok := strings.Cut(p.rest, end)
	if !ok {
		p.fail("missing %s", end)
		return ""
	}
	p.rest = rest
	return text
}

func (p *parser) pattern() *node {
	p.spend(patternCost + byteCost*len(p.source))
	tree := p.alternatives()
	if p.take(")") {
		p.fail("unmatched )")
	}
	return tree
}

func (p *parser) alternatives() *node {
	subs := []*node{p.sequence()}
	for p.take("|") {
		subs = append(subs, p.sequence())
	}
	if len(subs) == 1 {
		return subs[0]
	}
	return choice(subs...)
}

func (p *parser) sequence() *node {
	var subs []*node
	for p.skipLayout(); p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')'; p.skipLayout() {
		if !p.take(`\Q`) {
			subs = append(subs, p.quantified(p.atom()))
			continue
		}
		var quoted string
		quoted, p.rest, _ = strings.Cut(p.rest, `\E`)
		for _, r := range quoted {
			subs = append(subs, p.char(single(r)))
		}
		if last := len(subs) - 1; quoted != "" {
			subs[last] = p.quantified(subs[last])
		}
	}
	if len(subs) == 1 {
		return subs[0]
	}
	return sequence(subs...)
}

func (p *parser) skipLayout() {
	for p.flags.extended {
		p.rest = strings.TrimLeft(p.rest, " \t\n\v\f\r")
		if !p.take("#") {
			return
		}
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

func (p *parser) quantified(sub *node) *node {
	p.skipLayout()
	least, most, ok := p.quantifier()
	if !ok {
		return sub
	}
	n := repeat(sub, least, most)
	switch {
	case p.take("?"):
		n.lazy = true
	case !p.take("+"):
	case sub.op == opChar && most == unbounded:
		return sequence(n, look(opAhead, true, sub))
	default:
		return &node{op: opAtomic, subs: []*node{n}}
	}
	return n
}

func (p *parser) quantifier() (least, most int, ok bool) {
	before := p.rest
	switch {
	case p.take("*"):
		return 0, unbounded, true
	case p.take("+"):
		return 1, unbounded, true
	case p.take("?"):
		return 0, 1, true
	case !p.take("{"):
		return 0, 0, false
	}
	least, ok = p.number()
	most = least
	if p.take(",") {
		var bounded bool
		if most, bounded = p.number(); !bounded {
			most = unbounded
		}
	}
	if !ok || !p.take("}") {
		p.rest = before
		return 0, 0, false
	}
	if most != unbounded && most < least {
		p.fail("repeat counts out of order")
	}
	return least, most, true
}

// number saturates at a count that no string reaches.
func (p *parser) number() (int, bool) {
	rest := strings.TrimLeft(p.rest, "0123456789")
	text := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	n, err := strconv.Atoi(text)
	if err != nil || n >= math.MaxInt32 {
		n = math.MaxInt32 - 1
	}
	return n, text != ""
}

func (p *parser) atom() *node {
	if _, _, ok := p.quantifier(); ok {
		p.fail("nothing to repeat")
		return sequence()
	}
	switch r := p.next(); {
	case r == '(':
		return p.group()
	case r == '[':
		return p.class()
	case r == '\\':
		return p.escape()
	case r == '.' && p.flags.dotAll:
		return char(anyChar)
	case r == '.':
		return char(lineEnds.complement())
	case r == '^' && p.flags.multiline:
		return look(opBehind, true, char(lineEnds.complement()))
	case r == '^':
		return &node{op: opStart}
	case r == '$' && p.flags.multiline:
		return look(opAhead, true, char(lineEnds.complement()))
	case r == '$':
		return &node{op: opEnd}
	default:
		return p.char(single(r))
	}
}

func (p *parser) char(set charset) *node {
	if p.flags.fold && p.spend(foldCost(set)) {
		set = set.folded()
	}
	return char(set)
}

func (p *parser) group() *node {
	outer := p.flags
	n := &node{op: opCapture}
	switch {
	case p.take("?="):
		n.op = opAhead
	case p.take("?!"):
		n.op, n.negated = opAhead, true
	case p.take("?<="):
		n.op = opBehind
	case p.take("?<!"):
		n.op, n.negated = opBehind, true
	case p.take("?>"):
		n.op = opAtomic
	case p.take("?<"), p.take("?P<"):
		p.groups++
		p.nameGroup(p.until(">"))
	case p.take("?"):
		if scoped := p.setFlags(); !scoped {
			return sequence()
		}
		n.op = opSequence
	default:
		p.groups++
	}
	if p.depth++; p.depth > maxNesting {
		p.fail("groups nested more than %d deep", maxNesting)
	}
	number, references := p.groups, p.references
	n.subs = []*node{p.alternatives()}
	if n.op == opCapture && p.references == references {
		p.referents[number] = n
	}
	if !p.take(")") {
		p.fail("missing )")
	}
	p.depth--
	p.flags = outer
	return n
}

func (p *parser) nameGroup(name string) {
	foreign := func(r rune) bool { return r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if name == "" || digits.has(rune(name[0])) || strings.ContainsFunc(name, foreign) {
		p.fail("invalid group name %q", name)
	}
	if _, taken := p.names[name]; taken {
		p.names[name] = 0 // Alternatives may share a name, but a reference to it is ambiguous.
	} else {
		p.names[name] = p.groups
	}
}

// setFlags reads the rest of "(?i-s:", which is scoped, or of "(?i-s)".
func (p *parser) setFlags() (scoped bool) {
	for on, first := true, true; p.rest != ""; first = false {
		switch r := p.next(); {
		case r == ':':
			return true
		case r == ')' && !first:
			return false
		case r == '-' && on:
			on = false
		case r == 'i':
			p.flags.fold = on
		case r == 's':
			p.flags.dotAll = on
		case r == 'm':
			p.flags.multiline = on
		case r == 'x':
			p.flags.extended = on
		case r != 'u':
			p.fail("unknown group flag %q", r)
		}
	}
	return true
}
