package compat_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// model is a file with three messages and two enums.
type model struct {
	header   string
	messages [3][]modelField
	enums    [2][]modelValue
}

type modelField struct {
	name, label, kind, key, oneof string
	number                        int
	hasDefault                    bool
}

type modelValue struct {
	name   string
	number int
}

type generator struct {
	*rand.Rand
	names int
}

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) kind() string {
	return pick(g, pick(g, scalars...), pick(g, scalars...), pick(g, "int32", "int64", "bool", "string", "bytes"), pick(g, "M0", "M1", "M2", "E0", "E1"))
}

func (g *generator) label() string {
	return pick(g, "optional", "optional", "optional", "repeated", "required")
}

func (g *generator) field(number int) modelField {
	return modelField{
		name: g.name("f"), label: g.label(), kind: g.kind(), number: number, hasDefault: g.IntN(6) == 0,
		key: pick(g, "", "", "", "", "", "", "", pick(g, "string", "int32", "int64")), oneof: pick(g, "", "", "", "", "o", "o", "p"),
	}
}

func (g *generator) model() model {
	m := model{header: pick(g, proto2, proto3, edition)}
	for i := range m.messages {
		for n := range 1 + g.IntN(4) {
			m.messages[i] = append(m.messages[i], g.field(n+1))
		}
	}
	for i := range m.enums {
		// A retyped closed enum that has only zero is refused, though zero reads
		// alike in some other types. So each has a second value.
		for n := range 2 + g.IntN(2) {
			m.enums[i] = append(m.enums[i], modelValue{g.name("V"), n})
		}
	}
	return m
}

func (g *generator) mutate(m model) model {
	i, e := g.IntN(len(m.messages)), g.IntN(len(m.enums))
	fields, values := slices.Clone(m.messages[i]), slices.Clone(m.enums[e])
	at, last := g.IntN(len(fields)), len(values)-1
	field, other, unused := &fields[at], &fields[g.IntN(len(fields))], 10+g.names
	g.names++
	switch g.IntN(17) {
	case 0, 1, 2:
		field.kind = g.kind()
	case 3:
		field.label = g.label()
	case 4:
		field.number, other.number = other.number, field.number
	case 5:
		field.number = unused
	case 6:
		field.name = g.name("f")
	case 7:
		field.oneof = pick(g, "", "o", "p")
	case 8:
		field.key = pick(g, "", "string", "int32", "int64")
	case 9:
		field.hasDefault = !field.hasDefault
	case 10, 11:
		fields = append(fields, g.field(unused))
	case 12:
		if len(fields) > 1 {
			fields = slices.Delete(fields, at, at+1)
		}
	case 13:
		values = append(values, modelValue{g.name("V"), unused})
	case 14:
		values = values[:max(last, 2)]
	case 15:
		values[0].name, values[last].name = values[last].name, values[0].name
	case 16:
		m.header = pick(g, proto2, proto3, edition)
	}
	m.messages[i], m.enums[e] = fields, values
	return m
}

func (m model) String() string {
	text := m.header
	for i, fields := range m.messages {
		blocks := map[string]string{}
		for _, f := range fields {
			if f.key != "" {
				f.oneof = ""
			}
			blocks[f.oneof] += "  " + f.statement(m.header, fmt.Sprint("M", i)) + "\n"
		}
		text += fmt.Sprintf("message M%d {\n%s", i, blocks[""])
		for _, oneof := range []string{"o", "p"} {
			if blocks[oneof] != "" {
				text += fmt.Sprintf("  oneof %s {\n%s  }\n", oneof, blocks[oneof])
			}
		}
		text += "}\n"
	}
	for i, values := range m.enums {
		text += fmt.Sprintf("enum E%d {\n", i)
		for _, v := range values {
			text += fmt.Sprintf("  %s = %d;\n", v.name, v.number)
		}
		text += "}\n"
	}
	return text
}

func (f modelField) statement(header, holder string) string {
	if f.key != "" {
		return fmt.Sprintf("map<%s, %s> %s = %d;", f.key, f.kind, f.name, f.number)
	}
	label, options := f.label+" ", ""
	// A cycle of required fields would leave no message to write.
	isRequired := f.label == "required" && (f.kind[0] != 'M' || f.kind > holder)
	switch {
	case f.oneof != "":
		label = ""
	case f.label == "repeated":
	case header == proto2 && !isRequired:
		label = "optional "
	case header == edition && isRequired:
		label, options = "", " [features.field_presence = LEGACY_REQUIRED]"
	case header == edition, header == proto3 && f.label == "required":
		label = ""
	}
	if f.hasDefault && header != proto3 && label != "repeated " && options == "" && slices.Contains(integers, f.kind) {
		options = " [default = 1]"
	}
	return strings.TrimSpace(fmt.Sprintf("%s%s %s = %d%s;", label, f.kind, f.name, f.number, options))
}

func (g *generator) message(descriptor protoreflect.MessageDescriptor, depth int) *dynamicpb.Message {
	message := dynamicpb.NewMessage(descriptor)
	value := func(field protoreflect.FieldDescriptor) protoreflect.Value {
		if field.Message() != nil {
			return protoreflect.ValueOfMessage(g.message(field.Message(), depth+1))
		}
		return pick(g, edgeValues(field)...)
	}
	for i := range descriptor.Fields().Len() {
		switch field := descriptor.Fields().Get(i); {
		case depth > 5: // A message may require itself.
		case field.Cardinality() != protoreflect.Required && (depth > 1 || g.IntN(3) == 0):
		case field.IsMap():
			message.Mutable(field).Map().Set(value(field.MapKey()).MapKey(), value(field.MapValue()))
		case field.IsList():
			for range 1 + g.IntN(2) {
				message.Mutable(field).List().Append(value(field))
			}
		default:
			message.Set(field, value(field))
		}
	}
	return message
}
