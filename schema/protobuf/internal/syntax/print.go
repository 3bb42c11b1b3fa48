package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const indent = "  "

type printer struct {
	strings.Builder
	depth     int
	isEdition bool
}

// Print writes a file as Confluent's registry does, byte for byte, except where
// that would lose or change meaning. sizeHint is the expected length.
func Print(file *File, sizeHint int) string {
	p := printer{isEdition: file.Syntax == Editions}
	p.Grow(sizeHint)
	p.header(file)
	p.optionSection(file.Options)
	p.types(file.Declarations)
	p.extends(file.Extends)
	p.section(len(file.Services) > 0)
	for _, service := range file.Services {
		p.service(service)
	}
	if p.Cap() > p.Len()+p.Len()/4 {
		return strings.Clone(p.String())
	}
	return p.String()
}

// String returns the value in Protobuf's text format.
func (v Value) String() string {
	var p printer
	p.value(v)
	return p.String()
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
}

// line starts a line.
func (p *printer) line(texts ...string) {
	for range p.depth {
		p.WriteString(indent)
	}
	p.write(texts...)
}

func (p *printer) number(n int32) {
	var digits [11]byte
	p.Write(strconv.AppendInt(digits[:0], int64(n), 10))
}

// section ends the line that opens a block, or else leaves a blank line, which
// is indented as far as the block's braces.
func (p *printer) section(hasContent bool) {
	if !hasContent {
		return
	}
	if strings.HasSuffix(p.String(), "\n") {
		for range p.depth - 1 {
			p.WriteString(indent)
		}
	}
	p.WriteByte('\n')
}

// block prints braces around body; they touch if it prints nothing.
func (p *printer) block(body func()) {
	p.WriteString(" {")
	start := p.Len()
	p.depth++
	body()
	p.depth--
	if p.Len() > start {
		p.line()
	}
	p.WriteByte('}')
}

func (p *printer) header(file *File) {
	if p.isEdition {
		p.write("edition = \"2023\";\n")
	} else if file.Syntax != "" {
		p.write(`syntax = "`, file.Syntax, "\";\n")
	}
	if file.Package != "" {
		p.write("package ", file.Package, ";\n")
	}
	p.section(len(file.Imports) > 0)
	for _, modifier := range [...]string{"", Public, Weak} {
		for _, statement := range file.Imports {
			if statement.Modifier == modifier {
				p.write("import ")
				p.prefix(modifier)
				p.quoted(statement.Path, `\"`)
				p.write(";\n")
			}
		}
	}
}

// prefix writes a word and a space, unless the word is empty.
func (p *printer) prefix(word string) {
	if word != "" {
		p.write(word, " ")
	}
}

func (p *printer) types(declared Declarations) {
	p.section(len(declared.Messages)+len(declared.Enums) > 0)
	for _, message := range declared.Messages {
		p.line("message ", message.Name)
		p.messageBody(message)
	}
	for _, enum := range declared.Enums {
		p.enum(enum)
	}
}

func (p *printer) messageBody(message *Message) {
	p.block(func() {
		p.section(len(message.Reserved) > 0)
		p.ranges("reserved ", message.Reserved, MaxFieldNumber)
		p.optionSection(message.Options)
		p.fieldSection(message.Fields, isPlain)
		p.section(len(message.Oneofs) > 0)
		for _, oneof := range message.Oneofs {
			p.oneof(oneof)
		}
		p.fieldSection(message.Fields, isGroup)
		p.section(len(message.Extensions) > 0)
		p.ranges("extensions ", message.Extensions, MaxFieldNumber)
		p.extends(message.Extends)
		p.types(message.Declarations)
	})
	p.WriteByte('\n')
}

func (p *printer) oneof(oneof *Oneof) {
	p.line("oneof ", oneof.Name)
	p.block(func() {
		p.optionSection(oneof.Options)
		p.fieldSection(oneof.Fields, isPlain)
		p.fieldSection(oneof.Fields, isGroup)
	})
	p.WriteByte('\n')
}

func (p *printer) extends(extends []*Extend) {
	p.section(len(extends) > 0)
	for _, extend := range extends {
		p.line("extend ", extend.Type)
		p.block(func() {
			p.fieldSection(extend.Fields, isPlain)
			p.fieldSection(extend.Fields, isGroup)
		})
		p.WriteByte('\n')
	}
}

func isPlain(field *Field) bool { return field.Group == nil }
func isGroup(field *Field) bool { return field.Group != nil }

func (p *printer) fieldSection(fields []*Field, belongs func(*Field) bool) {
	p.section(slices.ContainsFunc(fields, belongs))
	for _, field := range fields {
		if belongs(field) {
			p.field(field)
		}
	}
}

func (p *printer) field(field *Field) {
	p.line()
	p.prefix(field.Label)
	switch {
	case field.Group != nil:
		p.write("group")
	case field.KeyType != "":
		p.write("map<", field.KeyType, ", ", field.Type, ">")
	default:
		p.write(field.Type)
	}
	p.write(" ", field.Name, " = ")
	p.number(field.Number)
	p.compactOptions(field.Options)
	if field.Group != nil {
		p.messageBody(field.Group)
	} else {
		p.write(";\n")
	}
}

func (p *printer) ranges(keyword string, statements []Ranges, highest int32) {
	for _, statement := range statements {
		p.line(keyword)
		for i, r := range statement.Ranges {
			if i > 0 {
				p.write(", ")
			}
			p.oneRange(r, highest)
		}
		p.compactOptions(statement.Options)
		p.write(";\n")
	}
}

func (p *printer) oneRange(r Range, highest int32) {
	switch {
	case r.IsName && p.isEdition && IsName(r.Name) && r.Name[0] > '9':
		p.write(r.Name)
	case r.IsName:
		p.quoted(r.Name, `\"`)
	case r.IsSpan && r.Last >= highest:
		p.number(r.First)
		p.write(" to max")
	case r.IsSpan:
		p.number(r.First)
		p.write(" to ")
		p.number(r.Last)
	default:
		p.number(r.First)
	}
}

func (p *printer) enum(enum *Enum) {
	p.line("enum ", enum.Name)
	p.block(func() {
		p.section(len(enum.Reserved)+len(enum.Options)+len(enum.Values) > 0)
		p.ranges("reserved ", enum.Reserved, MaxEnumNumber)
		p.optionStatements(enum.Options)
		for _, value := range enum.Values {
			p.line(value.Name, " = ")
			p.number(value.Number)
			p.compactOptions(value.Options)
			p.write(";\n")
		}
	})
	p.WriteByte('\n')
}

func (p *printer) service(service *Service) {
	p.line("service ", service.Name)
	p.block(func() {
		p.optionSection(service.Options)
		p.section(len(service.Methods) > 0)
		for _, method := range service.Methods {
			p.line("rpc ", method.Name)
			p.payload(method.Input)
			p.write(" returns")
			p.payload(method.Output)
			if len(method.Options) > 0 {
				p.block(func() { p.optionSection(method.Options) })
			}
			p.write(";\n")
		}
	})
	p.WriteByte('\n')
}

func (p *printer) payload(payload Payload) {
	p.write(" (")
	if payload.Stream {
		p.write("stream ")
	}
	p.write(payload.Type, ")")
}

func (p *printer) optionSection(options []Option) {
	p.section(len(options) > 0)
	p.optionStatements(options)
}

func (p *printer) optionStatements(options []Option) {
	for _, option := range options {
		p.line("option ")
		p.option(option)
		p.write(";\n")
	}
}

func (p *printer) compactOptions(options []Option) {
	if len(options) > 0 {
		p.write(" ")
		p.bracketed(len(options), func(i int) { p.option(options[i]) })
	}
}

// bracketed keeps a single item on the line.
func (p *printer) bracketed(count int, item func(int)) {
	if count != 1 {
		p.lines("[", "]", count, item)
		return
	}
	p.write("[")
	item(0)
	p.write("]")
}

// lines prints items one to a line, with commas between them.
func (p *printer) lines(opening, closing string, count int, item func(int)) {
	p.write(opening, "\n")
	p.depth++
	for i := range count {
		p.line()
		item(i)
		if i < count-1 {
			p.WriteByte(',')
		}
		p.WriteByte('\n')
	}
	p.depth--
	p.line(closing)
}

func (p *printer) option(option Option) {
	for i, part := range option.Name {
		if i > 0 {
			p.write(".")
		}
		if part.IsExtension {
			p.write("(", part.Name, ")")
		} else {
			p.write(part.Name)
		}
	}
	p.write(" = ")
	if items := option.Value.Items; option.Value.Kind == List {
		p.bracketed(len(items), func(i int) { p.value(items[i]) })
	} else {
		p.value(option.Value)
	}
}

func (p *printer) value(value Value) {
	switch value.Kind {
	case Word:
		p.write(value.Text)
	case String:
		p.quoted(value.Text, escapedBytes)
	case List:
		p.lines("[", "]", len(value.Items), func(i int) { p.value(value.Items[i]) })
	case Aggregate:
		p.lines("{", "}", len(value.Items), func(i int) {
			p.write(value.Items[i].Key, ": ")
			p.value(value.Items[i])
		})
	}
}

// quoted escapes the bytes in escaped, and those that cannot stand in a text.
func (p *printer) quoted(text, escaped string) {
	p.WriteByte('"')
	for len(text) > 0 {
		character, size := utf8.DecodeRuneInString(text)
		switch {
		case character == '\n' || strings.IndexByte(escaped, text[0]) >= 0:
			p.WriteByte('\\')
			p.WriteByte(escapeLetters[strings.IndexByte(escapedBytes, text[0])])
		case character == 0 || character == utf8.RuneError && size == 1:
			p.write(fmt.Sprintf(`\%03o`, text[0]))
		default:
			p.write(text[:size])
		}
		text = text[size:]
	}
	p.WriteByte('"')
}
