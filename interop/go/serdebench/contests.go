package main

import (
	"bytes"
	"context"
	standard "encoding/json"
	"log"
	"reflect"

	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	confluent "github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/jsonschema"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/protobuf"
	"github.com/go-json-experiment/json"
	"github.com/twmb/avro"
	"google.golang.org/protobuf/proto"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/interop/go/serdebench/records"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/jsonserde"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

type clients struct {
	ours   *client.Client
	theirs schemaregistry.Client
}

type contest struct{ encode, decode race }

// entrants are the parts of a contest for records of type R.
type entrants[R any] struct {
	encode, bareEncode func(dst []byte, record *R) ([]byte, error)
	decode, bareDecode func(data []byte, into *R) error
	// theirs is given whether to set UseLatestVersion.
	theirs func(latest bool) (confluent.Serializer, confluent.Deserializer)
}

var ctx = context.Background()

// contest makes sure that each entrant reads back the record, and that both
// clients read the other's message, before anything is timed.
func (e entrants[R]) contest(topic string) contest {
	record, into := records.Filled[R](), new(R)
	serializer, deserializer := e.theirs(false)
	latestSerializer, latestDeserializer := e.theirs(true)
	message, payload := must(e.encode(nil, record)), must(e.bareEncode(nil, record))
	buffer := make([]byte, 0, 4*len(message))
	c := contest{
		encode: race{
			ours:         func() { must(e.encode(buffer, record)) },
			theirs:       func() { must(serializer.Serialize(topic, record)) },
			theirsLatest: func() { must(latestSerializer.Serialize(topic, record)) },
			bare:         func() { must(e.bareEncode(buffer, record)) },
		},
		decode: race{
			ours:         func() { check(e.decode(message, into)) },
			theirs:       func() { check(deserializer.DeserializeInto(topic, message, into)) },
			theirsLatest: func() { check(latestDeserializer.DeserializeInto(topic, message, into)) },
			bare:         func() { check(e.bareDecode(payload, into)) },
		},
	}
	for _, decode := range []func(){
		c.decode.ours, c.decode.theirs, c.decode.theirsLatest, c.decode.bare,
		func() { check(e.decode(must(serializer.Serialize(topic, record)), into)) },
	} {
		reflect.ValueOf(into).Elem().SetZero()
		if decode(); !bytes.Equal(must(e.bareEncode(nil, into)), payload) {
			log.Panicf("%s: the record came back as %v", topic, into)
		}
	}
	return c
}

// theirSchema lets Confluent's serializer derive the schema, for both sides to use.
func theirSchema[R any](c clients, e entrants[R], topic string) string {
	serializer, _ := e.theirs(false)
	must(serializer.Serialize(topic, records.Filled[R]()))
	return must(c.ours.Latest(ctx, topic+"-value")).Text
}

func (e *entrants[R]) enter(topic string, s *serde.Serializer[*R], d *serde.Deserializer[R]) {
	e.encode = func(dst []byte, record *R) ([]byte, error) { return s.Append(ctx, dst, topic, record) }
	e.decode = func(data []byte, into *R) error { return d.DecodeInto(ctx, topic, data, into) }
}

func avroContest[R any](c clients, topic string) contest {
	var e entrants[R]
	e.theirs = func(latest bool) (confluent.Serializer, confluent.Deserializer) {
		write, read := avrov2.NewSerializerConfig(), avrov2.NewDeserializerConfig()
		write.AutoRegisterSchemas, write.UseLatestVersion, read.UseLatestVersion = !latest, latest, latest
		return must(avrov2.NewSerializer(c.theirs, confluent.ValueSerde, write)), must(avrov2.NewDeserializer(c.theirs, confluent.ValueSerde, read))
	}
	text := theirSchema(c, e, topic)
	e.enter(topic, must(avroserde.NewSerializer[*R](c.ours, text)), must(avroserde.NewDeserializer[R](c.ours, text)))
	codec := must(avro.Parse(text))
	e.bareEncode = func(dst []byte, record *R) ([]byte, error) { return codec.AppendEncode(dst, record) }
	e.bareDecode = func(data []byte, into *R) error {
		_, err := codec.Decode(data, into)
		return err
	}
	return e.contest(topic)
}

func protoContest[R any, M interface {
	*R
	proto.Message
}](c clients, topic string) contest {
	s, d := must(protoserde.NewSerializer[M](c.ours)), must(protoserde.NewDeserializer[M](c.ours))
	var target M
	return entrants[R]{
		encode: func(dst []byte, record *R) ([]byte, error) { return s.Append(ctx, dst, topic, record) },
		decode: func(data []byte, into *R) error {
			target = into
			return d.DecodeInto(ctx, topic, data, &target)
		},
		bareEncode: func(dst []byte, record *R) ([]byte, error) {
			return proto.MarshalOptions{}.MarshalAppend(dst, M(record))
		},
		bareDecode: func(data []byte, into *R) error { return proto.Unmarshal(data, M(into)) },
		theirs: func(latest bool) (confluent.Serializer, confluent.Deserializer) {
			write, read := protobuf.NewSerializerConfig(), protobuf.NewDeserializerConfig()
			write.AutoRegisterSchemas, write.UseLatestVersion, read.UseLatestVersion = !latest, latest, latest
			return must(protobuf.NewSerializer(c.theirs, confluent.ValueSerde, write)), must(protobuf.NewDeserializer(c.theirs, confluent.ValueSerde, read))
		},
	}.contest(topic)
}

func jsonContest[R any](c clients, topic string, validate bool) contest {
	var e entrants[R]
	e.theirs = func(latest bool) (confluent.Serializer, confluent.Deserializer) {
		write, read := jsonschema.NewSerializerConfig(), jsonschema.NewDeserializerConfig()
		write.AutoRegisterSchemas, write.UseLatestVersion, read.UseLatestVersion = !latest, latest, latest
		write.EnableValidation, read.EnableValidation = validate, validate
		return must(jsonschema.NewSerializer(c.theirs, confluent.ValueSerde, write)), must(jsonschema.NewDeserializer(c.theirs, confluent.ValueSerde, read))
	}
	var options []serde.Option
	if !validate {
		options = append(options, serde.SkipValidation())
	}
	text := theirSchema(c, e, topic)
	e.enter(topic, must(jsonserde.NewSerializer[*R](c.ours, text, options...)), must(jsonserde.NewDeserializer[R](c.ours, text, options...)))
	var out bytes.Buffer
	encoder := standard.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	e.bareEncode = func(dst []byte, record *R) ([]byte, error) {
		out = *bytes.NewBuffer(dst)
		err := encoder.Encode(record)
		return out.Bytes(), err
	}
	e.bareDecode = func(data []byte, into *R) error { return json.Unmarshal(data, into) }
	return e.contest(topic)
}
