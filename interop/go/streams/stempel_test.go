package streams

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/interop/go/shoppb"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/jsonserde"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

type stempel struct{}

func stempelClient(url string) *client.Client {
	return peertest.Must(client.New(client.Options{URLs: []string{url}}))
}

func (stempel) write(t *testing.T, r route, s sample) {
	c := stempelClient(r.registry)
	if s.format == schema.Protobuf {
		produce(t, r, peertest.Must(protoserde.NewSerializer[proto.Message](c)), s.message)
		return
	}
	info := orderSchema(t, r.registry, s.format)
	reference := serde.WithReferences(schema.Reference(info.References[0]))
	if s.format == schema.Avro {
		produce(t, r, peertest.Must(avroserde.NewSerializer[order](c, info.Schema, reference)), s.order)
	} else {
		produce(t, r, peertest.Must(jsonserde.NewSerializer[order](c, info.Schema, reference)), s.order)
	}
}

func produce[T any](t *testing.T, r route, s *serde.Serializer[T], value T) {
	var (
		record kgo.Record
		header serde.Header
		err    error
	)
	if r.inHeader {
		record.Value, header, err = s.AppendWithHeader(t.Context(), nil, r.topic.Name, value)
		record.Headers = []kgo.RecordHeader{kgo.RecordHeader(header)}
	} else {
		record.Value, err = s.Append(t.Context(), nil, r.topic.Name, value)
	}
	peertest.Check(t, err)
	r.topic.Produce(t, &record)
}

func (stempel) read(t *testing.T, r route, like sample) sample {
	c := stempelClient(r.registry)
	record := r.topic.Consume(t, 0, 1)[0]
	got := sample{format: like.format}
	switch like.format {
	case schema.Avro:
		got.order = decode(t, peertest.Must(avroserde.NewDeserializer[order](c, "")), record)
	case schema.JSON:
		got.order = decode(t, peertest.Must(jsonserde.NewDeserializer[order](c, "")), record)
	case schema.Protobuf:
		got.message = decodeGenerated(t, c, record, like.message)
		// Without generated code, the registered schema and the message indexes alone give the type.
		dynamic := decode(t, peertest.Must(protoserde.NewDeserializer[proto.Message](c)), record)
		converted := like.message.ProtoReflect().New().Interface()
		peertest.Check(t, proto.Unmarshal(peertest.Must(proto.Marshal(dynamic)), converted))
		if proto.MessageName(dynamic) != proto.MessageName(like.message) || !proto.Equal(converted, got.message) {
			t.Errorf("got %s %v without generated code, and %v with it", proto.MessageName(dynamic), dynamic, got.message)
		}
	}
	return got
}

func decodeGenerated(t *testing.T, c *client.Client, record *kgo.Record, like proto.Message) proto.Message {
	switch like.(type) {
	case *shoppb.Order:
		return decode(t, peertest.Must(protoserde.NewDeserializer[*shoppb.Order](c)), record)
	case *shoppb.Shipment:
		return decode(t, peertest.Must(protoserde.NewDeserializer[*shoppb.Shipment](c)), record)
	case *shoppb.Shipment_Address:
		return decode(t, peertest.Must(protoserde.NewDeserializer[*shoppb.Shipment_Address](c)), record)
	default:
		return decode(t, peertest.Must(protoserde.NewDeserializer[*shoppb.Shipment_Parcel_Label](c)), record)
	}
}

func decode[T any](t *testing.T, d *serde.Deserializer[T], record *kgo.Record) T {
	t.Helper()
	var headers []serde.Header
	for _, header := range record.Headers {
		headers = append(headers, serde.Header(header))
	}
	value, err := d.Decode(t.Context(), record.Topic, record.Value, headers...)
	peertest.Check(t, err)
	return value
}
