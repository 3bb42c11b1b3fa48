package vendors

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/rest"
	confluentserde "github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"

	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

const (
	// Azure's serializers name a schema by its full name, its title or its $id.
	visitName  = "shop.Visit"
	jsonSchema = `{"$schema":"http://json-schema.org/draft-07/schema#","$id":"shop.Visit","title":"shop.Visit","type":"object",
		"properties":{"name":{"type":"string"},"count":{"type":"integer"}}}`
	// Glue numbers these by name, map entries included: Arrival 0, Visit 1, Visit.CountsEntry 2, Visit.Guest 3.
	protobufSchema = `syntax = "proto3"; package shop;
		message Visit { string name = 1; map<string, int32> counts = 2; message Guest { string name = 1; } }
		message Arrival { string name = 1; }`
	optionalCity = `,{"name":"city","type":"string","default":""}`
	requiredTown = `,{"name":"town","type":"string"}`
	advice       = "Give town a default"
)

var (
	plain    = message{Value: json.RawMessage(`{"name":"Zoë 🚲","count":-250}`)}
	withCity = message{Value: json.RawMessage(`{"name":"Zoë 🚲","count":-250,"city":"Zwolle"}`)}
	withTown = message{Value: json.RawMessage(`{"name":"Zoë 🚲","count":-250,"town":"Zwolle"}`)}
)

func avroTopic(group, moreFields string) topic {
	return topic{Group: group, Name: visitName, Format: schema.Avro, Schema: `{"type":"record","name":"Visit","namespace":"shop","fields":[` +
		`{"name":"name","type":"string"},{"name":"count","type":"long"}` + moreFields + `]}`}
}

// The parts share a site, because its processes take seconds to start.
func TestAllThreeAPIs(t *testing.T) {
	s := newSite(t)
	t.Run("one schema", s.walkOneSchema)
	for name, p := range s.glue {
		t.Run(name+"/race", func(t *testing.T) { s.loseRace(t, p) })
		for _, framing := range []serde.Framing{serde.Glue, serde.GlueZlib} {
			t.Run(fmt.Sprintf("%s/zlib %t", name, framing == serde.GlueZlib), func(t *testing.T) {
				s.exchangeRecords(t, p, framing)
				// The Python package has no Protobuf.
				if name == "Glue Java" {
					s.exchangeProtobuf(t, p, framing)
				}
			})
		}
	}
	for name, p := range s.azure {
		t.Run(name, func(t *testing.T) { s.exchangeRecords(t, p, serde.Azure) })
	}
}

func (s *site) walkOneSchema(t *testing.T) {
	group := s.newGroup(t)
	first, second, breaking := avroTopic(group, ""), avroTopic(group, optionalCity), avroTopic(group, requiredTown)
	register := func(at topic) error {
		_, err := s.confluent(t).Register(at.subject(), schemaregistry.SchemaInfo{Schema: at.Schema}, false)
		return err
	}
	peertest.Check(t, register(first))
	s.exchangeWithConfluent(t, first)

	// Whichever Glue serializer comes first adds version 2, and everyone else finds it.
	for _, writer := range s.glue {
		written := peertest.Must(writer.write(second, withCity))
		const glueHeaderSize = 18
		forAzure := message{Data: written.Data[glueHeaderSize:], ContentType: "avro/binary+" + hex.EncodeToString(written.Data[2:glueHeaderSize])}
		for name, p := range s.azure {
			expect(t, withCity)(p.read(second, forAzure))
			if got := peertest.Must(p.write(second, withCity)).ContentType; got != forAzure.ContentType {
				t.Errorf("%s wrote %s, want %s", name, got, forAzure.ContentType)
			}
		}
	}

	var refusal *rest.Error
	err := register(breaking)
	if refused(t, "Confluent", err, advice); !errors.As(err, &refusal) || refusal.Code != 40901 {
		t.Errorf("got %#v, want error 40901", err)
	}
	for name, p := range s.glue {
		_, err := p.write(breaking, withTown)
		refused(t, name, err, "FAILURE status")
	}
	for name, p := range s.azure {
		_, err := p.write(breaking, withTown)
		refused(t, name, err, advice)
	}

	everyone := maps.Clone(s.glue)
	maps.Copy(everyone, s.azure)
	third := avroTopic(group, optionalCity+`,{"name":"vip","type":"boolean","default":false}`)
	vip := message{Value: json.RawMessage(`{"name":"a","count":1,"city":"b","vip":true}`)}
	s.send(t, http.MethodPut, "/mode/:.__GLOBAL:", `{"mode":"READONLY"}`)
	refused(t, "Confluent", register(third), "read-only")
	for name, p := range everyone {
		_, err := p.write(third, vip)
		refused(t, name, err, "read-only")
	}
	for _, p := range s.glue {
		expect(t, withCity)(p.read(second, peertest.Must(p.write(second, withCity))))
	}
	s.expectVersions(t, first, 1, 2)

	s.send(t, http.MethodPut, "/mode/:.__GLOBAL:", `{"mode":"READWRITE"}`)
	for _, p := range everyone {
		expect(t, vip)(p.read(third, peertest.Must(p.write(third, vip))))
	}
	s.expectVersions(t, first, 1, 2, 3)
}

func (s *site) expectVersions(t *testing.T, at topic, want ...int) {
	t.Helper()
	if got := peertest.Must(s.confluent(t).GetAllVersions(at.subject())); !slices.Equal(got, want) {
		t.Errorf("%s has versions %v, want %v", at.subject(), got, want)
	}
}

func (s *site) exchangeWithConfluent(t *testing.T, at topic) {
	naming := func(string, confluentserde.Type, schemaregistry.SchemaInfo) (string, error) { return at.subject(), nil }
	latest := confluentserde.SerializerConfig{UseSchemaID: -1, UseLatestVersion: true}
	serializer := peertest.Must(avrov2.NewSerializer(s.confluent(t), confluentserde.ValueSerde, &avrov2.SerializerConfig{SerializerConfig: latest}))
	deserializer := peertest.Must(avrov2.NewDeserializer(s.confluent(t), confluentserde.ValueSerde, avrov2.NewDeserializerConfig()))
	serializer.SubjectNameStrategy, deserializer.SubjectNameStrategy = naming, naming

	var value visit
	peertest.Check(t, deserializer.DeserializeInto(at.Name, s.write(t, at, plain, serde.Confluent).Data, &value))
	expect(t, plain)(message{Value: peertest.Must(json.Marshal(value))}, nil)
	// Confluent's ids are looked up by context, so this reader needs the subject.
	expect(t, plain)(s.read(t, at, message{Data: peertest.Must(serializer.Serialize(at.Name, &value))}, at.naming()))
}

// loseRace has another producer create the schema between p's lookup and its own attempt.
func (s *site) loseRace(t *testing.T, p peer) {
	group := s.newGroup(t)
	rival := startPeer(t, p.url, "", "python3", "../../python/cloud_peer.py", "glue")
	for name, moreFields := range map[string]string{"same": optionalCity, "older": ""} {
		theirs, own := avroTopic(group, moreFields), avroTopic(group, optionalCity)
		theirs.Name, own.Name = name, name
		won := make(chan error, 1)
		s.beforeCreate.Store(new(func() {
			_, err := rival.write(theirs, withCity)
			won <- err
		}))
		written := peertest.Must(p.write(own, withCity))
		if len(won) == 0 {
			t.Fatal("there was no race")
		}
		peertest.Check(t, <-won)
		expect(t, withCity)(rival.read(own, written))
	}
	s.expectVersions(t, topic{Group: group, Name: "same"}, 1)
	s.expectVersions(t, topic{Group: group, Name: "older"}, 1, 2)
}

func (s *site) exchangeRecords(t *testing.T, p peer, framing serde.Framing) {
	for _, at := range []topic{avroTopic("", ""), {Name: visitName, Format: schema.JSON, Schema: jsonSchema}} {
		t.Run(string(at.Format), func(t *testing.T) {
			at.Group = s.newGroup(t)
			s.exchange(t, p, at, plain, framing)
			s.expectVersions(t, at, 1)
		})
	}
}

func (s *site) exchangeProtobuf(t *testing.T, p peer, framing serde.Framing) {
	at := topic{Group: s.newGroup(t), Name: visitName, Format: schema.Protobuf, Schema: protobufSchema}
	at.Descriptor = peertest.Must(proto.Marshal(protodesc.ToFileDescriptorProto(compile(t, protobufSchema))))
	for _, name := range []string{"shop.Visit", "shop.Visit.Guest", "shop.Arrival"} {
		t.Run(name, func(t *testing.T) {
			s.exchange(t, p, at, message{Type: name, Protobuf: []byte("\x0a\x04Zoë")}, framing)
		})
	}
}

// exchange has Stempel's deserializer read what p writes, and p read what Stempel's serializer writes.
func (s *site) exchange(t *testing.T, p peer, at topic, m message, framing serde.Framing) {
	t.Helper()
	at.Compress = framing == serde.GlueZlib
	theirs, err := p.write(at, m)
	peertest.Check(t, err)
	expect(t, m)(s.read(t, at, theirs))
	ours := s.write(t, at, m, framing)
	expect(t, m)(p.read(at, ours))
	// Readers take Glue's messages compressed or not, and so would not notice the wrong kind.
	if framing.IsGlue() && ((theirs.Data[1] != 0) != at.Compress || ours.Data[1] != theirs.Data[1]) {
		t.Errorf("they wrote %x and we %x, with compression %t", theirs.Data, ours.Data, at.Compress)
	}
}
