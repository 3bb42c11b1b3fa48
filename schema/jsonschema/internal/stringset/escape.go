package stringset

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// class reads what follows "[".
func (p *parser) class() *node {
	negated := p.take("^")
	var members []charset
	for !p.take("]") {
		if p.rest == "" {
			p.fail("missing ]")
			break
		}
		first := p.classMember()
		members = append(members, first)
		if p.rest == "-" || strings.HasPrefix(p.rest, "-]") || !p.take("-") {
			continue
		}
		switch last := p.classMember(); {
		case !first.isSingle() || !last.isSingle():
			members = append(members, single('-'), last)
		case first[0].lo > last[0].lo:
			p.fail("range %q-%q out of order", first[0].lo, last[0].lo)
		default:
			members = append(members, charset{{first[0].lo, last[0].lo}})
		}
	}
	n := p.char(union(members...))
	if negated {
		n.set = n.set.complement()
	}
	return n
}

func (c charset) isSingle() bool { return len(c) == 1 && c[0].lo == c[0].hi }

func (p *parser) classMember() charset {
	switch {
	case p.take(`\b`):
		return single('\b')
	case p.take(`\`):
		return p.escapedSet()
	default:
		return single(p.next())
	}
}

// escape reads what follows a backslash outside a class.
func (p *parser) escape() *node {
	if p.rest != "" && strings.IndexByte("bBZR", p.rest[0]) >= 0 {
		p.spend(shorthandCost)
	}
	switch {
	case p.take("b"):
		return wordBoundary(false)
	case p.take("B"):
		return wordBoundary(true)
	case p.take("A"):
		return &node{op: opStart}
	case p.take("z"):
		return &node{op: opEnd}
	case p.take("Z"):
		return look(opAhead, false, sequence(repeat(lineBreak(), 0, 1), &node{op: opEnd}))
	case p.take("R"):
		return choice(lineBreak(), char(charset{{'\v', '\f'}}))
	case p.take("k<"):
		name := p.until(">")
		p.references++
		if p.firstPass == nil {
			return sequence()
		}
		group := p.firstPass.names[name]
		if group == 0 {
			p.fail("no single group is named %q", name)
		}
		return p.reference(group)
	}
	before := p.rest
	if group, ok := p.number(); ok && before[0] != '0' {
		p.references++
		if p.firstPass != nil && group <= p.firstPass.groups {
			return p.reference(group)
		}
	}
	p.rest = before
	return p.char(p.escapedSet())
}

func (p *parser) reference(group int) *node {
	return &node{op: opBackreference, group: group, referent: p.firstPass.referents[group], fold: p.flags.fold}
}

func lineBreak() *node {
	return choice(sequence(char(single('\r')), char(single('\n'))), char(union(lineEnds, single(0x85))))
}

func (p *parser) escapedSet() charset {
	if p.rest == "" {
		p.fail("nothing after the backslash")
		return nil
	}
	var set charset
	r := p.next()
	switch r {
	case 'd', 'D':
		set = digits
	case 'w', 'W':
		set = wordChars
	case 's', 'S':
		set = spaces
	case 'h', 'H':
		set = horizontalSpaces
	case 'p', 'P':
		set = p.property()
	default:
		return single(p.escapedChar(r))
	}
	if unicode.IsUpper(r) {
		return set.complement()
	}
	return set
}

func (p *parser) property() charset {
	var name string
	if p.take("{") {
		name = p.until("}")
	} else {
		name = string(p.next())
	}
	set, ok := property(name)
	if !ok {
		p.fail("unknown Unicode property %q", name)
	}
	p.spend(spanCost * len(set))
	return set
}

func (p *parser) escapedChar(r rune) rune {
	if i := strings.IndexRune("tnvfrae", r); i >= 0 {
		return rune("\t\n\v\f\r\a\x1b"[i])
	}
	switch {
	case '0' <= r && r <= '7':
		code := r - '0'
		for i := 0; i < 2 && code < 0o40 && p.rest != "" && '0' <= p.rest[0] && p.rest[0] <= '7'; i++ {
			code = code*8 + p.next() - '0'
		}
		return code
	case r == 'c':
		if p.rest == "" || !wordChars.has(rune(p.rest[0])) {
			p.fail(`no letter after \c`)
		}
		return p.next() % 32
	case (r == 'x' || r == 'u') && p.take("{"):
		text := p.until("}")
		code, err := strconv.ParseUint(text, 16, 21)
		if err != nil || code > unicode.MaxRune {
			p.fail("invalid code point %q", text)
			return 0
		}
		return rune(code)
	case r == 'x':
		return p.hex(2, r)
	case r == 'u':
		return p.withLowSurrogate(p.hex(4, r))
	default:
		return r
	}
}

func (p *parser) hex(width int, otherwise rune) rune {
	if len(p.rest) < width {
		return otherwise
	}
	code, err := strconv.ParseUint(p.rest[:width], 16, 16)
	if err != nil {
		return otherwise
	}
	p.rest = p.rest[width:]
	return rune(code)
}

func (p *parser) withLowSurrogate(high rune) rune {
	before := p.rest
	if p.take(`\u`) {
		if pair := utf16.DecodeRune(high, p.hex(4, 0)); pair != unicode.ReplacementChar {
			return pair
		}
	}
	p.rest = before
	return high
}
