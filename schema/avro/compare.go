package avro

import (
	"slices"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/sides"
)

// Compare reports where the reader of the two schemas fails on, or misreads,
// a message of the writer. Use [schema.Check] rather than calling it.
func (s *Schema) Compare(question schema.Comparison) []schema.Difference {
	old, ok := question.Old.Schema.(*Schema)
	if !ok {
		return []schema.Difference{{
			Rule: schema.Undecided, Path: "/", Offset: schema.NoOffset,
			Message: "Only schemas from this package's Parse can be compared.",
		}}
	}
	// A decoder resolves nothing when both schemas are the same.
	if s.Identity() == old.Identity() {
		return nil
	}
	reader, writer := s, old
	if question.Direction == schema.OldReadsNew {
		reader, writer = old, s
	}
	found := check(reader, writer, question, nil)
	// Types without values are so rare that an accepted change never looks for them.
	if len(found) > 0 {
		if valueless := writer.valuelessTypes(); len(valueless) > 0 {
			return check(reader, writer, question, valueless)
		}
	}
	return found
}

// checker follows a decoder through the pairs of types that it would resolve.
// Records wait in a queue, so the stack stays shallow and each fault is found
// by a short route.
type checker struct {
	report
	valueless map[*node]bool
	visited   map[typePair]bool
	// alike holds the pairs that are known to be lined up.
	alike    map[typePair]bool
	records  []*place
	defaults defaultJudge
	steps    int
}

type typePair struct{ reader, writer *node }

func check(reader, writer *Schema, question schema.Comparison, valueless map[*node]bool) []schema.Difference {
	c := checker{
		report: report{Of: sides.Of{Comparison: question}}, valueless: valueless,
		visited: map[typePair]bool{}, defaults: defaultJudge{decodable: true},
	}
	c.compare(rootPlace(reader.root, writer.root, question.Direction))
	for i := 0; i < len(c.records) && !c.exhausted(); i++ {
		c.compareFields(c.records[i])
	}
	if c.exhausted() {
		c.undecided()
	}
	c.explain(reader, writer)
	return c.differences()
}

func (c *checker) exhausted() bool { return c.steps > maxSteps || c.defaults.steps > maxSteps }

func (c *checker) compare(at *place) {
	reader, writer := at.reader, at.writer
	c.steps++
	switch {
	case c.valueless[writer.node] || c.exhausted():
	case reader.kind == kindUnion || writer.kind == kindUnion:
		c.compareBranches(at)
	case reader.kind != writer.kind && !promotes(writer.kind, reader.kind):
		c.typeMismatch(at)
	case reader.kind.isNamed():
		c.compareNamed(at)
	case reader.kind.isPrimitive():
		c.compareMeaning(at)
	default:
		c.compare(at.content())
	}
}

func promotes(from, to kind) bool {
	return kindInt <= from && from < to && to <= kindDouble ||
		from == kindString && to == kindBytes || from == kindBytes && to == kindString
}

// compareMeaning compares two scalars whose bytes the reader can decode.
func (c *checker) compareMeaning(at *place) {
	reader, writer := at.reader, at.writer
	read, written := reader.logical, writer.logical
	switch {
	case read.name == logicalDecimal && written.name == logicalDecimal:
		c.compareDecimals(at)
	case read.name != "" && written.name != "":
		if read != written {
			c.logicalTypeChanged(at)
		}
	case writer.kind == kindBytes && reader.kind == kindString:
		c.bytesToString(at)
	case reader.restricts():
		c.logicalTypeNarrows(at)
	case read.name != "":
		c.logicalTypeAdded(at)
	case written.name != "":
		c.logicalTypeRemoved(at)
	case writer.kind == kindInt && reader.kind == kindFloat,
		writer.kind == kindLong && reader.kind != kindLong:
		c.promotionRounds(at)
	}
}

func (c *checker) compareDecimals(at *place) {
	if read, written := at.reader.logical, at.writer.logical; read.scale != written.scale {
		c.scaleChanged(at)
	} else if read.precision < written.precision {
		c.precisionDecreased(at)
	}
}

func (c *checker) compareNamed(at *place) {
	reader, writer := at.reader, at.writer
	pair := typePair{reader.node, writer.node}
	if c.visited[pair] {
		return
	}
	c.visited[pair] = true
	c.steps += memoSteps + len(reader.aliases)
	if reader.name.short != writer.name.short && !knowsByFullName(reader.node, writer.node) {
		c.nameMismatch(at)
	}
	switch {
	case reader.kind == kindRecord:
		c.records = append(c.records, at)
	case reader.kind == kindEnum:
		c.compareSymbols(at)
	case reader.size != writer.size:
		c.sizeMismatch(at)
	default:
		c.compareMeaning(at)
	}
}

func knowsByFullName(reader, writer *node) bool {
	return reader.name == writer.name || slices.Contains(reader.aliases, writer.name)
}

func (c *checker) compareSymbols(at *place) {
	c.steps += stepsToRead(at.writer.symbols...)
	var missing []string
	for _, symbol := range at.writer.symbols {
		if at.reader.position(symbol) < 0 {
			missing = append(missing, symbol)
		}
	}
	switch {
	case len(missing) == 0:
	case at.reader.defaultSymbol == nil:
		c.missingSymbols(at, missing)
	default:
		c.enumDefaultUsed(at, missing)
	}
}

func (c *checker) compareFields(at *place) {
	reader, writer := at.reader, at.writer
	// claimed maps a written field to the reader's field that has an alias for it.
	claimed := map[int]int{}
	aliasesApply := knowsByFullName(reader.node, writer.node) || reader.name.short != writer.name.short
	for i := range reader.fields {
		f := &reader.fields[i]
		c.steps += stepsToRead(f.name) + stepsToRead(f.aliases...)
		source, second := writtenFor(f, writer.node)
		switch {
		case source < 0:
			c.compareAbsent(at, i)
		case second >= 0:
			c.aliasMatchesTwoFields(at.field(i, source), &writer.fields[second])
		case writer.fields[source].name != f.name:
			renamed := at.field(i, source)
			rival, taken := claimed[source]
			if !taken {
				rival = reader.position(writer.fields[source].name)
			}
			if claimed[source] = i; rival >= 0 {
				c.aliasTakesField(renamed, &reader.fields[rival])
			} else if !aliasesApply {
				c.fieldAliasIgnored(renamed)
			}
			c.compare(renamed)
		case !plainlyAlike(f.typ, writer.fields[source].typ):
			c.compare(at.field(i, source))
		}
	}
}

// writtenFor returns the first two written fields that a reader's field
// matches by name or alias, or -1 for each that it lacks.
func writtenFor(f *field, writer *node) (first, second int) {
	first = writer.position(f.name)
	for _, alias := range f.aliases {
		if other := writer.position(alias); first < 0 {
			first = other
		} else if other >= 0 && other != first {
			return first, other
		}
	}
	return first, -1
}

// compareAbsent judges a field that only the reader has.
func (c *checker) compareAbsent(record *place, index int) {
	if f := &record.reader.fields[index]; f.defaultValue == nil {
		c.missingDefault(record, index)
	} else if !c.defaults.hasDefault(f) && !c.exhausted() {
		c.unusableDefault(record, index)
	}
}

// plainlyAlike spares most unchanged fields the cost of a place.
func plainlyAlike(a, b use) bool {
	return a.kind == b.kind && !a.kind.isNamed() && a.logical == b.logical && slices.EqualFunc(a.inner, b.inner, plainlyAlike)
}
