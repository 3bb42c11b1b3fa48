package rules

import (
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/internal/walk"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

type protoPayloads struct {
	*protoserde.Payloads
	inline map[string][]string
	tagger schema.Tagger
	// places holds a *walk.Field for each full name.
	places sync.Map
}

func newProtoPayloads(contract serde.Contract) (*protoPayloads, error) {
	p, err := protoserde.NewPayloads(contract.Binding)
	if err != nil {
		return nil, err
	}
	return &protoPayloads{Payloads: p, inline: p.FieldTags(), tagger: contract.Metadata.Tagger()}, nil
}

func (p *protoPayloads) placeOf(field protoreflect.FieldDescriptor) *walk.Field {
	fullName := string(field.FullName())
	if known, ok := p.places.Load(fullName); ok {
		return known.(*walk.Field)
	}
	place := &walk.Field{Name: string(field.Name()), FullName: fullName, Tags: p.tagger.TagsOf(fullName, p.inline[fullName])}
	p.places.Store(fullName, place)
	return place
}

// Equal keys must give equal bytes, or they land in different partitions.
var deterministic = proto.MarshalOptions{Deterministic: true}

func (p *protoPayloads) Decode(indexes serde.Indexes, payload []byte, _ walk.Selection) (any, error) {
	return p.Unmarshal(indexes, payload)
}

func (p *protoPayloads) Encode(indexes serde.Indexes, result any) ([]byte, error) {
	message, err := p.Empty(indexes)
	if err == nil {
		err = fill(message, result)
	}
	if err != nil {
		return nil, err
	}
	return deterministic.Marshal(message)
}

func (p *protoPayloads) Rewrite(indexes serde.Indexes, payload []byte, visitor *walk.Visitor) ([]byte, error) {
	message, err := p.Unmarshal(indexes, payload)
	if err != nil {
		return nil, err
	}
	w := protoRewriter{Visitor: visitor, protoPayloads: p}
	if err := w.message(message, false); err != nil || !w.isChanged {
		return payload, err
	}
	return deterministic.Marshal(message)
}
