package syntax

import (
	"strings"

	"github.com/stempel-registry/stempel/schema"
)

// MaxGrowth bounds the bytes that printing adds to a text, by indenting its
// lines and by repeating options for each range.
const MaxGrowth = 64 << 20

// MaxValues bounds the values in a file's options and its ranges together, since
// each can be two bytes of text and hundreds in memory.
const MaxValues = 500_000

type parser struct {
	scanner
	file            *File
	depth, maxDepth int
	growth, values  int
}

// Parse reads a text whose blocks and option values nest at most maxDepth deep.
func Parse(text string, maxDepth int) (*File, *schema.ParseError) {
	return parse(scanner{text: text}, maxDepth)
}

func parse(tokens scanner, maxDepth int) (*File, *schema.ParseError) {
	p := parser{scanner: tokens, file: &File{}, maxDepth: maxDepth}
	p.advance(len(p.text) - len(strings.TrimPrefix(p.text, "\uFEFF")))
	for isFirst := true; !p.atEnd(); {
		if !p.accept(';') {
			p.fileStatement(isFirst)
			isFirst = false
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.file, nil
}

func (p *parser) enter(levels int) {
	if p.depth += levels; p.depth > p.maxDepth {
		p.failAt(p.at, "nesting exceeds the limit of %d levels", p.maxDepth)
	}
}

func (p *parser) grow(bytes int) {
	if p.growth += bytes; p.growth > MaxGrowth {
		p.failAt(p.at, "printing the schema would add more than the limit of %d MiB to it", MaxGrowth>>20)
	}
}

func (p *parser) countValues(count int) {
	if p.values += count; p.values > MaxValues {
		p.failAt(p.at, "the file exceeds the limit of %d option values and ranges", MaxValues)
	}
}

func (p *parser) countLine() { p.grow(len(indent) * p.depth) }

// block reads statements between braces.
func (p *parser) block(statement func()) {
	p.enter(1)
	p.expect('{')
	for !p.atEnd() && p.peek() != '}' {
		if !p.accept(';') {
			p.countLine()
			statement()
		}
	}
	p.expect('}')
	p.depth--
}

func (p *parser) name() string {
	start := p.at
	name := p.word("a name")
	if name != "" && !IsName(name) {
		p.failAt(start, "%.40q is not a name", name)
	}
	return name
}

// IsName reports whether text can name a declaration. As in Wire, it may hold
// hyphens.
func IsName(text string) bool {
	return IsWord(text) && !strings.ContainsAny(text, ".+")
}

func (p *parser) fileStatement(isFirst bool) {
	start, file := p.at, p.file
	if isFirst {
		file.Offset = start
	}
	switch keyword := p.peekWord(); {
	case p.acceptWord("syntax"), p.acceptWord("edition"):
		if !isFirst {
			p.failAt(start, "%s must be the first statement", keyword)
		}
		p.syntax(keyword)
	case p.acceptWord("package"):
		if file.Package != "" {
			p.failAt(start, "a file can have only one package")
		}
		file.Offset, file.Package = start, p.dotted("a package name")
		if strings.HasPrefix(file.Package, ".") || strings.Count(file.Package, ".") >= p.maxDepth {
			p.failAt(start, "a package name has from 1 to %d parts, with dots between them", p.maxDepth)
		}
		p.expect(';')
	case p.acceptWord("import"):
		file.Imports = append(file.Imports, p.importStatement())
	case p.acceptWord("service"):
		file.Services = append(file.Services, p.service())
	case p.optionStatement(&file.Options), p.declaration(&file.Declarations):
	default:
		p.expected("message, enum, import, option, package, extend or service")
	}
}

func (p *parser) syntax(keyword string) {
	p.expect('=')
	start := p.at
	value := p.quoted("a version")
	switch {
	case keyword == "edition" && value == "2023":
		p.file.Syntax = Editions
	case keyword == "edition":
		p.failAt(start, "edition %.40q is not supported: use edition 2023, proto3 or proto2", value)
	case value == Proto2 || value == Proto3:
		p.file.Syntax = value
	default:
		p.failAt(start, "unknown syntax %.40q: use proto2 or proto3", value)
	}
	p.expect(';')
}

func (p *parser) importStatement() Import {
	var statement Import
	if word := p.peekWord(); p.acceptWord(Public) || p.acceptWord(Weak) {
		statement.Modifier = word
	}
	if p.atQuote() {
		statement.Path = p.quoted("a path")
	} else {
		statement.Path = p.word("a path in quotes")
	}
	p.expect(';')
	return statement
}

func (p *parser) declaration(into *Declarations) bool {
	start := p.at
	switch p.peekWord() {
	case "message":
		p.word("")
		into.Messages = append(into.Messages, p.messageBody(p.name(), start))
	case "enum":
		p.word("")
		into.Enums = append(into.Enums, p.enum(start))
	case "extend":
		p.word("")
		extend := &Extend{Offset: start, Type: p.dotted("a type")}
		p.block(func() { extend.Fields = append(extend.Fields, p.field(false)) })
		into.Extends = append(into.Extends, extend)
	default:
		return false
	}
	return true
}

func (p *parser) messageBody(name string, start int) *Message {
	message := &Message{Name: name, Offset: start}
	p.block(func() {
		switch p.peekWord() {
		case "option":
			p.optionStatement(&message.Options)
		case "oneof":
			p.word("")
			message.Oneofs = append(message.Oneofs, p.oneof())
		case "reserved":
			message.Reserved = append(message.Reserved, p.ranges(MaxFieldNumber))
		case "extensions":
			message.Extensions = append(message.Extensions, p.ranges(MaxFieldNumber))
		case "message", "enum", "extend":
			p.declaration(&message.Declarations)
		default:
			message.Fields = append(message.Fields, p.field(false))
		}
	})
	message.End = p.end
	return message
}

func (p *parser) oneof() *Oneof {
	oneof := &Oneof{Name: p.name()}
	p.block(func() {
		if !p.optionStatement(&oneof.Options) {
			oneof.Fields = append(oneof.Fields, p.field(true))
		}
	})
	oneof.End = p.end
	return oneof
}

func (p *parser) field(inOneof bool) *Field {
	field := &Field{Offset: p.at}
	if word := p.peekWord(); word == Optional || word == Required || word == Repeated {
		field.Label = p.word("")
	}
	field.Type = p.dotted("a field")
	if field.Type == "map" && p.accept('<') {
		field.KeyType = p.dotted("a type")
		p.expect(',')
		field.Type = p.dotted("a type")
		p.expect('>')
	}
	field.Name = p.name()
	field.Number = p.numbering(&field.Numbering, "a field number")
	field.Options = moveSpecialOptionsLast(p.compactOptions(), field.Type)
	if fault := p.labelFault(field, inOneof); fault != "" {
		p.failAt(field.Offset, "field %.80s: %s", field.Name, fault)
	}
	if field.Type == "group" && field.KeyType == "" && p.peek() == '{' {
		field.Type, field.Group = field.Name, p.messageBody(field.Name, field.Offset)
	} else {
		p.expect(';')
	}
	field.End = p.end
	return field
}

// numbering reads the "= number" after a name.
func (p *parser) numbering(at *Numbering, what string) int32 {
	at.NameEnd = p.end
	p.expect('=')
	at.NumberOffset = p.at
	number := p.integer(what)
	at.NumberEnd = p.end
	return number
}

func (p *parser) labelFault(field *Field, inOneof bool) string {
	switch syntax, isMap := p.file.Syntax, field.KeyType != ""; {
	case isMap && inOneof:
		return "a map cannot be part of a oneof"
	case isMap && field.Label != "":
		return "a map takes no label"
	case inOneof && field.Label != "":
		return "a member of a oneof takes no label"
	case syntax == Proto3 && field.Label == Required:
		return "proto3 has no required fields"
	case syntax == Editions && (field.Label == Required || field.Label == Optional):
		return "editions have features.field_presence in place of the label " + field.Label
	case syntax != Proto3 && syntax != Editions && field.Label == "" && !isMap && !inOneof:
		return `proto2 needs a label (optional, required or repeated); for proto3, begin with syntax = "proto3";`
	}
	return ""
}

func (p *parser) ranges(highest int32) Ranges {
	statement := Ranges{Offset: p.at}
	isReserved := p.word("") == "reserved"
	for more := true; more; more = p.accept(',') {
		p.countLine()
		p.countValues(1)
		switch word := p.peekWord(); {
		case isReserved && p.atQuote():
			statement.Ranges = append(statement.Ranges, Range{IsName: true, Name: p.quoted("a name")})
		case isReserved && p.file.Syntax == Editions && word != "-" && !IsNumber(word):
			statement.Ranges = append(statement.Ranges, Range{IsName: true, Name: p.name()})
		default:
			statement.Ranges = append(statement.Ranges, p.numberRange(highest))
		}
	}
	if !isReserved {
		start, growth, values := p.at, p.growth, p.values
		statement.Options = p.compactOptions()
		p.grow((p.at - start + p.growth - growth) * len(statement.Ranges))
		p.countValues((p.values - values) * (len(statement.Ranges) - 1))
	}
	p.expect(';')
	statement.End = p.end
	return statement
}

func (p *parser) numberRange(highest int32) Range {
	first := p.integer("a number")
	switch {
	case !p.acceptWord("to"):
		return Range{First: first, Last: first}
	case p.acceptWord("max"):
		return Range{First: first, Last: highest, IsSpan: true}
	default:
		return Range{First: first, Last: min(p.integer("a number"), highest), IsSpan: true}
	}
}

func (p *parser) enum(start int) *Enum {
	enum := &Enum{Name: p.name(), Offset: start}
	p.block(func() {
		switch {
		case p.optionStatement(&enum.Options):
		case p.peekWord() == "reserved":
			enum.Reserved = append(enum.Reserved, p.ranges(MaxEnumNumber))
		default:
			value := &EnumValue{Offset: p.at}
			value.Name = p.name()
			value.Number = p.numbering(&value.Numbering, "a number")
			value.Options = p.compactOptions()
			p.expect(';')
			value.End = p.end
			enum.Values = append(enum.Values, value)
		}
	})
	enum.End = p.end
	return enum
}

func (p *parser) service() *Service {
	service := &Service{Name: p.name()}
	p.block(func() {
		if !p.optionStatement(&service.Options) {
			service.Methods = append(service.Methods, p.method())
		}
	})
	return service
}

func (p *parser) method() *Method {
	method := &Method{Offset: p.at}
	if !p.acceptWord("rpc") {
		p.expected("rpc or option")
	}
	method.Name, method.Input = p.name(), p.payload()
	if !p.acceptWord("returns") {
		p.expected("returns")
	}
	method.Output = p.payload()
	if p.peek() != '{' {
		p.expect(';')
		return method
	}
	p.block(func() {
		if !p.optionStatement(&method.Options) {
			p.expected("option")
		}
	})
	return method
}

func (p *parser) payload() Payload {
	p.expect('(')
	payload := Payload{Stream: p.acceptWord("stream"), Type: p.dotted("a type")}
	p.expect(')')
	return payload
}
