package avro_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// model is a type that the property test makes up, apart from the parser's.
type model struct {
	kind, name, alias, logical string
	size, precision, scale     int
	symbols                    []string
	hasDefault                 bool
	// inner holds branches, or the type of items or values.
	inner  []*model
	fields []modelField
}

type modelField struct {
	name, alias string
	typ         *model
	hasDefault  bool
}

const defaultSymbol = "D"

func (m *model) tag() string {
	if m.name != "" {
		return m.name
	}
	return m.kind
}

func (m *model) branches() []*model {
	if m.kind == "union" {
		return m.inner
	}
	return []*model{m}
}

// text prints the type, with or without its logical types.
func (m *model) text(meanings bool) string {
	inner := times(len(m.inner), func(i int) string { return m.inner[i].text(meanings) })
	text := "{'type':'" + m.kind + "'}"
	switch m.kind {
	case "union":
		return union(inner...)
	case "array":
		return array(inner[0])
	case "map":
		return with(text, "'values':"+inner[0])
	case "fixed":
		text = with(text, fmt.Sprintf("'name':'%s','size':%d", m.name, m.size))
	case "enum":
		if text = enum(m.name, m.symbols...); m.hasDefault {
			text = with(text, "'default':'"+defaultSymbol+"'")
		}
	case "record":
		text = record(m.name, times(len(m.fields), func(i int) string { return m.fields[i].text(meanings) })...)
	}
	if m.alias != "" {
		text = with(text, "'aliases':['"+m.alias+"']")
	}
	if meanings && m.logical != "" {
		text = with(text, "'logicalType':'"+m.logical+"'")
	}
	if meanings && m.logical == "decimal" {
		text = with(text, fmt.Sprintf("'precision':%d,'scale':%d", m.precision, m.scale))
	}
	return text
}

func (f modelField) text(meanings bool) string {
	text := field(f.name, f.typ.text(meanings))
	if f.alias != "" {
		text = with(text, "'aliases':['"+f.alias+"']")
	}
	if f.hasDefault {
		text = with(text, "'default':"+f.typ.someDefault())
	}
	return text
}

func (m *model) someDefault() string {
	switch m.kind {
	case "union":
		return m.inner[0].someDefault()
	case "record":
		return "{" + strings.Join(times(len(m.fields), func(i int) string {
			return "'" + m.fields[i].name + "':" + m.fields[i].typ.someDefault()
		}), ",") + "}"
	case "enum":
		return "'" + m.symbols[0] + "'"
	case "fixed":
		return "'" + strings.Repeat(`\u0000`, m.size) + "'"
	case "string":
		return "'" + someUUID + "'"
	default:
		return map[string]string{
			"null": "null", "boolean": "true", "int": "7", "long": "7", "float": "7", "double": "7",
			"bytes": `'\u0007'`, "array": "[]", "map": "{}",
		}[m.kind]
	}
}

const someUUID = "12345678-1234-4234-8234-123456789012"

func (m *model) clone() *model {
	c := *m
	c.symbols, c.inner, c.fields = slices.Clone(m.symbols), slices.Clone(m.inner), slices.Clone(m.fields)
	for i := range c.inner {
		c.inner[i] = c.inner[i].clone()
	}
	for i := range c.fields {
		c.fields[i].typ = c.fields[i].typ.clone()
	}
	return &c
}

// all lists the type and those inside it.
func (m *model) all() []*model {
	found := []*model{m}
	for _, inner := range m.inner {
		found = append(found, inner.all()...)
	}
	for _, f := range m.fields {
		found = append(found, f.typ.all()...)
	}
	return found
}

func (m *model) wellFormed() bool {
	return !slices.ContainsFunc(m.all(), func(t *model) bool {
		tags := map[string]bool{"union": t.kind == "union"}
		for _, inner := range t.inner {
			if tags[inner.tag()] {
				return true
			}
			tags[inner.tag()] = true
		}
		return false
	})
}

type generator struct {
	*rand.Rand
	names int
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) scalar() *model {
	kind, logical, _ := strings.Cut(oneOf(g,
		"null", "boolean", "int", "int", "long", "long", "float", "double", "string", "string", "bytes", "bytes", "bytes decimal", "bytes decimal",
		"string uuid", "int date", "int time-millis", "long time-micros", "long timestamp-millis", "long timestamp-micros"), " ")
	return &model{kind: kind, logical: logical, precision: 3 + g.IntN(3), scale: g.IntN(2)}
}

func (g *generator) typ(depth int) *model {
	switch choice := g.IntN(12); {
	case choice == 0:
		return &model{kind: "enum", name: g.name("E"), symbols: []string{defaultSymbol, "A", "B"}, hasDefault: g.IntN(3) == 0}
	case choice == 1:
		return &model{kind: "fixed", name: g.name("F"), size: 3, logical: oneOf(g, "", "decimal"), precision: 4, scale: 1}
	case choice < 6 || depth == 0:
		return g.scalar()
	case choice < 8:
		return &model{kind: oneOf(g, "array", "map"), inner: []*model{g.typ(depth - 1)}}
	case choice < 10:
		return &model{kind: "union", inner: []*model{oneOf(g, &model{kind: "null"}, g.typ(depth-1)), g.typ(depth - 1)}}
	default:
		return g.record(depth - 1)
	}
}

func (g *generator) record(depth int) *model {
	m := &model{kind: "record", name: g.name("R")}
	for range 1 + g.IntN(3) {
		m.fields = append(m.fields, g.field(depth))
	}
	return m
}

func (g *generator) field(depth int) modelField {
	return modelField{name: g.name("f"), typ: g.typ(depth), hasDefault: g.IntN(2) == 0}
}

func (g *generator) mutate(m *model) {
	switch choice := g.IntN(8); {
	case choice == 0:
		*m = *g.typ(1)
	case choice == 1 && m.kind != "union":
		m.inner, m.fields, m.kind, m.name, m.alias, m.logical = []*model{g.scalar(), m.clone()}, nil, "union", "", "", ""
	case choice == 2 && m.name != "":
		m.name, m.alias = g.name("N"), oneOf(g, "", m.name)
	case m.kind == "record":
		g.mutateFields(m)
	case m.kind == "union" && choice < 5:
		*m = *oneOf(g, m.inner...)
	case m.kind == "union":
		m.inner = slices.Insert(m.inner, g.IntN(len(m.inner)+1), g.typ(1))
	case m.kind == "enum":
		m.symbols, m.hasDefault = oneOf(g, []string{defaultSymbol, "B"}, []string{"B", "C", "A", defaultSymbol}), g.IntN(3) == 0
	case m.logical == "decimal" && choice < 6:
		m.precision, m.scale = 3+g.IntN(3), g.IntN(2)
	case m.kind == "fixed":
		m.size, m.logical = 3+g.IntN(2), oneOf(g, "", "decimal")
	default:
		*m = *g.scalar()
	}
}

func (g *generator) mutateFields(m *model) {
	if len(m.fields) == 0 || g.IntN(3) == 0 {
		m.fields = append(m.fields, g.field(1))
		return
	}
	switch i := g.IntN(len(m.fields)); g.IntN(4) {
	case 0:
		m.fields = slices.Delete(m.fields, i, i+1)
	case 1:
		slices.Reverse(m.fields)
	default:
		m.fields[i].name, m.fields[i].alias = g.name("f"), oneOf(g, "", m.fields[i].name)
	}
}

// pair returns a schema and a changed one.
func (g *generator) pair() (old, changed *model) {
	for {
		old = g.record(2)
		changed = old.clone()
		for range 1 + g.IntN(2) {
			g.mutate(oneOf(g, changed.all()...))
		}
		if old.wellFormed() && changed.wellFormed() {
			return old, changed
		}
	}
}

// message returns a value in Avro's JSON encoding.
func (g *generator) message(m *model) any {
	switch m.kind {
	case "null":
		return nil
	case "boolean":
		return g.IntN(2) == 0
	case "enum":
		return oneOf(g, m.symbols...)
	case "array":
		return []any{g.message(m.inner[0]), g.message(m.inner[0])}
	case "map":
		return map[string]any{"key": g.message(m.inner[0])}
	case "union":
		if branch := oneOf(g, m.inner...); branch.kind != "null" {
			return map[string]any{branch.tag(): g.message(branch)}
		}
		return nil
	case "record":
		fields := map[string]any{}
		for _, f := range m.fields {
			fields[f.name] = g.message(f.typ)
		}
		return fields
	case "string":
		if m.logical == "uuid" {
			return someUUID
		}
		return "some text"
	case "bytes", "fixed":
		size := max(m.size, 3)
		if m.logical != "decimal" {
			return "\u007f" + strings.Repeat("\u00fe", size-1)
		}
		largest := map[int]string{3: "\x00\x03\u00e7", 4: "\x00\x27\x0f", 5: "\x01\u0086\u009f"}[m.precision]
		return strings.Repeat("\x00", size-3) + largest
	default:
		if m.logical == "" {
			return float64(g.IntN(2000) - 1000)
		}
		return float64(1 + g.IntN(1000))
	}
}
