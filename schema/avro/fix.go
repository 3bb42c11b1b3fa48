package avro

import (
	"slices"
	"strings"
	"sync"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// mender works out the edits of one comparison.
type mender struct {
	layout         textLayout
	candidate, old *Schema

	mutex sync.Mutex
	// oldTypes prints types of the old schema, and defines each name once.
	oldTypes  *printer
	definedAt map[string]int
	// movedOne is set once an old type was put later than it stood.
	movedOne bool
	// begun holds the empty lists that an edit has given an item.
	begun map[*jsontree.Node]bool
	// restored counts, for an old record, the fields that were put back.
	restored map[*node]int
	aliased  map[*node]map[string]bool
}

func (m *mender) mend(f *fault) []schema.Edit {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.begun == nil {
		m.begun, m.restored, m.aliased = map[*jsontree.Node]bool{}, map[*node]int{}, map[*node]map[string]bool{}
	}
	at := f.at
	absent := f.Rule == schema.AvroMissingDefault || f.Rule == schema.AvroUnusableDefault
	switch {
	case absent && at.imported:
		return nil
	case absent && at.candidateReads:
		return m.mendNewField(at)
	case absent:
		return m.restoreField(at)
	case !at.candidateReads:
		// Whatever else an old reader lacks, only taking it away again would help.
		return nil
	case f.unread != nil:
		return m.keepBranches(at, f.unread)
	case f.Rule == schema.AvroNamespaceNeedsAlias && at.move == intoField:
		return m.aliasType(at.parent.reader.node, at.parent.writer.node)
	case f.Rule == schema.AvroNamespaceNeedsAlias, f.Rule == schema.AvroNameMismatch:
		return m.aliasType(at.reader.node, at.writer.node)
	case f.Rule == schema.AvroMissingEnumSymbols:
		return m.mendSymbols(at.reader.node, at.writer.node)
	case f.Rule == schema.AvroBytesToString && at.move == intoBranch:
		return m.keepBranches(at.parent, []int{at.writerIndex})
	case f.Rule == schema.AvroTypeMismatch, f.Rule == schema.AvroBytesToString:
		return m.keepBranches(at, []int{0})
	default:
		return nil
	}
}

// space follows a comma or a colon in the candidate.
func (m *mender) space() string { return m.layout.space(m.candidate.root.at) }

func (m *mender) insert(list *jsontree.Node, index int, item string) schema.Edit {
	if len(list.Items) > 0 {
		return m.layout.insert(list, index, item, m.space())
	}
	if m.begun[list] {
		item = "," + m.space() + item
	}
	m.begun[list] = true
	return insertion(list.Start+1, item)
}

func (m *mender) addAlias(object *jsontree.Node, alias string) []schema.Edit {
	if list := object.Get("aliases"); list != nil {
		return []schema.Edit{m.insert(list, len(list.Items), jsontree.Quote(alias))}
	}
	if m.begun[object] {
		return nil // The next round finds the list.
	}
	m.begun[object] = true
	return []schema.Edit{m.layout.set(object, "aliases", "["+jsontree.Quote(alias)+"]")}
}

func (m *mender) aliasType(reader, writer *node) []schema.Edit {
	if reader.imported {
		return nil
	}
	return m.addAlias(reader.source, writer.name.absolute(reader.name.space))
}

func (m *mender) mendNewField(at *place) []schema.Edit {
	f := at.readerField()
	if former := formerField(at); former != nil && f.defaultValue == nil &&
		describe(former.typ.node) == describe(f.typ.node) && !m.isAlias(at.parent.reader.node, former.name) {
		return m.addAlias(f.source, former.name)
	}
	value, nullable := emptyValue(f.typ.node)
	var edits []schema.Edit
	if nullable {
		edits = m.nullFirst(f.typ)
	}
	return append(edits, m.layout.set(f.source, "default", value))
}

func (m *mender) isAlias(record *node, name string) bool {
	if m.aliased[record] == nil {
		m.aliased[record] = map[string]bool{}
		for i := range record.fields {
			for _, alias := range record.fields[i].aliases {
				m.aliased[record][alias] = true
			}
		}
	}
	return m.aliased[record][name]
}

// emptyValue returns a default for a type. Where any value would pass for data,
// such as a date, it is null, and the type must first be made to start with null.
func emptyValue(t *node) (value string, nullable bool) {
	switch {
	case t.kind == kindEnum && t.defaultSymbol != nil:
		return jsontree.Quote(t.defaultSymbol.Text), false
	case t.kind == kindUnion && len(t.inner) > 0 && t.inner[0].kind == kindNull:
		return "null", false
	case t.kind > kindMap || t.logical.name != "":
		return "null", true
	default:
		return [...]string{"null", "false", "0", "0", "0.0", "0.0", `""`, `""`, "[]", "{}"}[t.kind], false
	}
}

// nullFirst makes null a type's first branch, where Avro before 1.12 looks for the default's.
func (m *mender) nullFirst(t use) []schema.Edit {
	if t.kind != kindUnion {
		return []schema.Edit{insertion(t.at.Start, `["null",`+m.space()), insertion(t.at.End, "]")}
	}
	edits := []schema.Edit{m.insert(t.at, 0, `"null"`)}
	if i := slices.IndexFunc(t.inner, func(b use) bool { return b.kind == kindNull }); i > 0 {
		moved := schema.Edit{Start: t.inner[i-1].at.End, End: t.inner[i].at.End}
		if between := string(m.layout[moved.Start:t.inner[i].at.Start]); strings.Contains(between, "/") {
			// A comment stands between them, so the two change places instead.
			return []schema.Edit{replacement(t.inner[0].at, `"null"`), replacement(t.inner[i].at, string(m.layout[t.inner[0].at.Start:t.inner[0].at.End]))}
		}
		edits = append(edits, moved)
	}
	return edits
}

// restoreField keeps a field that old readers need, with a default, so that the
// next version can drop it.
func (m *mender) restoreField(at *place) []schema.Edit {
	f, record := at.readerField(), at.parent.writer
	list, like := record.source.Get("fields"), record.source
	if len(list.Items) > 0 {
		like = list.Items[0]
	}
	index := max(at.readerIndex-m.restored[at.parent.reader.node], 0)
	m.restored[at.parent.reader.node]++
	typ, tooEarly := m.oldType(f.typ, record.name.space, list, index)
	if tooEarly {
		index = len(list.Items)
	}
	var members []string
	for _, member := range f.source.Members {
		if member.Key == "type" {
			members = append(members, m.layout.member(like, "type", typ))
		} else if member.Key != "default" {
			members = append(members, m.layout.member(like, member.Key, string(plainJSON.Append(nil, member.Value))))
		}
	}
	// Old readers could not take a null that they did not have.
	if value, nullable := emptyValue(f.typ.node); !nullable {
		members = append(members, m.layout.member(like, "default", value))
	}
	return []schema.Edit{m.insert(list, index, m.layout.object(like, members))}
}

// oldType prints a type of the old schema for an index of a list in the
// candidate, and says if that would be before the definition of a name in it.
func (m *mender) oldType(t use, space string, list *jsontree.Node, index int) (text string, tooEarly bool) {
	if m.oldTypes == nil {
		m.oldTypes, m.definedAt = &printer{style: style{layout: resolved}, written: make([]bool, m.old.namedTypes)}, map[string]int{}
		m.candidate.walk(func(t *node) {
			if t.kind.isNamed() && t.imported {
				m.definedAt[t.name.full] = -1
			} else if t.kind.isNamed() {
				m.definedAt[t.name.full] = t.source.Start
			}
		}, nil)
		m.old.walk(func(t *node) {
			if t.kind.isNamed() {
				_, m.oldTypes.written[t.ordinal] = m.definedAt[t.name.full]
			}
		}, nil)
	}
	offset := list.Start
	if index = min(index, len(list.Items)); index > 0 {
		offset = list.Items[index-1].End
	}
	m.oldTypes.onName = func(used *node) {
		start, inCandidate := m.definedAt[used.name.full]
		tooEarly = tooEarly || start >= offset || !inCandidate && m.movedOne
	}
	text = m.oldTypes.whole(t, space)
	m.movedOne = m.movedOne || tooEarly
	return spaced(text, m.space()), tooEarly
}

// spaced puts space after the commas and colons of compact JSON.
func spaced(text, space string) string {
	var out strings.Builder
	inString, escaped := false, false
	for _, c := range []byte(text) {
		out.WriteByte(c)
		if c == '"' && !escaped {
			inString = !inString
		} else if !inString && (c == ',' || c == ':') {
			out.WriteString(space)
		}
		escaped = c == '\\' && !escaped
	}
	return out.String()
}

// keepBranches widens the reader's type by written ones, or by an alias where
// a branch was renamed.
func (m *mender) keepBranches(at *place, unread []int) (edits []schema.Edit) {
	if at.imported {
		return nil
	}
	readers, writers := branchesOf(at.reader), branchesOf(at.writer)
	written, _ := newBranchPicker(writers)
	hasDefault := at.move == intoField && at.readerField().defaultValue != nil
	var before, after string
	kept := 0
	for _, w := range unread {
		if w < len(readers) && readers[w].kind == writers[w].kind && readers[w].kind.isNamed() &&
			written.pick(readers[w].node) < 0 && sharesMember(readers[w].node, writers[w].node) {
			edits = append(edits, m.aliasType(readers[w].node, writers[w].node)...)
			continue
		}
		index := w - kept
		typ, tooEarly := m.oldType(writers[w], at.namespace(), at.reader.at, index)
		// The default belongs to the first branch.
		if kept++; tooEarly || at.writer.kind != kindUnion || index == 0 && hasDefault {
			index = len(readers)
		}
		switch {
		case at.reader.kind == kindUnion:
			edits = append(edits, m.insert(at.reader.at, index, typ))
		case index == 0:
			before += typ + "," + m.space()
		default:
			after += "," + m.space() + typ
		}
	}
	if before+after != "" {
		edits = append(edits, insertion(at.reader.at.Start, "["+before), insertion(at.reader.at.End, after+"]"))
	}
	return edits
}

// sharesMember reports whether two named types have a field, a symbol or their size in common.
func sharesMember(a, b *node) bool {
	return a.kind == kindFixed && a.size == b.size ||
		slices.ContainsFunc(a.fields, func(f field) bool { return b.position(f.name) >= 0 }) ||
		slices.ContainsFunc(a.symbols, func(symbol string) bool { return b.position(symbol) >= 0 })
}

// mendSymbols keeps the symbols that are gone. Where the enum has a symbol for
// "anything else", or removing them is the whole change, it adds a default.
func (m *mender) mendSymbols(reader, writer *node) (edits []schema.Edit) {
	if reader.imported {
		return nil
	}
	for _, symbol := range reader.symbols {
		if slices.Contains([]string{"UNKNOWN", "UNSPECIFIED", "OTHER"}, strings.ToUpper(symbol)) {
			return []schema.Edit{m.layout.set(reader.source, "default", jsontree.Quote(symbol))}
		}
	}
	list := reader.source.Get("symbols")
	var gone []int
	removedBytes := 0
	for i, symbol := range writer.symbols {
		if reader.position(symbol) < 0 {
			gone, removedBytes = append(gone, i), removedBytes+len(`"",`)+len(symbol)
		}
	}
	if len(reader.symbols)+len(gone) == len(writer.symbols) && len(m.candidate.canonical)+removedBytes == len(m.old.canonical) {
		return []schema.Edit{m.insert(list, len(list.Items), `"UNKNOWN"`), m.layout.set(reader.source, "default", `"UNKNOWN"`)}
	}
	for kept, i := range gone {
		edits = append(edits, m.insert(list, i-kept, jsontree.Quote(writer.symbols[i])))
	}
	return edits
}
