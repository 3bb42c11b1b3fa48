package syntax

import (
	"slices"
	"strings"
)

func (p *parser) optionStatement(into *[]Option) bool {
	if !p.acceptWord("option") {
		return false
	}
	*into = append(*into, p.option())
	p.expect(';')
	return true
}

func (p *parser) compactOptions() []Option {
	if !p.accept('[') {
		return nil
	}
	var options []Option
	for more := true; more; more = p.accept(',') {
		p.countLine()
		options = append(options, p.option())
	}
	p.expect(']')
	return options
}

func (p *parser) option() Option {
	name := p.optionName('(', ')')
	p.expect('=')
	return Option{Name: name, Value: p.valueUnder(name)}
}

// valueUnder reads a value that is as deep as the name makes it.
func (p *parser) valueUnder(name []NamePart) Value {
	levels := max(len(name)-1, 0)
	p.enter(levels)
	p.countValues(levels)
	p.grow(2 * len(indent) * levels * p.depth)
	value := p.value()
	p.depth -= levels
	return value
}

// optionName reads a dotted name whose extensions stand between two symbols.
func (p *parser) optionName(opening, closing byte) []NamePart {
	var name []NamePart
	for more := true; more; more = p.accept('.') {
		if p.accept(opening) {
			extension := p.dotted("an option name")
			// The members of an Any are named by a URL.
			if opening == '[' && p.accept('/') {
				extension += "/" + p.dotted("a type")
			}
			name = append(name, NamePart{Name: extension, IsExtension: true})
			p.expect(closing)
			continue
		}
		start := p.at
		for !p.atEnd() && p.peek() != '.' && isWordByte(p.peek()) {
			p.at++
		}
		name = append(name, NamePart{Name: p.text[start:p.at]})
		if p.at == start {
			p.expected("an option name")
		}
		p.advance(0)
	}
	return name
}

func (p *parser) value() Value {
	p.countValues(1)
	switch {
	case p.atQuote():
		return Value{Kind: String, Text: p.quoted("a value")}
	case p.accept('{'):
		return p.aggregate('}')
	case p.accept('<'):
		return p.aggregate('>')
	case p.accept('['):
		return p.list()
	default:
		return Value{Text: p.signed("a value")}
	}
}

func (p *parser) list() Value {
	list := Value{Kind: List}
	for more := true; more && p.peek() != ']'; more = p.accept(',') {
		// A list of aggregates is as deep as a key that is repeated.
		levels := 0
		if p.peek() == '[' {
			levels = 1
		}
		p.enter(levels)
		p.grow(2 * len(indent) * p.depth)
		list.Items = append(list.Items, p.value())
		p.depth -= levels
	}
	p.expect(']')
	return list
}

// aggregate reads the members of a message. The values of a key that is
// repeated become one list, where the key first stood.
func (p *parser) aggregate(closing byte) Value {
	p.enter(1)
	var members []Value
	places := map[string]int{}
	for !p.atEnd() && p.peek() != closing {
		p.grow(2 * len(indent) * p.depth)
		name := p.optionName('[', ']')
		if !p.accept(':') && !strings.ContainsRune("{<[", rune(p.peek())) {
			p.expected(`":"`)
		}
		member := nest(name, p.valueUnder(name)).Items[0]
		if place, isRepeated := places[member.Key]; isRepeated {
			members[place] = Join(members[place], member)
		} else {
			places[member.Key] = len(members)
			members = append(members, member)
		}
		_ = p.accept(',') || p.accept(';')
	}
	p.expect(closing)
	p.depth--
	return Value{Kind: Aggregate, Items: members}
}

// Join returns the list of the elements of two values. It may reuse the first.
func Join(first, second Value) Value {
	return Value{Kind: List, Key: first.Key, Items: append(first.Elements(), second.Elements()...)}
}

// moveSpecialOptionsLast puts default and json_name at the end, once each, and
// quotes their values or not as their types ask.
func moveSpecialOptionsLast(options []Option, fieldType string) []Option {
	for _, name := range [...]string{"default", "json_name"} {
		value, found := Find(options, name)
		if !found {
			continue
		}
		isText := name == "json_name" || fieldType == "string" || fieldType == "bytes"
		if isText && value.Kind == Word {
			value.Kind = String
		} else if !isText && value.Kind == String && IsWord(value.Text) && value.Text != "-" {
			value.Kind = Word
		}
		options = slices.DeleteFunc(options, func(o Option) bool { return o.Is(name) })
		options = append(options, NewOption(name, false, value))
	}
	return options
}
