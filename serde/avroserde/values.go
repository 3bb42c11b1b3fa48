package avroserde

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// valueReader gives values as rules see them. It borrows the printer's bounds.
type valueReader struct{ printer }

func readerOf(payload []byte) valueReader {
	return valueReader{printer{in: payload, values: spareValues + valuesPerByte*len(payload)}}
}

func (r *valueReader) enter(depth int) error {
	if r.values--; r.values < 0 {
		return errTooMany
	}
	if depth > maxDepth {
		return errTooDeep
	}
	return nil
}

// read passes over a value, and builds it only if it is to be kept.
func (r *valueReader) read(n *node, keep bool, depth int) (any, error) {
	if err := r.enter(depth); err != nil {
		return nil, err
	}
	switch n.kind {
	case kindUnion:
		i, err := r.choice(len(n.branches), "union branch")
		if err != nil {
			return nil, err
		}
		return r.read(n.branches[i], keep, depth+1)
	case kindRecord:
		return r.fields(n, walk.Selection{All: keep}, depth)
	case kindArray, kindMap:
		return r.collection(n, keep, depth)
	default:
		return r.leaf(n, keep, false)
	}
}

func (r *valueReader) fields(n *node, wanted walk.Selection, depth int) (map[string]any, error) {
	var record map[string]any
	if !wanted.IsEmpty() {
		record = map[string]any{}
	}
	for i := range n.fields {
		f := &n.fields[i]
		keep := wanted.Has(f.fieldName)
		value, err := r.read(f.node, keep, depth+1)
		if err != nil {
			return nil, inField(f.fieldName, err)
		}
		if keep {
			record[f.fieldName] = value
		}
	}
	return record, nil
}

func (r *valueReader) collection(n *node, keep bool, depth int) (any, error) {
	var items []any
	var entries map[string]any
	if keep && n.kind == kindMap {
		entries = map[string]any{}
	}
	err := r.each(n, nil, func(key []byte) error {
		value, err := r.read(n.element, keep, depth+1)
		if entries != nil {
			entries[string(key)] = value
		} else if keep {
			items = append(items, value)
		}
		return err
	})
	if !keep || n.kind == kindMap {
		return entries, err
	}
	return items, err
}

// each calls item at the start of each value of an array or a map, and block, if
// there is one, after each count.
func (r *valueReader) each(n *node, block func(count int64), item func(key []byte) error) error {
	for {
		count, err := r.blockCount()
		if err != nil {
			return err
		}
		if block != nil {
			block(count)
		}
		if count == 0 {
			return nil
		}
		for range count {
			var key []byte
			left := len(r.in)
			if n.kind == kindMap {
				if key, err = r.sized(); err != nil {
					return err
				}
			}
			if err := item(key); err != nil {
				return err
			}
			if len(r.in) == left {
				r.values -= valuesPerByte
			}
		}
	}
}

// isRich reports whether rules see a time or a number instead of what is encoded.
func (n *node) isRich() bool {
	return n.logicalType == "decimal" || strings.Contains(n.logicalType, "timestamp-")
}

func (r *valueReader) leaf(n *node, keep, isRaw bool) (value any, err error) {
	start := r.in
	var number int64
	var data []byte
	switch n.kind {
	case kindInt, kindLong:
		if number, err = r.long(); n.kind == kindInt && number != int64(int32(number)) {
			err = errors.New("a number is too large for an int")
		}
	case kindEnum:
		var i int
		i, err = r.choice(len(n.symbols), "symbol")
		number = int64(i)
	case kindString, kindBytes:
		data, err = r.sized()
	default:
		sizes := [...]int{kindBoolean: 1, kindFloat: 4, kindDouble: 8, kindFixed: n.size}
		data, err = r.take(int64(sizes[n.kind]))
	}
	switch {
	case err != nil:
		return nil, err
	case n.kind == kindString && !utf8.Valid(data):
		return nil, errors.New("a string is not UTF-8")
	case n.kind == kindBoolean && data[0] > 1:
		return nil, fmt.Errorf("%d is not a boolean", data[0])
	case !keep:
		return nil, nil
	case !isRaw && n.isRich():
		return n.decodeRich(start)
	}
	return plainValue(n, number, data), nil
}

func (n *node) decodeRich(data []byte) (any, error) {
	codec, err := n.logical()
	if err != nil {
		return nil, err
	}
	var value any
	_, err = codec.Decode(data, &value)
	return value, err
}

func plainValue(n *node, number int64, data []byte) any {
	switch n.kind {
	case kindInt, kindLong:
		return number
	case kindEnum:
		return n.symbols[number]
	case kindString:
		return string(data)
	case kindBytes, kindFixed:
		return bytes.Clone(data)
	case kindBoolean:
		return data[0] == 1
	case kindFloat:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	case kindDouble:
		return math.Float64frombits(binary.LittleEndian.Uint64(data))
	default:
		return nil
	}
}

// appendLeaf encodes a rule's result, if the type can hold it.
func appendLeaf(dst []byte, n *node, result any) (out []byte, fits bool) {
	switch value := result.(type) {
	case nil:
		return dst, n.kind == kindNull
	case bool:
		if value {
			return append(dst, 1), n.kind == kindBoolean
		}
		return append(dst, 0), n.kind == kindBoolean
	case uint64:
		out, fits = appendLeaf(dst, n, int64(value))
		return out, fits && value <= math.MaxInt64
	case int64:
		if n.kind == kindFloat || n.kind == kindDouble {
			return appendLeaf(dst, n, float64(value))
		}
		return appendLong(dst, value), n.kind == kindLong || n.kind == kindInt && value == int64(int32(value))
	case float64:
		if n.kind == kindFloat {
			return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(value))), true
		}
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(value)), n.kind == kindDouble
	case string:
		if i, isSymbol := n.index[value]; isSymbol && n.kind == kindEnum {
			return appendLong(dst, i), true
		}
		return append(appendLong(dst, len(value)), value...), n.kind == kindString && utf8.ValidString(value)
	case []byte:
		if n.kind == kindFixed {
			return append(dst, value...), len(value) == n.size
		}
		return append(appendLong(dst, len(value)), value...), n.kind == kindBytes
	}
	if !n.isRich() {
		return dst, false
	}
	codec, err := n.logical()
	if err == nil {
		out, err = codec.AppendEncode(dst, result)
	}
	return out, err == nil
}
