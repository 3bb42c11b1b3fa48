package avroserde

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/serde"
)

const (
	maxDepth = 1000
	// Nulls and records take no bytes, so the values in a message need a bound
	// of their own. An item without bytes counts as a byte's worth.
	spareValues   = 1 << 19
	valuesPerByte = 64
)

var (
	errTruncated = errors.New("truncated")
	errTooMany   = errors.New("it claims far more values than it has bytes")
	errTooDeep   = fmt.Errorf("nested more than %d levels", maxDepth)
)

// fieldError says in which field a fault lies.
type fieldError struct {
	path  string
	cause error
}

func (e *fieldError) Error() string { return fmt.Sprintf("field %s: %v", e.path, e.cause) }
func (e *fieldError) Unwrap() error { return e.cause }

func inField(name string, err error) error {
	const longestPath = 200
	inner, ok := errors.AsType[*fieldError](err)
	if !ok {
		return &fieldError{name, err}
	}
	if len(inner.path) < longestPath {
		inner.path = join(name, inner.path)
	}
	return inner
}

// printer turns binary into JSON in one pass, with no values in between.
type printer struct {
	in, out []byte
	// values is how many more may follow.
	values  int
	mostOut int
}

func appendJSON(dst []byte, root *node, payload []byte) ([]byte, error) {
	return appendJSONUpTo(math.MaxInt, dst, root, payload)
}

func appendJSONUpTo(mostBytes int, dst []byte, root *node, payload []byte) ([]byte, error) {
	p := printer{in: payload, out: dst, values: spareValues + valuesPerByte*len(payload), mostOut: mostBytes}
	if err := p.value(root, 0); err != nil {
		return dst, err
	}
	return p.out, leftOver(p.in)
}

func (p *printer) long() (int64, error) {
	value, size := binary.Varint(p.in)
	if size == 0 {
		return 0, errTruncated
	} else if size < 0 {
		return 0, errors.New("a number has more than 64 bits")
	}
	p.in = p.in[size:]
	return value, nil
}

func (p *printer) take(size int64) ([]byte, error) {
	if size < 0 || size > int64(len(p.in)) {
		return nil, fmt.Errorf("%w: a value of %d bytes, with %d left", errTruncated, size, len(p.in))
	}
	taken := p.in[:size]
	p.in = p.in[size:]
	return taken, nil
}

func (p *printer) sized() ([]byte, error) {
	size, err := p.long()
	if err != nil {
		return nil, err
	}
	return p.take(size)
}

func (p *printer) choice(count int, what string) (int, error) {
	i, err := p.long()
	if err == nil && (i < 0 || i >= int64(count)) {
		err = fmt.Errorf("%s %d of %d does not exist", what, i, count)
	}
	return int(i), err
}

func (p *printer) value(n *node, depth int) error {
	if p.values--; p.values < 0 {
		return errTooMany
	}
	if depth > maxDepth {
		return errTooDeep
	}
	if len(p.out) > p.mostOut {
		return serde.ErrTooLarge
	}
	switch n.kind {
	case kindNull:
		p.out = append(p.out, "null"...)
		return nil
	case kindInt, kindLong:
		value, err := p.long()
		if n.kind == kindInt && value != int64(int32(value)) {
			return fmt.Errorf("%d is too large for an int", value)
		}
		p.out = strconv.AppendInt(p.out, value, 10)
		return err
	case kindString:
		return p.text()
	case kindBytes:
		data, err := p.sized()
		p.out = appendByteString(p.out, data)
		return err
	case kindEnum:
		i, err := p.choice(len(n.symbols), "symbol")
		if err == nil {
			p.out, err = jsontext.AppendQuote(p.out, n.symbols[i])
		}
		return err
	case kindUnion:
		return p.union(n, depth)
	case kindRecord:
		return p.record(n, depth)
	case kindArray, kindMap:
		return p.blocks(n, depth)
	default:
		return p.fixedSize(n)
	}
}

func (p *printer) fixedSize(n *node) error {
	sizes := [...]int{kindBoolean: 1, kindFloat: 4, kindDouble: 8, kindFixed: n.size}
	data, err := p.take(int64(sizes[n.kind]))
	switch {
	case err != nil:
		return err
	case n.kind == kindFloat:
		p.out = appendFloat(p.out, float64(math.Float32frombits(binary.LittleEndian.Uint32(data))), 32)
	case n.kind == kindDouble:
		p.out = appendFloat(p.out, math.Float64frombits(binary.LittleEndian.Uint64(data)), 64)
	case n.kind == kindFixed:
		p.out = appendByteString(p.out, data)
	case data[0] > 1:
		return fmt.Errorf("%d is not a boolean", data[0])
	default:
		p.out = strconv.AppendBool(p.out, data[0] == 1)
	}
	return nil
}

func (p *printer) text() error {
	data, err := p.sized()
	if err != nil {
		return err
	}
	if p.out, err = jsontext.AppendQuote(p.out, data); err != nil {
		return errors.New("a string is not UTF-8")
	}
	return nil
}

func (p *printer) union(n *node, depth int) error {
	i, err := p.choice(len(n.branches), "union branch")
	if err != nil {
		return err
	}
	branch := n.branches[i]
	if branch.kind == kindNull {
		return p.value(branch, depth)
	}
	p.out = append(append(p.out, '{'), branch.key...)
	err = p.value(branch, depth+1)
	p.out = append(p.out, '}')
	return err
}

func (p *printer) record(n *node, depth int) error {
	p.out = append(p.out, '{')
	for i := range n.fields {
		f := &n.fields[i]
		if i > 0 {
			p.out = append(p.out, ',')
		}
		p.out = append(p.out, f.fieldKey...)
		if err := p.value(f.node, depth+1); err != nil {
			return inField(f.fieldName, err)
		}
	}
	p.out = append(p.out, '}')
	return nil
}

func (p *printer) blocks(n *node, depth int) error {
	brackets := "[]"
	if n.kind == kindMap {
		brackets = "{}"
	}
	p.out = append(p.out, brackets[0])
	for isFirst := true; ; {
		count, err := p.blockCount()
		if err != nil || count == 0 {
			p.out = append(p.out, brackets[1])
			return err
		}
		for range count {
			if !isFirst {
				p.out = append(p.out, ',')
			}
			if isFirst = false; n.kind == kindMap {
				if err := p.text(); err != nil {
					return err
				}
				p.out = append(p.out, ':')
			}
			left := len(p.in)
			if err := p.value(n.element, depth+1); err != nil {
				return err
			}
			if len(p.in) == left && n.kind == kindArray {
				p.values -= valuesPerByte
			}
		}
	}
}

func (p *printer) blockCount() (int64, error) {
	count, err := p.long()
	if count < 0 {
		// A negative count is followed by the block's size in bytes.
		count = -count
		_, err = p.long()
	}
	if count < 0 || count > int64(p.values) {
		return 0, fmt.Errorf("it claims %d items, with %d bytes left", uint64(count), len(p.in))
	}
	return count, err
}

func appendFloat(dst []byte, value float64, bits int) []byte {
	switch {
	case math.IsNaN(value):
		return append(dst, `"NaN"`...)
	case math.IsInf(value, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(value, -1):
		return append(dst, `"-Infinity"`...)
	default:
		return jsontext.AppendFloat(dst, value, bits)
	}
}

func appendByteString(dst, data []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for _, b := range data {
		if b < ' ' || b >= unicode.MaxASCII || b == '"' || b == '\\' {
			dst = append(dst, '\\', 'u', '0', '0', hex[b>>4], hex[b&0xf])
		} else {
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}

func jsonKey(name string) string {
	// A name comes from JSON, so it is UTF-8.
	quoted, _ := jsontext.AppendQuote(nil, name)
	return string(quoted) + ":"
}
