package avroserde

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// rewriter copies a payload, with the values that a rule changes.
type rewriter struct {
	copier
	*walk.Visitor
	places map[*node][]*walk.Field
}

// spot is where a value lies. It has no field outside all records.
type spot struct {
	*walk.Field
	holder map[string]any
	// isSecret is set in and below a field that is to be encrypted.
	isSelected, isSecret bool
}

var leafKinds = [...]schema.Kind{
	kindNull: schema.KindNull, kindBoolean: schema.KindBoolean, kindInt: schema.KindInt, kindLong: schema.KindLong, kindFloat: schema.KindFloat,
	kindDouble: schema.KindDouble, kindBytes: schema.KindBytes, kindString: schema.KindString, kindFixed: schema.KindFixed, kindEnum: schema.KindEnum,
}

func (w *rewriter) rewrite(n *node, at spot, depth int) error {
	if err := w.enter(depth); err != nil {
		return err
	}
	start, union := w.in, (*node)(nil)
	if n.kind == kindUnion {
		i, err := w.choice(len(n.branches), "union branch")
		if err != nil {
			return err
		}
		union, n = n, n.branches[i]
	}
	if n.kind <= kindEnum {
		return w.rewriteLeaf(n, union, at, start)
	}
	w.copyFrom(start)
	if n.kind == kindRecord {
		return w.rewriteRecord(n, at.isSecret, depth)
	}
	return w.copyEach(n, func() error { return w.rewrite(n.element, at, depth+1) })
}

func (w *rewriter) rewriteRecord(n *node, isSecret bool, depth int) (err error) {
	var holder map[string]any
	if !w.Reads.IsEmpty() {
		ahead := w.valueReader
		if holder, err = ahead.fields(n, w.Reads, depth); err != nil {
			return err
		}
	}
	for i, place := range w.places[n] {
		isSelected, start := w.Selects(place), len(w.out)
		if err := w.rewrite(n.fields[i].node, spot{place, holder, isSelected, isSecret || isSelected && w.Encrypts}, depth+1); err != nil {
			return err
		}
		// As in Confluent's clients, later fields see what the rule made of this one.
		if isSelected && w.Reads.Has(place.Name) {
			again := readerOf(w.out[start:])
			if holder[place.Name], err = again.read(n.fields[i].node, true, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *rewriter) rewriteLeaf(n, union *node, at spot, start []byte) error {
	value, err := w.leaf(n, at.isSelected, w.Raw)
	if err != nil {
		return err
	}
	isChanged := false
	if at.isSelected {
		value, isChanged, err = w.Visit(at.As(leafKinds[n.kind]), at.holder, value)
	} else if at.isSecret && n.kind != kindNull {
		err = walk.ErrLeftClear
	}
	if err != nil || !isChanged {
		w.copyFrom(start)
		return at.Blame(err)
	}
	// A result stays in its branch if it can.
	candidates := []*node{n}
	if union != nil {
		candidates = append(candidates, union.branches...)
	}
	for _, branch := range candidates {
		out := w.out
		if union != nil {
			out = appendLong(out, union.index[branch.name])
		}
		if out, fits := appendLeaf(out, branch, value); fits {
			w.out = out
			return nil
		}
	}
	return at.Blame(walk.Misfit(value, n.name))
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
			return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(value))), !walk.OverflowsFloat(value)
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
