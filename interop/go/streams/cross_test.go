package streams

import (
	"bytes"
	"maps"
	"reflect"
	"testing"

	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/interop/go/kafkatest"
	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/interop/go/shoppb"
	"github.com/stempel-registry/stempel/schema"
)

type money struct {
	Currency string `avro:"currency" json:"currency"`
	Cents    int64  `avro:"cents" json:"cents"`
}

type customer struct {
	Name   string `avro:"name" json:"name"`
	Credit money  `avro:"credit" json:"credit"`
}

type order struct {
	ID       int64    `avro:"id" json:"id"`
	Customer customer `avro:"customer" json:"customer"`
	Tags     []string `avro:"tags" json:"tags"`
	Note     *string  `avro:"note" json:"note"`
}

// sample holds a message for Protobuf, and an order for the other formats.
type sample struct {
	format  schema.Format
	order   order
	message proto.Message
}

type namedSample struct {
	name string
	sample
	// indexes are the bytes that follow the schema's id.
	indexes []byte
}

func samples() []namedSample {
	plain := order{1 << 40, customer{"Zoë 🚲", money{"EUR", -250}}, []string{"gift", ""}, new("ring twice")}
	price := &shoppb.Money{Currency: "EUR", Cents: -250}
	label := &shoppb.Shipment_Parcel_Label{Code: "3S", Postage: price}
	address := &shoppb.Shipment_Address{City: "Zwolle"}
	message := func(m proto.Message) sample { return sample{format: schema.Protobuf, message: m} }
	return []namedSample{
		{"Avro", sample{format: schema.Avro, order: plain}, nil},
		{"JSON", sample{format: schema.JSON, order: plain}, nil},
		{"first message", message(&shoppb.Order{
			Id: 1 << 40, Customer: &shoppb.Customer{Name: "Zoë 🚲", Credit: price}, Total: price, Tags: plain.Tags, Note: new(""),
			Placed: &timestamppb.Timestamp{Seconds: 1_700_000_000}, Counts: map[string]int32{"a": 1}, Payment: &shoppb.Order_Voucher{Voucher: "V"},
		}), []byte{0}},
		{"second message", message(&shoppb.Shipment{
			State: shoppb.Shipment_STATE_SENT, Address: address, Parcels: []*shoppb.Shipment_Parcel{{Kilograms: 1.5, Label: label}},
		}), []byte{2, 2}},
		{"nested message", message(address), []byte{4, 2, 0}},
		{"twice nested message", message(label), []byte{6, 2, 2, 0}},
	}
}

type route struct {
	registry string
	topic    kafkatest.Topic
	inHeader bool
}

// party is a maker's serializers. Each call starts with empty caches, and read reads the topic's first record.
type party interface {
	write(t *testing.T, r route, s sample)
	read(t *testing.T, r route, like sample) sample
}

func parties(t *testing.T) map[string]party {
	return map[string]party{"Stempel": stempel{}, "Confluent Go": confluentGo{}, "Confluent Python": startPython(t)}
}

func TestEveryoneReadsWhatAnyoneWrites(t *testing.T) {
	all := parties(t)
	normalizing := all["Confluent Python"].(python)
	normalizing.normalize = true
	writers := maps.Clone(all)
	writers["Confluent Python, normalizing"] = normalizing
	for writerName, writer := range writers {
		for framing, inHeader := range map[string]bool{"prefix": false, "header": true} {
			for _, sent := range samples() {
				t.Run(writerName+"/"+framing+"/"+sent.name, func(t *testing.T) {
					r := route{servertest.Start(t).URL, kafkatest.NewTopic(t), inHeader}
					writer.write(t, r, sent.sample)
					checkFrame(t, r, sent.indexes)
					for readerName, reader := range all {
						// Python registers a map as its entry message, which Go's parser refuses.
						if writerName == "Confluent Python" && readerName == "Confluent Go" && sent.message != nil {
							continue
						}
						t.Run("read by "+readerName, func(t *testing.T) {
							got := reader.read(t, r, sent.sample)
							if !reflect.DeepEqual(got.order, sent.order) || !proto.Equal(got.message, sent.message) {
								t.Errorf("got %+v, want %+v", got, sent.sample)
							}
						})
					}
				})
			}
		}
	}
}

// checkFrame is needed because readers take either framing, and so would not notice the wrong one.
func checkFrame(t *testing.T, r route, indexes []byte) {
	t.Helper()
	record := r.topic.Consume(t, 0, 1)[0]
	frame, magic, size := record.Value, byte(0), 5
	if r.inHeader {
		if len(record.Headers) != 1 || record.Headers[0].Key != "__value_schema_id" {
			t.Fatalf("got headers %q", record.Headers)
		}
		frame, magic, size = record.Headers[0].Value, 1, 17
	}
	if frame[0] != magic || !bytes.HasPrefix(frame[size:], indexes) {
		t.Fatalf("got frame %x, want magic byte %d and indexes %x", frame, magic, indexes)
	}
}

// A producer that is rewritten with another library must not add versions.
func TestAllWritersRegisterTheSameSchemas(t *testing.T) {
	all := parties(t)
	for _, sent := range samples()[:3] {
		t.Run(sent.name, func(t *testing.T) {
			r := route{registry: servertest.Start(t).URL, topic: kafkatest.NewTopic(t)}
			c := confluentClient(t, r.registry)
			// Confluent's own clients spell Protobuf types differently from each other.
			peertest.Must(c.UpdateDefaultConfig(schemaregistry.ServerConfig{Normalize: true}))
			for _, writer := range all {
				writer.write(t, r, sent.sample)
			}
			for _, subject := range peertest.Must(c.GetAllSubjects()) {
				if versions := peertest.Must(c.GetAllVersions(subject)); len(versions) > 1 {
					for _, version := range versions {
						t.Errorf("%s has version %d: %+v", subject, version, peertest.Must(c.GetSchemaMetadata(subject, version)))
					}
				}
			}
		})
	}
}
