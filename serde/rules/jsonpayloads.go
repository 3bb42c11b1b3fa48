package rules

import (
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/internal/jsonvalue"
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
	fields    map[fieldOf]*schema.Field
	kept      atomic.Int64
}

type fieldOf struct {
	record *schema.Type
	name   string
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
	p := &jsonPayloads{structure: parsed.Structure(), tagger: contract.Metadata.Tagger(), fields: map[fieldOf]*schema.Field{}}
	for t := range p.structure.Types() {
		for _, field := range t.Fields {
			p.fields[fieldOf{t, field.Name}] = field
		}
	}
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
		if field := p.fields[fieldOf{t, name}]; field != nil {
			place.isDeclared, inline = parent.isDeclared, append(inline, field.Tags...)
			place.add(field.Type)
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

func (*jsonPayloads) Encode(_ serde.Indexes, message any) ([]byte, error) {
	return jsonvalue.Append(nil, message)
}
