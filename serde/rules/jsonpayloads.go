package rules

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/internal/walk"
)

const (
	// keptPlaces bounds what is remembered of a schema whose paths never end.
	keptPlaces = 10_000
	maxDepth   = 1000
)

var errTooDeep = errors.New("it is nested more than 1000 levels")

type jsonPayloads struct {
	structure *schema.Structure
	tagger    schema.Tagger
	root      *jsonPlace
	kept      atomic.Int64
}

// jsonPlace is a path in a message. An array's items share the array's.
type jsonPlace struct {
	walk.Field
	// types are all that may describe the value, or an item of it.
	types []*schema.Type
	// typeTags lie on a definition, a branch or an item, not on the property that clients look at.
	typeTags []string
	// isDeclared is unset in and below an additional property, where Confluent's clients do not look.
	isDeclared bool
	children   sync.Map
}

func newJSONPayloads(contract serde.Contract) (*jsonPayloads, error) {
	parsed, err := jsonschema.Parse(contract.Registered, schema.ParseOptions{Strictness: schema.Stored})
	if err != nil {
		return nil, err
	}
	p := &jsonPayloads{structure: parsed.Structure(), tagger: contract.Metadata.Tagger()}
	p.root = &jsonPlace{Field: walk.Field{FullName: schema.RootPath}, isDeclared: true}
	for _, root := range p.structure.Roots {
		p.root.add(root)
	}
	return p, nil
}

func (p *jsonPayloads) Structure() *schema.Structure { return p.structure }

func (place *jsonPlace) add(t *schema.Type) {
	if t == nil || slices.Contains(place.types, t) {
		return
	}
	place.types = append(place.types, t)
	if t.Kind != schema.KindRecord {
		place.typeTags = append(place.typeTags, t.Tags...)
	}
	if t.Kind == schema.KindArray {
		place.add(t.Element)
	}
	for _, branch := range t.Branches {
		place.add(branch)
	}
}

func (p *jsonPayloads) child(parent *jsonPlace, name string) *jsonPlace {
	if known, ok := parent.children.Load(name); ok {
		return known.(*jsonPlace)
	}
	place := &jsonPlace{Field: walk.Field{Name: name, FullName: parent.FullName + "." + name}}
	var inline []string
	for _, t := range parent.types {
		if i := slices.IndexFunc(t.Fields, func(f *schema.Field) bool { return f.Name == name }); i >= 0 {
			place.isDeclared, inline = parent.isDeclared, append(inline, t.Fields[i].Tags...)
			place.add(t.Fields[i].Type)
		} else if t.Kind != schema.KindArray {
			place.add(t.Element)
		}
	}
	place.Tags = p.tagger.TagsOf(place.FullName, inline)
	if place.isDeclared && p.kept.Add(1) < keptPlaces {
		parent.children.Store(name, place)
	}
	return place
}

func (place *jsonPlace) allows(kind schema.Kind) bool {
	return slices.ContainsFunc(place.types, func(t *schema.Type) bool { return t.Kind == kind })
}

// scalar reads a string, a number, a boolean or null, as the type that the schema gives it.
func (place *jsonPlace) scalar(token jsontext.Token) (schema.Kind, any) {
	kind, value := schema.KindNull, any(nil)
	switch token.Kind() {
	case '"':
		kind, value = schema.KindString, token.String()
	case 't', 'f':
		kind, value = schema.KindBoolean, token.Bool()
	case '0':
		kind, value = schema.KindDouble, number(token)
		if _, isFraction := value.(float64); !isFraction && !place.allows(schema.KindDouble) {
			kind = schema.KindInt
		}
	}
	if value != nil && !place.allows(kind) && place.allows(schema.KindEnum) {
		kind = schema.KindEnum
	}
	return kind, value
}

func number(token jsontext.Token) any {
	text := json.Number(token.String())
	if whole, err := text.Int64(); err == nil {
		return whole
	}
	// Past the range of a double it is an infinity.
	fraction, _ := text.Float64()
	return fraction
}

func (p *jsonPayloads) Decode(_ serde.Indexes, payload []byte, wanted walk.Selection) (any, error) {
	in := decoderOf(payload)
	defer decoders.Put(in)
	message, err := readJSON(&in.Decoder, wanted)
	if err != nil {
		return nil, err
	}
	return message, atEnd(&in.Decoder)
}

type decoder struct {
	jsontext.Decoder
	source bytes.Buffer
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func decoderOf(text []byte) *decoder {
	d := decoders.Get().(*decoder)
	d.source = *bytes.NewBuffer(text)
	d.Reset(&d.source)
	return d
}

func atEnd(in *jsontext.Decoder) error {
	if _, err := in.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("more text follows the JSON value")
	}
	return nil
}

func readJSON(in *jsontext.Decoder, wanted walk.Selection) (any, error) {
	token, err := in.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return readObject(in, wanted)
	case '[':
		items := []any{}
		for in.PeekKind() != ']' {
			item, err := readJSON(in, everything)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err = in.ReadToken()
		return items, err
	case '"':
		return token.String(), nil
	case '0':
		// The text is kept, so that a transform passes on every digit.
		return json.Number(token.String()), nil
	case 'n':
		return nil, nil
	default:
		return token.Bool(), nil
	}
}

func readObject(in *jsontext.Decoder, wanted walk.Selection) (map[string]any, error) {
	object := map[string]any{}
	for {
		key, err := in.ReadToken()
		if err != nil || key.Kind() == '}' {
			return object, err
		}
		if name := key.String(); wanted.Has(name) {
			object[name], err = readJSON(in, everything)
		} else {
			err = in.SkipValue()
		}
		if err != nil {
			return nil, err
		}
	}
}

func (*jsonPayloads) Encode(_ serde.Indexes, message any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(message)
	return bytes.TrimSpace(text.Bytes()), err
}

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
