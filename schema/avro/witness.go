package avro

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	codec "github.com/twmb/avro"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// maxWitnessBytes bounds the messages and excerpts of one comparison.
const maxWitnessBytes = 16 << 20

// witnessFinder builds the witnesses of one comparison and has a decoder confirm them.
type witnessFinder struct {
	reader *Schema
	// othersFail is set if some fault may stop the decoder before it misreads.
	othersFail bool

	mutex    sync.Mutex
	messages messageWriter
	spent    int
	// writer is the whole writer's schema, and valid the last message that it read.
	writer   func() (*codec.Schema, error)
	valid    schema.RawJSON
	readings map[excerpt]reading
}

// reading is what the decoder made of an excerpt.
type reading struct {
	value any
	// err is the decoder's, and unfit is set if it did not take the schemas.
	err   error
	unfit bool
}

func (r reading) failed() bool { return r.err != nil && !r.unfit }

func compile(text string) (*codec.Schema, error) { return codec.Parse(text, codec.WithLaxNames(nil)) }

func (w *witnessFinder) find(f *fault) *schema.Witness {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	// Only Avro for Java minds a namespace, so the decoder has nothing to show.
	if f.Rule == schema.AvroNamespaceNeedsAlias || w.spent > maxWitnessBytes {
		return nil
	}
	switch f.Rule {
	case schema.AvroMissingDefault, schema.AvroUnusableDefault, schema.AvroAliasMatchesTwoFields, schema.AvroAliasTakesField:
		return w.ofField(f)
	case schema.AvroMissingEnumSymbols:
		return w.ofSymbol(f)
	}
	if stopsDecoder(f.Rule) {
		return w.ofType(f)
	}
	return w.ofMeaning(f)
}

// routeTo lists the places from the root, or none if no message may be as deep.
func routeTo(at *place) (route []*place) {
	for ; at != nil; at = at.parent {
		if route = append(route, at); len(route) > maxMessageDepth {
			return nil
		}
	}
	slices.Reverse(route)
	return route
}

func (w *witnessFinder) ofType(f *fault) *schema.Witness {
	at, route := f.at, routeTo(f.at)
	depth, candidates := depthOf(route), f.unread
	if candidates == nil {
		candidates = []int{0}
	}
	for _, branch := range candidates {
		written := branchesOf(at.writer)[branch].node
		cut := excerpt{
			reader: cutterAt(at, depth, f.Rule == schema.AvroFixedSizeMismatch).outline(at.reader.node, logicalType{}),
			writer: cutter{depth: depth}.outline(written, logicalType{}),
		}
		if !w.read(cut, route).refused() {
			return nil
		}
		outcome := "fails: cannot read " + describe(written) + " as " + describe(at.reader.node)
		if f.Rule == schema.AvroFixedSizeMismatch {
			outcome = fmt.Sprintf("fails: cannot read %d bytes as a fixed of %d", written.size, at.reader.size)
		}
		end := func() { w.messages.least(written) }
		if at.writer.kind == kindUnion {
			end = func() { w.messages.holding(at.writer.node, branch, func() { w.messages.least(written) }) }
		}
		if found := w.witness(route, end, outcome); found != nil || w.spent > maxWitnessBytes {
			return found
		}
	}
	return nil
}

// refused reports whether the decoder found no way from the writer's type to the reader's.
func (r reading) refused() bool {
	_, refused := errors.AsType[*codec.CompatibilityError](r.err)
	return refused
}

func (w *witnessFinder) ofSymbol(f *fault) *schema.Witness {
	reader, writer, route := f.at.reader.node, f.at.writer.node, routeTo(f.at)
	index := slices.IndexFunc(writer.symbols, func(symbol string) bool { return reader.position(symbol) < 0 })
	cut := excerpt{
		reader: cutterAt(f.at, depthOf(route), true).named(reader, `"symbols":`+quoteAll(reader.symbols)),
		writer: cutter{depth: depthOf(route)}.named(writer, `"symbols":`+quoteAll(writer.symbols[index:index+1])),
	}
	if !w.read(cut, route).refused() {
		return nil
	}
	outcome := fmt.Sprintf("fails: enum %s has no symbol %s", clip(reader.name.short), clip(writer.symbols[index]))
	return w.witness(route, func() { w.messages.symbol(writer, index) }, outcome)
}

func (w *witnessFinder) ofField(f *fault) *schema.Witness {
	at, record := f.at, f.at.parent.writer.node
	route, name := routeTo(at.parent), at.fieldName()
	got := w.read(fieldsExcerpt(f, depthOf(route)), route)
	fields, _ := got.value.(map[string]any)
	end := func() { w.messages.least(record) }
	switch {
	case f.Rule == schema.AvroUnusableDefault:
		if fields["f0"] == int32(0) && w.defaultFails(at.readerField()) {
			return w.witness(route, end, "fails: no usable default for "+name)
		}
	case f.Rule == schema.AvroMissingDefault && got.refused():
		return w.witness(route, end, "fails: no value for "+name)
	case f.Rule == schema.AvroAliasMatchesTwoFields && got.refused():
		return w.witness(route, end, "fails: two values for "+name)
	case f.Rule == schema.AvroAliasTakesField && got.unfit && strings.Contains(got.err.Error(), "collides"):
		// This decoder turns the reader down; others leave one field without the value.
		written := at.writerField()
		outcome := "fails: two fields claim the value of " + clip(written.name)
		return w.witness(route, func() {
			w.messages.holding(record, at.writerIndex, func() { w.messages.unlike(written.typ.node, at.readerField().defaultValue) })
		}, outcome)
	}
	return nil
}

// defaultFails reports whether the decoder can make no value of a field's
// default, though it takes the field's type.
func (w *witnessFinder) defaultFails(f *field) bool {
	budget := 10_000
	if !unfoldsWithin(f.typ.node, f.defaultValue, &budget) {
		return false
	}
	typ, _ := (&Schema{root: f.typ, namedTypes: w.reader.namedTypes}).print(style{layout: resolved, portable: true})
	const head = `{"type":"record","name":"n.holder_","fields":[`
	cut := excerpt{writer: head + "]}", reader: head + `{"name":"f","type":` + typ + `,"default":` + string(plainJSON.Append(nil, f.defaultValue)) + "}]}"}
	got := w.decode(cut)
	if got.err != nil {
		_, err := compile(typ)
		return err == nil
	}
	fields, _ := got.value.(map[string]any)
	return slices.ContainsFunc(branchesOf(f.typ), func(t use) bool { return misfit(t.node, fields["f"]) != "" })
}

// unfoldsWithin guards the decoder from defaults that multiply through other defaults.
func unfoldsWithin(t *node, value *jsontree.Node, budget *int) bool {
	*budget--
	for i := 0; i < t.childCount() && *budget > 0 && value != nil; i++ {
		switch inner := t.child(i).node; t.kind {
		case kindUnion:
			unfoldsWithin(inner, value, budget)
		case kindRecord:
			if given := value.Get(t.fields[i].name); given != nil {
				unfoldsWithin(inner, given, budget)
			} else if value.Kind == jsontree.Object {
				unfoldsWithin(inner, t.fields[i].defaultValue, budget)
			}
		default:
			for _, item := range value.Items {
				unfoldsWithin(inner, item, budget)
			}
			for _, member := range value.Members {
				unfoldsWithin(inner, member.Value, budget)
			}
		}
	}
	return *budget > 0
}

// ofMeaning applies the reader's logical type to the written bytes, as Avro for Java does.
func (w *witnessFinder) ofMeaning(f *fault) *schema.Witness {
	reader, writer, route := f.at.reader.node, f.at.writer.node, routeTo(f.at)
	if max(reader.logical.scale, writer.logical.scale) > mostShownDigits {
		return nil
	}
	value, plain := tellingScalar(f.Rule, reader, writer), cutter{depth: depthOf(route)}
	var alone messageWriter
	alone.scalar(writer, value)
	own := plain.outline(writer, writer.logical)
	meant := w.decode(excerpt{own, own, string(alone.binary)})
	got := w.read(excerpt{
		reader: cutterAt(f.at, plain.depth, true).outline(reader, reader.logical),
		writer: plain.outline(writer, logicalType{}),
		binary: string(alone.binary),
	}, route)
	if meant.err != nil || got.unfit || got.refused() {
		return nil
	}
	written, read := show(writer, meant.value), show(reader, got.value)
	var outcome string
	switch why := misfit(reader, got.value); {
	case got.failed():
		outcome = "fails: " + written + " is no " + reader.logical.String()
	case why == "no UUID":
		outcome = "fails: " + written + " is no UUID"
	case why != "" && written == read:
		outcome = w.misreads(written + " is " + why)
	case why != "":
		outcome = w.misreads(written + " as " + read + ", which is " + why)
	case written != read && f.Rule != schema.AvroLogicalTypeNarrows:
		outcome = w.misreads(written + " as " + read)
	default:
		return nil
	}
	return w.witness(route, func() { w.messages.scalar(writer, value) }, outcome)
}

func (w *witnessFinder) misreads(how string) string {
	if w.othersFail {
		how += ", unless another fault stops it first"
	}
	return "misreads: " + how
}

// read decodes the excerpt of a route's end, and returns the value there.
func (w *witnessFinder) read(end excerpt, route []*place) reading {
	if route == nil {
		return reading{err: errors.New("too deep"), unfit: true}
	}
	got := w.decode(end.along(route))
	if got.err == nil {
		got.value = valueAlong(route, got.value)
	}
	return got
}

func (w *witnessFinder) decode(cut excerpt) reading {
	w.spent += len(cut.reader) + len(cut.writer)
	got, known := w.readings[cut]
	if !known {
		if w.readings == nil {
			w.readings = map[excerpt]reading{}
		}
		got = cut.decode()
		w.readings[cut] = got
	}
	return got
}

func (e excerpt) decode() (got reading) {
	reader, readerErr := compile(e.reader)
	writer, writerErr := compile(e.writer)
	if err := errors.Join(readerErr, writerErr); err != nil {
		return reading{err: err, unfit: true}
	}
	resolving, err := codec.Resolve(writer, reader)
	if err == nil {
		_, err = resolving.Decode([]byte(e.binary), &got.value)
	}
	got.err = err
	return got
}

// witness writes the whole message, and returns it if the writer's schema reads it.
func (w *witnessFinder) witness(route []*place, end func(), outcome string) *schema.Witness {
	m, ok := w.messages.write(route, end)
	if w.spent += len(m.json); !ok {
		return nil
	}
	if string(w.valid) != string(m.json) {
		if !w.writerReads(m.binary) {
			return nil
		}
		w.valid = schema.RawJSON(m.json)
	}
	return &schema.Witness{Value: w.valid, Bytes: append([]byte{}, m.binary...), Outcome: outcome}
}

func (w *witnessFinder) writerReads(binary []byte) bool {
	if w.writer == nil {
		w.writer = sync.OnceValues(func() (*codec.Schema, error) {
			text, _ := w.messages.schema.print(style{layout: resolved, portable: true, bare: true})
			return compile(text)
		})
	}
	writer, err := w.writer()
	if err != nil {
		return false
	}
	rest, err := writer.Decode(binary, new(any))
	return err == nil && len(rest) == 0
}
