package streams

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	confluentserde "github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/interop/go/kafkatest"
	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
)

// Columns, as Kafka Connect's Avro converter writes them for Debezium.
const (
	idColumn      = `{"name":"id","type":{"type":"int","connect.default":0},"default":0}`
	nameColumn    = `{"name":"name","type":"string"}`
	faxColumn     = `{"name":"fax","type":["null","string"],"default":null}`
	seenColumn    = `{"name":"seen","type":["null",{"type":"long","connect.version":1,"connect.name":"io.debezium.time.MicroTimestamp"}],"default":null}`
	tierColumn    = `{"name":"tier","type":{"type":"int","connect.type":"int16","connect.default":1},"default":1}`
	wideTier      = `{"name":"tier","type":{"type":"int","connect.default":1},"default":1}`
	wideID        = `{"name":"id","type":{"type":"long","connect.default":0},"default":0}`
	numericName   = `{"name":"name","type":"int"}`
	numericFax    = `{"name":"fax","type":["null","long"],"default":null}`
	requiredEmail = `{"name":"email","type":"string"}`
)

func envelopeSchema(columns ...string) string {
	return strings.Replace(string(peertest.Must(os.ReadFile("testdata/envelope.avsc.tmpl"))), "COLUMNS", strings.Join(columns, ","), 1)
}

type customerKey struct {
	ID int32 `avro:"id" json:"id"`
}

// firstRow is the table as the first consumer knows it.
type firstRow struct {
	ID   int32   `avro:"id" json:"id"`
	Name string  `avro:"name" json:"name"`
	Fax  *string `avro:"fax" json:"fax"`
}

// anyRow has every column that the table ever has. A writer's schema picks from them.
type anyRow struct {
	firstRow
	Seen *int64 `avro:"seen" json:"seen"`
	Tier int32  `avro:"tier" json:"tier"`
}

type source struct {
	Connector string  `avro:"connector" json:"connector"`
	Snapshot  *string `avro:"snapshot" json:"snapshot"`
	Table     string  `avro:"table" json:"table"`
	LSN       *int64  `avro:"lsn" json:"lsn"`
}

type transaction struct {
	ID    string `avro:"id" json:"id"`
	Order int64  `avro:"total_order" json:"total_order"`
}

type envelope[Row any] struct {
	Before      *Row         `avro:"before" json:"before"`
	After       *Row         `avro:"after" json:"after"`
	Source      source       `avro:"source" json:"source"`
	Op          string       `avro:"op" json:"op"`
	Time        *int64       `avro:"ts_ms" json:"ts_ms"`
	Transaction *transaction `avro:"transaction" json:"transaction"`
}

// event is a tombstone if it has no value.
type event[Row any] struct {
	Key   customerKey
	Value *envelope[Row]
}

// lifeOf is a row's insert, update and delete, and the tombstone that follows a delete.
func lifeOf[Row any](id int32, inserted, updated Row) []event[Row] {
	change := func(op string, before, after *Row) event[Row] {
		from := source{"postgresql", new("false"), "customers", new(int64(id) << 32)}
		return event[Row]{customerKey{id}, &envelope[Row]{before, after, from, op, new(int64(1_700_000_000_000)), &transaction{"571", 1}}}
	}
	return []event[Row]{change("c", nil, &inserted), change("u", &inserted, &updated), change("d", &updated, nil), {Key: customerKey{id}}}
}

type (
	connector func(t *testing.T, r route, keySchema, valueSchema string, events []event[anyRow]) error
	consumer  func(t *testing.T, offset, count int) []event[firstRow]
)

func TestChangeDataCapture(t *testing.T) {
	p := startPython(t)
	t.Run("written by Confluent Python", func(t *testing.T) { testCapture(t, p, p.capture) })
	t.Run("written by Stempel", func(t *testing.T) { testCapture(t, p, stempelCapture) })
}

func testCapture(t *testing.T, p python, write connector) {
	r := route{registry: servertest.Start(t).URL, topic: kafkatest.NewTopic(t)}
	peertest.Must(confluentClient(t, r.registry).UpdateDefaultCompatibility(schemaregistry.FullTransitive))
	keySchema, firstSchema := string(peertest.Must(os.ReadFile("testdata/key.avsc"))), envelopeSchema(idColumn, nameColumn, faxColumn)
	consumers := map[string]consumer{
		"Stempel":          stempelConsumer(r, keySchema, firstSchema),
		"Confluent Go":     confluentConsumer(t, r),
		"Confluent Python": p.consumer(r, keySchema, firstSchema),
	}

	offset := 0
	for i, step := range []struct {
		change  string
		columns []string
		key     string
		// refusal is the rule that the change breaks.
		refusal string
	}{
		{change: "CREATE TABLE", columns: []string{idColumn, nameColumn, faxColumn}},
		{change: "ADD seen timestamp", columns: []string{idColumn, nameColumn, faxColumn, seenColumn}},
		{change: "ADD tier smallint NOT NULL DEFAULT 1", columns: []string{idColumn, nameColumn, faxColumn, seenColumn, tierColumn}},
		{change: "DROP fax", columns: []string{idColumn, nameColumn, seenColumn, tierColumn}},
		{change: "ALTER name TYPE integer", columns: []string{idColumn, numericName, seenColumn, tierColumn}, refusal: "TYPE_MISMATCH"},
		{change: "ALTER id TYPE bigint", columns: []string{wideID, nameColumn, seenColumn, tierColumn}, refusal: "TYPE_MISMATCH"},
		{change: "ALTER id TYPE bigint, in the key", columns: []string{idColumn, nameColumn, seenColumn, tierColumn},
			key: strings.Replace(keySchema, `"int"`, `"long"`, 1), refusal: "TYPE_MISMATCH"},
		// The latest version has no fax, so only a transitive level sees this one.
		{change: "ADD fax bigint", columns: []string{idColumn, nameColumn, seenColumn, tierColumn, numericFax}, refusal: "MISSING_UNION_BRANCH"},
		{change: "ADD email text NOT NULL", columns: []string{idColumn, nameColumn, seenColumn, tierColumn, requiredEmail}, refusal: "READER_FIELD_MISSING_DEFAULT_VALUE"},
		{change: "DROP name", columns: []string{idColumn, seenColumn, tierColumn}, refusal: "READER_FIELD_MISSING_DEFAULT_VALUE"},
		{change: "ALTER tier TYPE integer", columns: []string{idColumn, nameColumn, seenColumn, wideTier}},
	} {
		inserted := firstRow{ID: int32(i), Name: "Zoë"}
		if slices.Contains(step.columns, faxColumn) {
			inserted.Fax = new("020 555 0100")
		}
		updated := inserted
		updated.Name = "Zoë de Wit"
		events := lifeOf(inserted.ID, anyRow{inserted, nil, 1}, anyRow{updated, new(int64(1_700_000_000_000_000)), 2})

		err := write(t, r, cmp.Or(step.key, keySchema), envelopeSchema(step.columns...), events)
		if step.refusal != "" {
			if err == nil || !strings.Contains(err.Error(), step.refusal) {
				t.Fatalf("%s: got %v, want a refusal for %s", step.change, err, step.refusal)
			}
			continue
		}
		if err != nil {
			t.Fatalf("%s: %v", step.change, err)
		}
		want := lifeOf(inserted.ID, inserted, updated)
		for name, read := range consumers {
			if got := read(t, offset, len(want)); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: %s read %s, want %s", step.change, name, peertest.Must(json.Marshal(got)), peertest.Must(json.Marshal(want)))
			}
		}
		offset += len(want)
	}

	for suffix, want := range map[string]int{"-key": 1, "-value": 5} {
		if got := peertest.Must(confluentClient(t, r.registry).GetAllVersions(r.topic.Name + suffix)); len(got) != want {
			t.Errorf("%s has versions %v, want %d", suffix, got, want)
		}
	}
	// Sink connectors choose column types by these properties.
	stored := peertest.Must(confluentClient(t, r.registry).GetSchemaMetadata(r.topic.Name+"-value", 3)).Schema
	for _, property := range []string{`"connect.type":"int16"`, `"connect.name":"io.debezium.time.MicroTimestamp"`, `"connect.parameters":{"allowed":`} {
		if !strings.Contains(stored, property) {
			t.Errorf("%s is gone from %s", property, stored)
		}
	}
}

func stempelCapture(t *testing.T, r route, keySchema, valueSchema string, events []event[anyRow]) error {
	c := stempelClient(r.registry)
	keys := peertest.Must(avroserde.NewSerializer[customerKey](c, keySchema, serde.ForKeys()))
	values := peertest.Must(avroserde.NewSerializer[*envelope[anyRow]](c, valueSchema))
	var records []*kgo.Record
	for _, e := range events {
		key, keyErr := keys.Append(t.Context(), nil, r.topic.Name, e.Key)
		value, valueErr := values.Append(t.Context(), nil, r.topic.Name, e.Value)
		if err := errors.Join(keyErr, valueErr); err != nil {
			if refusal, ok := errors.AsType[*client.Error](err); !ok || len(refusal.Findings) == 0 {
				t.Errorf("got %v, want an error with findings", err)
			}
			return err
		}
		records = append(records, &kgo.Record{Key: key, Value: value})
	}
	r.topic.Produce(t, records...)
	return nil
}

func (p python) capture(t *testing.T, r route, keySchema, valueSchema string, events []event[anyRow]) error {
	request := pythonRequest{Action: "produce", Registry: r.registry, Topic: r.topic.Name, Format: "AVRO", KeySchema: keySchema, ValueSchema: valueSchema}
	for _, e := range events {
		request.Records = append(request.Records, pythonRecord{peertest.Must(json.Marshal(e.Key)), peertest.Must(json.Marshal(e.Value))})
	}
	_, err := p.call(t, request)
	return err
}

func stempelConsumer(r route, keySchema, valueSchema string) consumer {
	c := stempelClient(r.registry)
	keys := peertest.Must(avroserde.NewDeserializer[customerKey](c, keySchema, serde.ForKeys()))
	values := peertest.Must(avroserde.NewDeserializer[*envelope[firstRow]](c, valueSchema))
	return func(t *testing.T, offset, count int) (events []event[firstRow]) {
		for _, record := range r.topic.Consume(t, offset, count) {
			key, err := keys.Decode(t.Context(), record.Topic, record.Key)
			peertest.Check(t, err)
			events = append(events, event[firstRow]{key, decode(t, values, record)})
		}
		return events
	}
}

func confluentConsumer(t *testing.T, r route) consumer {
	c := confluentClient(t, r.registry)
	keys := peertest.Must(avrov2.NewDeserializer(c, confluentserde.KeySerde, avrov2.NewDeserializerConfig()))
	values := peertest.Must(avrov2.NewDeserializer(c, confluentserde.ValueSerde, avrov2.NewDeserializerConfig()))
	return func(t *testing.T, offset, count int) (events []event[firstRow]) {
		for _, record := range r.topic.Consume(t, offset, count) {
			var e event[firstRow]
			peertest.Check(t, keys.DeserializeInto(record.Topic, record.Key, &e.Key))
			if record.Value != nil {
				e.Value = new(envelope[firstRow])
				peertest.Check(t, values.DeserializeInto(record.Topic, record.Value, e.Value))
			}
			events = append(events, e)
		}
		return events
	}
}

func (p python) consumer(r route, keySchema, valueSchema string) consumer {
	return func(t *testing.T, offset, count int) (events []event[firstRow]) {
		records, err := p.call(t, pythonRequest{
			Action: "consume", Registry: r.registry, Topic: r.topic.Name, Format: "AVRO",
			KeySchema: keySchema, ValueSchema: valueSchema, Offset: offset, Count: count,
		})
		peertest.Check(t, err)
		peertest.Check(t, json.Unmarshal(peertest.Must(json.Marshal(records)), &events))
		return events
	}
}
