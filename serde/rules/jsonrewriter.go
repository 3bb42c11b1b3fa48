package rules

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// jsonRewriter copies the text between the values that change.
type jsonRewriter struct {
	*jsonPayloads
	*walk.Visitor
	in           *jsontext.Decoder
	payload, out []byte
	copied       int
}

func (p *jsonPayloads) Rewrite(_ serde.Indexes, payload []byte, visitor *walk.Visitor) ([]byte, error) {
	in := decoderOf(payload)
	defer decoders.Put(in)
	w := jsonRewriter{jsonPayloads: p, Visitor: visitor, in: &in.Decoder, payload: payload}
	if _, _, err := w.value(p.root, nil, false); err != nil {
		return nil, err
	}
	return append(w.out, payload[w.copied:]...), atEnd(w.in)
}

// value returns a scalar's replacement, if it has one.
func (w *jsonRewriter) value(place *jsonPlace, holder map[string]any, isSecret bool) (result any, isChanged bool, err error) {
	if w.in.StackDepth() > maxDepth {
		return nil, false, errTooDeep
	}
	start := len(w.payload) - len(bytes.TrimLeft(w.payload[w.in.InputOffset():], " \t\r\n:,"))
	token, err := w.in.ReadToken()
	if err != nil {
		return nil, false, err
	}
	isSelected := place != w.root && w.Selects(&place.Field)
	isSecret = isSecret || w.Encrypts && (isSelected || walk.Shares(w.Tags, place.typeTags))
	switch kind := token.Kind(); {
	case kind == '{':
		return nil, false, w.object(place, start, isSecret)
	case kind == '[':
		for err == nil && w.in.PeekKind() != ']' {
			_, _, err = w.value(place, holder, isSecret)
		}
		if err == nil {
			_, err = w.in.ReadToken()
		}
		return nil, false, err
	case kind == 'n':
		return nil, false, nil
	case isSelected && place.isDeclared:
		return w.visit(place, holder, token, start)
	case isSecret:
		return nil, false, place.Blame(walk.ErrLeftClear)
	}
	return nil, false, nil
}

func (w *jsonRewriter) visit(place *jsonPlace, holder map[string]any, token jsontext.Token, start int) (any, bool, error) {
	kind, value := place.scalar(token)
	result, isChanged, err := w.Visit(place.As(kind), holder, value)
	if err != nil || !isChanged {
		return nil, false, place.Blame(err)
	}
	text, err := w.Encode(nil, result)
	w.out, w.copied = append(append(w.out, w.payload[w.copied:start]...), text...), int(w.in.InputOffset())
	return result, true, place.Blame(err)
}

func (w *jsonRewriter) object(place *jsonPlace, start int, isSecret bool) error {
	var holder map[string]any
	if !w.Reads.IsEmpty() {
		ahead := decoderOf(w.payload[start:])
		object, err := readJSON(&ahead.Decoder, w.Reads)
		if decoders.Put(ahead); err != nil {
			return err
		}
		holder = object.(map[string]any)
	}
	for {
		key, err := w.in.ReadToken()
		if err != nil || key.Kind() == '}' {
			return err
		}
		child := w.child(place, key.String())
		result, isChanged, err := w.value(child, holder, isSecret)
		if err != nil {
			return err
		}
		if isChanged && holder != nil {
			holder[child.Name] = result
		}
	}
}
