package avroserde

import (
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
	encode := direct[any](p.compiled)
	if p.isRaw {
		encode = withoutLength(encode)
	}
	return encode(nil, message)
}

// Rewrite shows each value of a field to the visitor, and returns a payload with its changes.
func (p *Payloads) Rewrite(_ serde.Indexes, payload []byte, visitor *walk.Visitor) ([]byte, error) {
	if p.isRaw {
		return payload, nil
	}
	w := rewriter{copier{readerOf(payload), make([]byte, 0, len(payload))}, visitor, p.places}
	if err := w.rewrite(p.root, spot{}, 0); err != nil {
		return nil, err
	}
	return w.out, leftOver(w.in)
}
