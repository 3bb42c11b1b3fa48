package avroserde

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

// Resolver returns a function that appends a payload as a reader's schema sees it,
// in that schema's encoding; bare bytes get their length. A deserializer refuses two
// schemas if any message could fail. This fails only for the messages that do.
func Resolver(written serde.Binding, reader schema.Source) (func(dst, payload []byte) ([]byte, error), error) {
	from, err := compileRegistered(written)
	if err != nil {
		return nil, err
	}
	to, err := compile(reader)
	if err != nil {
		return nil, err
	}
	r := resolver{records: map[[2]*node]*copyStep{}, standard: map[string]bool{}}
	for _, c := range []compiled{from, to} {
		for t := range c.parsed.Structure().Types() {
			r.standard[t.Logical] = t.Logical != ""
		}
	}
	whole, isRaw := r.resolve(from.root, to.root), from.isRaw(written)
	return func(dst, payload []byte) ([]byte, error) {
		if isRaw {
			payload = append(appendLong(nil, len(payload)), payload...)
		}
		c := copier{readerOf(payload), dst}
		if err := c.run(whole, 0); err != nil {
			return dst, err
		}
		return c.out, leftOver(c.in)
	}, nil
}

// copier reads one payload and writes another.
type copier struct {
	valueReader
	out []byte
}

// copyFrom appends what was read since start.
func (c *copier) copyFrom(start []byte) { c.out = append(c.out, start[:len(start)-len(c.in)]...) }

// copyStep moves one value to the reader's encoding.
type copyStep func(c *copier, depth int) error

func (c *copier) run(step copyStep, depth int) error {
	if err := c.enter(depth); err != nil {
		return err
	}
	return step(c, depth+1)
}

func refuseAll(from, to *node) copyStep {
	return func(*copier, int) error {
		return fmt.Errorf("%w: the reader's %s cannot take a %s", serde.ErrMismatch, to.name, from.name)
	}
}

type resolver struct {
	records map[[2]*node]*copyStep
	// standard has the logical types that the specification defines. Any other counts as absent.
	standard map[string]bool
}

var promotions = map[kind][]kind{
	kindInt: {kindLong, kindFloat, kindDouble}, kindLong: {kindFloat, kindDouble}, kindFloat: {kindDouble},
	kindString: {kindBytes}, kindBytes: {kindString},
}

func isPromotion(from, to *node) bool { return slices.Contains(promotions[from.kind], to.kind) }

func isSameType(from, to *node) bool {
	unqualified := func(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
	isNamed := func(name string) bool { return unqualified(name) == unqualified(from.name) }
	return from.kind == to.kind && from.size == to.size && (isNamed(to.name) || slices.ContainsFunc(to.aliases, isNamed))
}

// changesMeaning is for a value that would be read, but as another.
func (r resolver) changesMeaning(from, to *node) bool {
	return r.standard[from.logicalType] && r.standard[to.logicalType] && (from.logicalType != to.logicalType || from.scale != to.scale)
}

func (r resolver) resolve(from, to *node) copyStep {
	switch {
	case from.kind == kindUnion:
		return r.fromUnion(from, to)
	case to.kind == kindUnion:
		return r.intoUnion(from, to)
	case r.changesMeaning(from, to), !isSameType(from, to) && !isPromotion(from, to):
		return refuseAll(from, to)
	}
	switch from.kind {
	case kindRecord:
		return r.record(from, to)
	case kindEnum:
		return copyEnum(from, to)
	case kindArray, kindMap:
		item := r.resolve(from.element, to.element)
		return func(c *copier, depth int) error {
			return c.copyEach(from, func() error { return c.run(item, depth) })
		}
	}
	return copyScalar(from, to)
}

// copyEach leaves out the sizes of blocks in bytes, which may change.
func (c *copier) copyEach(n *node, item func() error) error {
	return c.each(n, func(count int64) { c.out = appendLong(c.out, count) }, func(key []byte) error {
		if n.kind == kindMap {
			c.out = append(appendLong(c.out, len(key)), key...)
		}
		return item()
	})
}

func (r resolver) fromUnion(from, to *node) copyStep {
	branches := make([]copyStep, len(from.branches))
	for i, branch := range from.branches {
		branches[i] = r.resolve(branch, to)
	}
	return func(c *copier, depth int) error {
		i, err := c.choice(len(branches), "union branch")
		if err != nil {
			return err
		}
		return branches[i](c, depth)
	}
}

func (r resolver) intoUnion(from, to *node) copyStep {
	isNamesake := func(from, branch *node) bool { return branch.name == from.name && isSameType(from, branch) }
	for _, fits := range []func(from, branch *node) bool{isNamesake, isSameType, isPromotion} {
		if i := slices.IndexFunc(to.branches, func(branch *node) bool { return fits(from, branch) }); i >= 0 {
			value := r.resolve(from, to.branches[i])
			return func(c *copier, depth int) error {
				c.out = appendLong(c.out, i)
				return value(c, depth)
			}
		}
	}
	return refuseAll(from, to)
}

func (r resolver) record(from, to *node) copyStep {
	pair := [2]*node{from, to}
	known := r.records[pair]
	if known == nil {
		known = new(copyStep)
		r.records[pair] = known
		*known = r.fields(from, to)
	}
	return func(c *copier, depth int) error { return (*known)(c, depth) }
}

var errNoValue = fmt.Errorf("%w: it is missing and has no default", serde.ErrMismatch)

func (r resolver) fields(from, to *node) copyStep {
	steps, sources, defaults := make([]copyStep, len(from.fields)), make([]int, len(to.fields)), make([][]byte, len(to.fields))
	for i, f := range to.fields {
		sources[i] = -1
		for _, name := range append([]string{f.fieldName}, f.fieldAliases...) {
			if at, ok := from.index[name]; ok && steps[at] == nil {
				sources[i], steps[at] = at, r.resolve(from.fields[at].node, f.node)
				break
			}
		}
		var err error
		if sources[i] < 0 && f.encodedDefault == nil {
			err = errNoValue
		} else if sources[i] < 0 {
			defaults[i], err = f.encodedDefault()
		}
		if err != nil {
			return func(*copier, int) error { return inField(f.fieldName, err) }
		}
	}
	return func(c *copier, depth int) (err error) {
		ends := append(make([]int, 0, 32), len(c.out))
		for i, step := range steps {
			if step == nil {
				_, err = c.read(from.fields[i].node, false, depth)
			} else {
				err = c.run(step, depth)
			}
			if err != nil {
				return inField(from.fields[i].fieldName, err)
			}
			ends = append(ends, len(c.out))
		}
		// The fields are laid down again in the reader's order, then moved over the first copy.
		out := c.out
		for i, source := range sources {
			if source < 0 {
				out = append(out, defaults[i]...)
			} else {
				out = append(out, out[ends[source]:ends[source+1]]...)
			}
		}
		c.out = slices.Delete(out, ends[0], len(c.out))
		return nil
	}
}

func copyEnum(from, to *node) copyStep {
	return func(c *copier, _ int) error {
		written, err := c.choice(len(from.symbols), "symbol")
		if err != nil {
			return err
		}
		i, ok := to.index[from.symbols[written]]
		if !ok {
			if i, ok = to.index[to.defaultSymbol]; !ok {
				return fmt.Errorf("%w: the reader has no symbol %s", serde.ErrMismatch, from.symbols[written])
			}
		}
		c.out = appendLong(c.out, i)
		return nil
	}
}

func copyScalar(from, to *node) copyStep {
	return func(c *copier, _ int) error {
		start := c.in
		number, data, err := c.scalar(from)
		switch {
		case err != nil:
			return err
		case from.kind == kindBytes && to.kind == kindString && !utf8.Valid(data):
			return fmt.Errorf("%w: %w", serde.ErrMismatch, errNotText)
		case from.kind == kindFloat && to.kind == kindDouble:
			c.out = binary.LittleEndian.AppendUint64(c.out, math.Float64bits(floatOf(data)))
		case from.kind != to.kind && to.kind == kindDouble:
			c.out = binary.LittleEndian.AppendUint64(c.out, math.Float64bits(float64(number)))
		case from.kind != to.kind && to.kind == kindFloat:
			c.out = binary.LittleEndian.AppendUint32(c.out, math.Float32bits(float32(number)))
		default:
			c.copyFrom(start)
		}
		return nil
	}
}
