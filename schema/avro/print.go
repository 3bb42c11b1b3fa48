package avro

import (
	"slices"
	"strconv"
	"sync"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// layout says where a named type is written in full.
type layout uint8

const (
	// atFirstUse is Confluent's: only the root of an import stays a name.
	atFirstUse layout = iota
	// resolved writes the roots of imports at their first use as well.
	resolved
	// asWritten leaves each definition where its author put it.
	asWritten
)

type style struct {
	layout layout
	// sorted orders aliases, properties and the keys in values.
	sorted bool
	// normalized adds the rest of Confluent's normalization.
	normalized bool
	// portable leaves out what only Avro for Java puts up with, and bare all defaults.
	portable, bare bool
}

var (
	plainJSON  = jsontree.Printer{Number: appendNumber}
	sortedJSON = jsontree.Printer{Number: appendNumber, SortKeys: true}
)

// printer keeps its own stack, since named types can chain to any depth.
type printer struct {
	style
	out     []byte
	open    []openType
	written []bool
	// unsorted is set once something was written that sorting might change.
	unsorted bool
	// onName, if set, hears of each type that is written by its name alone.
	onName   func(*node)
	defaults defaultJudge
	claimed  map[fieldAlias]bool
}

type fieldAlias struct {
	record *node
	alias  string
}

type openType struct {
	*node
	// space is the namespace in force inside the type.
	space string
	next  int
}

var printers = sync.Pool{New: func() any { return new(printer) }}

// print also reports whether the text is known to be in sorted order.
func (s *Schema) print(how style) (text string, sorted bool) {
	p := printers.Get().(*printer)
	defer printers.Put(p)
	*p = printer{style: how, out: p.out[:0], open: p.open, written: append(p.written[:0], make([]bool, s.namedTypes)...)}
	p.defaults.decodable = true
	return p.whole(s.root, ""), !p.unsorted
}

// whole prints a type as it is written inside a namespace.
func (p *printer) whole(t use, space string) string {
	p.out = p.out[:0]
	for p.begin(t, space); len(p.open) > 0; {
		p.advance()
	}
	return string(p.out)
}

func (p *printer) raw(text string)    { p.out = append(p.out, text...) }
func (p *printer) quoted(text string) { p.out = jsontree.AppendString(p.out, text) }

// member writes a key, which comes with its punctuation, and a string.
func (p *printer) member(key, text string) {
	p.raw(key)
	p.quoted(text)
}

// begin writes a type up to its first inner type, or whole if it has none.
func (p *printer) begin(t use, space string) {
	switch {
	case t.kind == kindUnion:
		p.raw("[")
	case t.kind.isPrimitive() && len(t.props) == 0:
		p.quoted(t.kind.String())
		return
	case t.kind.isNamed() && !p.definesHere(t):
		p.quoted(t.name.within(space))
		if p.onName != nil {
			p.onName(t.node)
		}
		return
	case t.kind.isNamed():
		p.beginDefinition(t.node, space)
		space = t.name.space
	default:
		p.member(`{"type":`, t.kind.String())
		if !t.kind.isPrimitive() {
			p.member(",", contentKey(t.kind))
			p.raw(":")
		}
	}
	p.open = append(p.open, openType{node: t.node, space: space})
}

func (p *printer) definesHere(t use) bool {
	switch {
	case p.written[t.ordinal]:
		return false
	case p.layout == asWritten:
		return !t.imported && !t.referenced && (t.at == t.source || t.displaced)
	default:
		return p.layout == resolved || !t.referenced
	}
}

func (p *printer) beginDefinition(t *node, space string) {
	p.written[t.ordinal] = true
	if t.isError && !p.normalized {
		p.raw(`{"type":"error"`)
	} else {
		p.member(`{"type":`, t.kind.String())
	}
	p.member(`,"name":`, t.name.short)
	if t.name.space != space {
		p.member(`,"namespace":`, t.name.space)
	}
	if t.doc != nil && (t.doc.Text != "" || !p.normalized) {
		p.member(`,"doc":`, t.doc.Text)
	}
	switch t.kind {
	case kindRecord:
		p.raw(`,"fields":[`)
	case kindEnum:
		p.list(`,"symbols":`, t.symbols)
		if t.defaultSymbol != nil {
			p.member(`,"default":`, t.defaultSymbol.Text)
		}
	default:
		p.raw(`,"size":`)
		p.out = strconv.AppendInt(p.out, int64(t.size), 10)
	}
}

// advance goes on with the innermost open type.
func (p *printer) advance() {
	top := &p.open[len(p.open)-1]
	t, i := top.node, top.next
	if t.kind == kindRecord && i > 0 {
		p.endField(t, &t.fields[i-1])
	}
	if i == t.childCount() {
		*top = openType{}
		p.open = p.open[:len(p.open)-1]
		p.end(t)
		return
	}
	top.next++
	if i > 0 {
		p.raw(",")
	}
	if t.kind == kindRecord {
		p.member(`{"name":`, t.fields[i].name)
		p.raw(`,"type":`)
	}
	p.begin(t.child(i), top.space)
}

func (p *printer) end(t *node) {
	if t.kind == kindUnion || t.kind == kindRecord {
		p.raw("]")
	}
	if t.kind == kindUnion {
		return
	}
	p.properties(t.props, t.logical)
	if t.kind.isNamed() && len(t.aliases) > 0 {
		p.typeAliases(t)
	}
	p.raw("}")
}

func (p *printer) typeAliases(t *node) {
	aliases, space := t.aliases, t.name.space
	p.unsorted = p.unsorted || len(aliases) > 1
	if p.sorted {
		aliases = slices.SortedFunc(slices.Values(aliases), func(a, b name) int {
			return schema.CompareUTF16(a.absolute(space), b.absolute(space))
		})
	}
	written := make([]string, len(aliases))
	for i, alias := range aliases {
		written[i] = alias.within(space)
		// Java leaves out the dot, which moves the alias into the type's namespace.
		if alias.space == "" {
			written[i] = alias.absolute(space)
		}
	}
	p.list(`,"aliases":`, written)
}

func (p *printer) endField(record *node, f *field) {
	if f.doc != nil {
		p.member(`,"doc":`, f.doc.Text)
	}
	if f.defaultValue != nil && !p.bare && (!p.portable || p.defaults.hasDefault(f)) {
		p.raw(`,"default":`)
		if p.normalized {
			p.value(respelled(f.defaultValue, f.typ.node))
		} else {
			p.value(f.defaultValue)
		}
	}
	if f.order != "" {
		p.member(`,"order":`, f.order)
	}
	if aliases := p.fieldAliases(record, f); len(aliases) > 0 {
		p.unsorted = p.unsorted || len(aliases) > 1
		if p.sorted {
			aliases = slices.SortedFunc(slices.Values(aliases), schema.CompareUTF16)
		}
		p.list(`,"aliases":`, aliases)
	}
	p.properties(f.props, logicalType{})
	p.raw("}")
}

// fieldAliases leaves out of a portable text the aliases that another field has a claim to.
func (p *printer) fieldAliases(record *node, f *field) []string {
	if !p.portable || len(f.aliases) == 0 {
		return f.aliases
	}
	if p.claimed == nil {
		p.claimed = map[fieldAlias]bool{}
	}
	return slices.DeleteFunc(slices.Clone(f.aliases), func(alias string) bool {
		key := fieldAlias{record, alias}
		taken := p.claimed[key] || record.position(alias) >= 0
		p.claimed[key] = true
		return taken
	})
}

func (p *printer) list(key string, items []string) {
	p.raw(key)
	p.raw("[")
	for i, item := range items {
		if i > 0 {
			p.raw(",")
		}
		p.quoted(item)
	}
	p.raw("]")
}

func (p *printer) properties(props properties, logical logicalType) {
	if p.sorted {
		props = jsontree.SortedMembers(props)
	}
	if p.normalized && logical.name != "" {
		props = logicalFirst(props, logical)
	}
	for i, prop := range props {
		if p.portable && logical.name == "" && prop.Key == "logicalType" && isStandardLogical(prop.Value.Text) {
			continue
		}
		p.unsorted = p.unsorted || i > 0 && schema.CompareUTF16(props[i-1].Key, prop.Key) > 0
		p.member(",", prop.Key)
		p.raw(":")
		p.value(prop.Value)
	}
}

func (p *printer) value(value *jsontree.Node) {
	p.unsorted = p.unsorted || len(value.Items) > 0 || len(value.Members) > 0
	if p.sorted {
		p.out = sortedJSON.Append(p.out, value)
	} else {
		p.out = plainJSON.Append(p.out, value)
	}
}

// nesting returns the depth of a valid JSON text.
func nesting(text string) (deepest int) {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
			deepest = max(deepest, depth)
		case c == '}' || c == ']':
			depth--
		}
	}
	return deepest
}
