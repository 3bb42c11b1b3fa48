package avro

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// excerpt is both schemas and a message, cut down to the route to one fault.
// The decoder refuses a pair of schemas whole, for the first fault that it
// meets, so only an excerpt can tell that a message breaks for this one. Names,
// aliases and the reader's branches are kept: the decoder finds its own way.
type excerpt struct{ reader, writer, binary string }

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = jsontree.Quote(text)
	}
	return "[" + strings.Join(quoted, ",") + "]"
}

// cutter cuts types at one depth of a route. Names carry the depth, since a
// route can pass through a type twice.
type cutter struct {
	depth int
	// renamedFrom is an alias for the reader that sets a fault of names aside.
	renamedFrom []name
}

func cutterAt(at *place, depth int, setNamesAside bool) cutter {
	reader, writer := at.reader, at.writer
	if setNamesAside && reader.kind.isNamed() && writer.kind.isNamed() && reader.name.short != writer.name.short {
		return cutter{depth, []name{writer.name}}
	}
	return cutter{depth: depth}
}

func (c cutter) rename(n name) string { return "n." + n.full + "_" + strconv.Itoa(c.depth) }

func (c cutter) named(t *node, body string) string {
	var aliases []string
	for _, alias := range slices.Concat(t.aliases, c.renamedFrom) {
		aliases = append(aliases, c.rename(alias))
	}
	return `{"type":"` + t.kind.String() + `","name":` + jsontree.Quote(c.rename(t.name)) + `,"aliases":` + quoteAll(aliases) + "," + body + "}"
}

func (c cutter) record(t *node, fields ...string) string {
	return c.named(t, `"fields":[`+strings.Join(fields, ",")+"]")
}

// outline prints a type without the types in it, so that they cannot be at fault.
func (c cutter) outline(t *node, logical logicalType) string {
	switch t.kind {
	case kindRecord:
		return c.record(t)
	case kindEnum:
		return c.named(t, `"symbols":["A"],"default":"A"`)
	case kindFixed:
		return c.named(t, `"size":`+strconv.Itoa(t.size)+logicalKeys(logical))
	case kindArray, kindMap:
		return container(t.kind, `"null"`)
	case kindUnion:
		return c.union(t, -1, "")
	default:
		return `{"type":"` + t.kind.String() + `"` + logicalKeys(logical) + "}"
	}
}

func (c cutter) union(t *node, chosen int, text string) string {
	branches := make([]string, len(t.inner))
	for i, branch := range t.inner {
		if branches[i] = text; i != chosen {
			branches[i] = c.outline(branch.node, logicalType{})
		}
	}
	return "[" + strings.Join(branches, ",") + "]"
}

func container(k kind, inner string) string {
	return `{"type":"` + k.String() + `","` + contentKey(k) + `":` + inner + "}"
}

func logicalKeys(l logicalType) string {
	switch l.name {
	case "":
		return ""
	case logicalDecimal:
		return `,"logicalType":"decimal","precision":` + strconv.Itoa(int(l.precision)) + `,"scale":` + strconv.Itoa(int(l.scale))
	default:
		return `,"logicalType":"` + l.name + `"`
	}
}

// fieldLabels numbers field names, so that faults of one shape share an excerpt.
type fieldLabels map[string]string

func (l fieldLabels) of(name string) string {
	if l[name] == "" {
		l[name] = "f" + strconv.Itoa(len(l))
	}
	return l[name]
}

func (l fieldLabels) read(f *field, typeAndDefault string) string {
	label := l.of(f.name)
	var aliases []string
	for _, alias := range f.aliases {
		if alias != f.name {
			aliases = append(aliases, l.of(alias))
		}
	}
	return `{"name":"` + label + `","aliases":` + quoteAll(aliases) + `,"type":` + typeAndDefault + "}"
}

func (l fieldLabels) written(name, typ string) string {
	return `{"name":"` + l.of(name) + `","type":` + typ + "}"
}

// depthOf counts no move into a branch: the branches of a union are named alike.
func depthOf(route []*place) (depth int) {
	for _, step := range route {
		if step.move != intoBranch {
			depth++
		}
	}
	return depth
}

// hole stands for the type inside another. No JSON text has it.
const hole = "\x00"

// wrapping gathers the texts around a hole, from the inside out.
type wrapping struct{ before, after []string }

func (w *wrapping) add(text string) {
	before, after, _ := strings.Cut(text, hole)
	w.before, w.after = append(w.before, before), append(w.after, after)
}

func (w *wrapping) around(inner string) string {
	slices.Reverse(w.before)
	return strings.Join(w.before, "") + inner + strings.Join(w.after, "")
}

// along wraps the excerpt of a route's last place in the places before it.
func (e excerpt) along(route []*place) excerpt {
	var reader, writer wrapping
	depth := depthOf(route)
	for _, step := range slices.Backward(route[1:]) {
		outer := step.parent
		switch step.move {
		case intoField:
			depth--
			labels := fieldLabels{}
			reader.add(cutterAt(outer, depth, true).record(outer.reader.node, labels.read(step.readerField(), hole)))
			writer.add(cutter{depth: depth}.record(outer.writer.node, labels.written(step.writerField().name, hole)))
		case intoContent:
			depth--
			reader.add(container(outer.reader.kind, hole))
			writer.add(container(outer.writer.kind, hole))
			if outer.writer.kind == kindMap {
				e.binary = "\x02k" + e.binary
			}
			e.binary = "\x02" + e.binary + "\x00"
		default:
			if outer.reader.kind == kindUnion {
				reader.add(cutter{depth: depth}.union(outer.reader.node, step.readerIndex, hole))
			}
			if outer.writer.kind == kindUnion {
				writer.add("[" + hole + "]")
				e.binary = "\x00" + e.binary
			}
		}
	}
	return excerpt{reader.around(e.reader), writer.around(e.writer), e.binary}
}

// valueAlong finds the value at the end of a route in a decoded excerpt.
func valueAlong(route []*place, value any) any {
	for _, step := range route[1:] {
		if step.move == intoBranch {
			continue
		}
		switch outer := value.(type) {
		case []any:
			value = outer[0]
		case map[string]any:
			for _, value = range outer {
				break
			}
		}
	}
	return value
}

// fieldsExcerpt cuts two records down to the fields that bear on one of the
// reader's. Each holds an int: 1 if it was written, 0 by default.
func fieldsExcerpt(f *fault, depth int) excerpt {
	record, own := f.at.parent, f.at.readerField()
	claimants := []*field{own}
	if f.Rule == schema.AvroAliasTakesField {
		taken := f.at.writerField().name
		for i := range record.reader.fields {
			if rival := &record.reader.fields[i]; rival != own && (rival.name == taken || slices.Contains(rival.aliases, taken)) {
				claimants = append(claimants, rival)
				break
			}
		}
	}
	labels := fieldLabels{}
	var read, written []string
	for _, claimant := range claimants {
		typ := `"int"`
		if claimant.defaultValue != nil {
			typ += `,"default":0`
		}
		read = append(read, labels.read(claimant, typ))
	}
	for _, name := range distinct(append([]string{own.name}, own.aliases...)) {
		if record.writer.position(name) >= 0 {
			written = append(written, labels.written(name, `"int"`))
		}
	}
	return excerpt{
		reader: cutterAt(record, depth, true).record(record.reader.node, read...),
		writer: cutter{depth: depth}.record(record.writer.node, written...),
		binary: strings.Repeat("\x02", len(written)),
	}
}
