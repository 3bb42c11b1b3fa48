package vendors

import (
	"encoding/json"
	"testing"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/linker"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/jsonserde"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

type visit struct {
	Name  string `avro:"name" json:"name"`
	Count int64  `avro:"count" json:"count"`
}

func (at topic) naming() serde.Option {
	return serde.WithNaming(func(string, string, bool) (string, error) { return at.subject(), nil })
}

// write uses Stempel's serializer.
func (s *site) write(t *testing.T, at topic, m message, framing serde.Framing) message {
	t.Helper()
	options := []serde.Option{serde.WithFraming(framing), at.naming()}
	if at.Format == schema.Protobuf {
		value := dynamicpb.NewMessage(compile(t, at.Schema).FindDescriptorByName(protoreflect.FullName(m.Type)).(protoreflect.MessageDescriptor))
		peertest.Check(t, proto.Unmarshal(m.Protobuf, value))
		return message{Data: peertest.Must(peertest.Must(protoserde.NewSerializer[proto.Message](s.ours(), options...)).Append(t.Context(), nil, at.Name, value))}
	}
	newSerializer := avroserde.NewSerializer[visit]
	if at.Format == schema.JSON {
		newSerializer = jsonserde.NewSerializer[visit]
	}
	serializer := peertest.Must(newSerializer(s.ours(), at.Schema, options...))
	var value visit
	peertest.Check(t, json.Unmarshal(m.Value, &value))
	if framing != serde.Azure {
		return message{Data: peertest.Must(serializer.Append(t.Context(), nil, at.Name, value))}
	}
	data, contentType, err := serializer.AppendWithContentType(t.Context(), nil, at.Name, value)
	peertest.Check(t, err)
	return message{Data: data, ContentType: contentType}
}

// read uses Stempel's deserializer, which without options knows neither the framing nor the group.
func (s *site) read(t *testing.T, at topic, m message, options ...serde.Option) (message, error) {
	var headers []serde.Header
	if m.ContentType != "" {
		headers = []serde.Header{serde.ContentType(m.ContentType)}
	}
	if at.Format == schema.Protobuf {
		value, err := peertest.Must(protoserde.NewDeserializer[proto.Message](s.ours(), options...)).Decode(t.Context(), at.Name, m.Data, headers...)
		return message{Type: string(proto.MessageName(value)), Protobuf: peertest.Must(proto.Marshal(value))}, err
	}
	newDeserializer := avroserde.NewDeserializer[visit]
	if at.Format == schema.JSON {
		newDeserializer = jsonserde.NewDeserializer[visit]
	}
	value, err := peertest.Must(newDeserializer(s.ours(), "", options...)).Decode(t.Context(), at.Name, m.Data, headers...)
	return message{Value: peertest.Must(json.Marshal(value))}, err
}

func compile(t *testing.T, text string) linker.File {
	source := protocompile.SourceAccessorFromMap(map[string]string{"visit.proto": text})
	compiler := protocompile.Compiler{Resolver: &protocompile.SourceResolver{Accessor: source}}
	return peertest.Must(compiler.Compile(t.Context(), "visit.proto"))[0]
}
