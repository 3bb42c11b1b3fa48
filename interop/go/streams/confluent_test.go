package streams

import (
	"os"
	"testing"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/jsonschema"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/protobuf"
	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
)

// confluentGo is the serializers of confluent-kafka-go.
type confluentGo struct{}

func confluentClient(t *testing.T, url string) schemaregistry.Client {
	c := peertest.Must(schemaregistry.NewClient(schemaregistry.NewConfig(url)))
	t.Cleanup(func() { c.Close() })
	return c
}

// orderSchema registers what an order refers to, in Avro or JSON Schema, and returns the order's own schema.
func orderSchema(t *testing.T, url string, format schema.Format) schemaregistry.SchemaInfo {
	extension, names := ".json", []string{"money.json", "customer.json"}
	if format == schema.Avro {
		extension, names = ".avsc", []string{"shop.Money", "shop.Customer"}
	}
	info := schemaregistry.SchemaInfo{SchemaType: string(format)}
	text := func(part string) string {
		return string(peertest.Must(os.ReadFile("../../schemas/" + part + extension)))
	}
	for i, part := range []string{"money", "customer"} {
		info.Schema = text(part)
		peertest.Must(confluentClient(t, url).Register(part+extension, info, false))
		info.References = []schemaregistry.Reference{{Name: names[i], Subject: part + extension, Version: 1}}
	}
	info.Schema = text("order")
	return info
}

func (confluentGo) write(t *testing.T, r route, s sample) {
	c := confluentClient(t, r.registry)
	var (
		base      *serde.BaseSerializer
		serialize func(string, any) ([]kafka.Header, []byte, error)
		value     any = s.message
	)
	if s.message == nil {
		// A schema derived from a struct has no references, so the registered one is used.
		peertest.Must(c.Register(r.topic.Name+"-value", orderSchema(t, r.registry, s.format), false))
		value = &s.order
	}
	latest := serde.SerializerConfig{UseSchemaID: -1, UseLatestVersion: true}
	switch s.format {
	case schema.Avro:
		made := peertest.Must(avrov2.NewSerializer(c, serde.ValueSerde, &avrov2.SerializerConfig{SerializerConfig: latest}))
		base, serialize = &made.BaseSerializer, made.SerializeWithHeaders
	case schema.JSON:
		made := peertest.Must(jsonschema.NewSerializer(c, serde.ValueSerde, &jsonschema.SerializerConfig{SerializerConfig: latest, EnableValidation: true}))
		base, serialize = &made.BaseSerializer, made.SerializeWithHeaders
	case schema.Protobuf:
		made := peertest.Must(protobuf.NewSerializer(c, serde.ValueSerde, protobuf.NewSerializerConfig()))
		base, serialize = &made.BaseSerializer, made.SerializeWithHeaders
	}
	if r.inHeader {
		base.SchemaIDSerializer = serde.HeaderSchemaIDSerializer
	}
	headers, data, err := serialize(r.topic.Name, value)
	peertest.Check(t, err)
	record := &kgo.Record{Value: data}
	for _, header := range headers {
		record.Headers = append(record.Headers, kgo.RecordHeader(header))
	}
	r.topic.Produce(t, record)
}

func (confluentGo) read(t *testing.T, r route, like sample) sample {
	c := confluentClient(t, r.registry)
	record := r.topic.Consume(t, 0, 1)[0]
	var headers []kafka.Header
	for _, header := range record.Headers {
		headers = append(headers, kafka.Header(header))
	}
	got := sample{format: like.format}
	switch like.format {
	case schema.Avro:
		d := peertest.Must(avrov2.NewDeserializer(c, serde.ValueSerde, avrov2.NewDeserializerConfig()))
		peertest.Check(t, d.DeserializeWithHeadersInto(record.Topic, headers, record.Value, &got.order))
	case schema.JSON:
		d := peertest.Must(jsonschema.NewDeserializer(c, serde.ValueSerde, &jsonschema.DeserializerConfig{EnableValidation: true}))
		peertest.Check(t, d.DeserializeWithHeadersInto(record.Topic, headers, record.Value, &got.order))
	case schema.Protobuf:
		// It is not told the type, so the message indexes must lead it there.
		d := peertest.Must(protobuf.NewDeserializer(c, serde.ValueSerde, protobuf.NewDeserializerConfig()))
		d.ProtoRegistry = protoregistry.GlobalTypes
		message, err := d.DeserializeWithHeaders(record.Topic, headers, record.Value)
		peertest.Check(t, err)
		got.message = message.(proto.Message)
	}
	return got
}
