package avroserde

import (
	"bytes"
	"strings"

	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// valueReader gives values as rules see them.
type valueReader struct{ cursor }

func readerOf(payload []byte) valueReader { return valueReader{cursorOf(payload)} }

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

// isRich reports whether rules see a time or a number instead of what is encoded.
func (n *node) isRich() bool {
	return n.logicalType == "decimal" || strings.Contains(n.logicalType, "timestamp-")
}

func (r *valueReader) leaf(n *node, keep, isRaw bool) (value any, err error) {
	start := r.in
	number, data, err := r.scalar(n)
	switch {
	case err != nil:
		return nil, err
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
	case kindFloat, kindDouble:
		return floatOf(data)
	default:
		return nil
	}
}
