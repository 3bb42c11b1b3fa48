package avroserde

import (
	"encoding/binary"
	"fmt"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// Payloads opens the payloads of one schema for package rules.
type Payloads struct {
	compiled
	isRaw bool
	// isSound is set for a writer, whose payloads come from the codec.
	isSound bool
	places  map[*node][]*walk.Field
}

// NewPayloads is for package rules.
func NewPayloads(contract serde.Contract) (*Payloads, error) {
	c, err := compileRegistered(contract.Binding)
	if err != nil {
		return nil, err
	}
	p := &Payloads{compiled: c, isRaw: c.isRaw(contract.Binding), isSound: contract.Phase == serde.Writing, places: map[*node][]*walk.Field{}}
	return p, p.place(c.root, walk.Name(p.Structure(), contract.Metadata))
}

func (p *Payloads) place(n *node, named walk.Named) error {
	if n == nil || p.places[n] != nil {
		return nil
	}
	below := append([]*node{n.element}, n.branches...)
	for _, f := range n.fields {
		place := named[n.name+"."+f.fieldName]
		if place == nil {
			return fmt.Errorf("the tags of field %s.%s are not known", n.name, f.fieldName)
		}
		p.places[n], below = append(p.places[n], place), append(below, f.node)
	}
	for _, next := range below {
		if err := p.place(next, named); err != nil {
			return err
		}
	}
	return nil
}

// Structure describes the schema's fields.
func (p *Payloads) Structure() *schema.Structure { return p.parsed.Structure() }

// Decode returns a message, of a record only the wanted fields.
func (p *Payloads) Decode(_ serde.Indexes, payload []byte, wanted walk.Selection) (message any, err error) {
	if p.isRaw {
		return payload, nil
	}
	r := readerOf(payload)
	if p.root.kind != kindRecord || wanted.All {
		message, err = r.read(p.root, true, 0)
	} else if message, err = r.partial(p.root, wanted.Names, p.isSound); p.isSound {
		return message, err
	}
	if err != nil {
		return nil, err
	}
	return message, leftOver(r.in)
}

// Encode returns the payload of a message that a rule has made.
func (p *Payloads) Encode(_ serde.Indexes, message any) ([]byte, error) {
	payload, err := direct[any](p.compiled)(nil, message)
	if err == nil && p.isRaw {
		_, size := binary.Varint(payload)
		payload = payload[size:]
	}
	return payload, err
}

// Rewrite shows each value of a field to the visitor, and returns a payload with its changes.
func (p *Payloads) Rewrite(_ serde.Indexes, payload []byte, visitor *walk.Visitor) ([]byte, error) {
	if p.isRaw {
		return payload, nil
	}
	w := rewriter{valueReader: readerOf(payload), Visitor: visitor, places: p.places}
	w.out = make([]byte, 0, len(payload))
	if err := w.rewrite(p.root, spot{}, 0); err != nil {
		return nil, err
	}
	return w.out, leftOver(w.in)
}

type rewriter struct {
	valueReader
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
	// Blocks lose their sizes in bytes, which may change.
	return w.each(n, func(count int64) { w.out = appendLong(w.out, count) }, func(key []byte) error {
		if n.kind == kindMap {
			w.out = append(appendLong(w.out, len(key)), key...)
		}
		return w.rewrite(n.element, at, depth+1)
	})
}

func (w *rewriter) copyFrom(start []byte) { w.out = append(w.out, start[:len(start)-len(w.in)]...) }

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
