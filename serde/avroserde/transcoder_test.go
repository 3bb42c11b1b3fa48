package avroserde_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/avro"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
)

var formats = []serde.Transcoder{avroserde.Transcoder{}}

var everything = record(`{"name":"id","type":"long"},{"name":"raw","type":"bytes","default":"\u00ff"},
	{"name":"at","type":{"type":"long","logicalType":"timestamp-micros"},"default":1},
	{"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":6,"scale":2},"default":"\u0001"},
	{"name":"state","type":{"type":"enum","name":"State","symbols":["A","B"]},"default":"B"},
	{"name":"again","type":"State","default":"A"},
	{"name":"any","type":["null","int","long","float","double","string",{"type":"fixed","name":"x.Two","size":2}],"default":null},
	{"name":"tags","type":{"type":"map","values":{"type":"array","items":"boolean"}},"default":{}},
	{"name":"next","type":["null","Order"],"default":null}`)

const defaults = `"raw":"\u00ff","at":1,"price":"\u0001","state":"B","again":"A"`

// transcoder works on bare payloads.
type transcoder struct {
	serde.Encoder[serde.JSON]
	decode serde.Decoder[serde.JSON]
}

func transcoderOf(text string) transcoder {
	b := serde.Binding{Format: schema.Avro, Registered: schema.Source{Text: text}}
	return transcoder{st.Must(avroserde.Transcoder{}.FromJSON(b)), st.Must(avroserde.Transcoder{}.ToJSON(b))}
}

func (c transcoder) print(payload []byte) (text serde.JSON, err error) {
	err = c.decode(nil, payload, &text)
	return text, err
}

func TestJSONComesBackAsItWasAndAgreesWithTheCodec(t *testing.T) {
	c, codec := transcoderOf(everything), avro.MustParse(everything)
	for _, union := range []string{
		`null`, `{"int":-1}`, `{"long":1}`, `{"float":0.1}`, `{"double":0.1}`, `{"double":-0}`, `{"double":"NaN"}`, `{"float":"-Infinity"}`,
		`{"string":"é\n\""}`, `{"x.Two":"a\u0080"}`,
	} {
		line := `{"id":-9223372036854775807,` + defaults + `,"any":` + union + `,"tags":{"k":[true,false]},"next":{"shop.Order":{"id":1,` + defaults + `,"any":null,"tags":{},"next":null}}}`
		payload := st.Must(c.Append(nil, serde.JSON(line)))
		if got := st.Must(c.print(payload)); string(got) != line {
			t.Errorf("%s\ncame back as\n%s", line, got)
		}
		var value any
		if err := codec.DecodeJSON([]byte(line), &value, avro.TaggedUnions()); err != nil {
			t.Fatal(err)
		}
		if want := st.Must(codec.Encode(value)); !bytes.Equal(payload, want) && !strings.Contains(union, "NaN") {
			t.Errorf("%s: got %x, the codec writes %x", union, payload, want)
		}
	}
}

func TestJSONAsPeopleWriteIt(t *testing.T) {
	c := transcoderOf(everything)
	for line, want := range map[string]string{
		`{"id":1}`: defaults + `,"any":null,"tags":{},"next":null}`,
		` { "any" : { "long" : 2 } , "id" : 1 }` + "\r":     `"any":{"long":2}`,
		`{"id":1,"any":9007199254740993}`:                   `"any":{"long":9007199254740993}`,
		`{"id":1,"any":0.1}`:                                `"any":{"double":0.1}`,
		`{"id":1,"next":{"id":2}}`:                          `"next":{"shop.Order":{"id":2,`,
		`{"price":0.65,"at":"1970-01-01T00:00:01Z","id":1}`: `"at":1000000,"price":"A"`,
	} {
		if got := st.Must(c.print(st.Must(c.Append(nil, serde.JSON(line))))); !strings.Contains(string(got), want) {
			t.Errorf("%s became %s", line, got)
		}
	}
	for line, cause := range map[string]string{
		`{"id":"sent"}`: `: "sent" is not a value of long`, `{"id":{"a":	1}}`: `: {"a": 1} is not`, `{"id":"\u001b"}`: `: "\x1b" is not`,
		`{}`: "field id: it is missing", `{"id":1,"idd":2}`: `no field "idd"`, `{"id":1.5}`: "not a value of long", `{"id":1,"id":2}`: "duplicate",
		`{"id":1,"raw":"€"}`: "no byte", `{"id":1,"state":"C"}`: "shop.State", `{"id":1,"any":{"int":2147483648}}`: "value of int",
		`{"id":1,"any":true}`: "no branch", `{"id":1,"any":{"int":1,"long":1}}`: "more members", `{"id":1}{}`: "more text", ``: "no JSON value",
		`{"id":1`: "EOF", `{"id":1,"tags":{"k":[}}`: "invalid", `{"id":1,"next":{"id":"x"}}`: "field next.id", `{"id":1,"price":0.001}`: "scale",
	} {
		if _, err := c.Append(nil, serde.JSON(line)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", line, err, cause)
		}
	}
}

func TestItemsWithoutBytesAreBounded(t *testing.T) {
	c := transcoderOf(`{"type":"array","items":"null"}`)
	st.Must(c.print(append(binary.AppendVarint(nil, 4096), 0)))
	if _, err := c.print(append(binary.AppendVarint(nil, 100_000), 0)); err == nil {
		t.Error("four bytes became 100,000 items")
	}
}

func FuzzPayload(f *testing.F) {
	c, registry := transcoderOf(everything), start(f)
	prefix := serde.ID(int32(st.Register(f, registry, "t", schema.Avro, everything).ID)).Append(nil)
	values, orders := st.Must(avroserde.NewDeserializer[any](registry, "")), st.Must(avroserde.NewDeserializer[order](registry, record(idField+","+noteField)))
	f.Add(st.Must(c.Append(nil, serde.JSON(`{"id":1,"any":0.5,"tags":{"k":[true]},"next":{"id":2,"any":"s"}}`))))
	f.Fuzz(func(t *testing.T, payload []byte) {
		message := slices.Concat(prefix, payload)
		_, valueErr := values.Decode(t.Context(), "", message)
		_, orderErr := orders.Decode(t.Context(), "", message)
		for _, err := range []error{valueErr, orderErr} {
			if err != nil && !errors.Is(err, serde.ErrCorrupt) && !errors.Is(err, serde.ErrMismatch) {
				t.Fatal(err)
			}
		}
		text, err := c.print(payload)
		if err != nil {
			return
		}
		again, err := c.Append(nil, text)
		if err != nil && strings.Contains(err.Error(), "duplicate") {
			return
		}
		if err != nil || !bytes.Equal(st.Must(c.print(again)), text) {
			t.Fatalf("%s does not come back: %v", text, err)
		}
	})
}

func FuzzJSON(f *testing.F) {
	c := transcoderOf(everything)
	f.Add([]byte(`{"any":{"x.Two":"ab"},"id":1,"price":1.5,"tags":{"k":[true]},"next":{"id":2,"any":0.5}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if payload, err := c.Append(nil, text); err == nil {
			if again := st.Must(c.Append(nil, st.Must(c.print(payload)))); !bytes.Equal(again, payload) {
				t.Fatalf("%x came back as %x", payload, again)
			}
		}
	})
}

func BenchmarkTranscoder(b *testing.B) {
	c := transcoderOf(everything)
	text := serde.JSON(`{"id":1700000000000,` + defaults + `,"any":{"string":"a customer"},"tags":{"k":[true]},"next":null}`)
	payload := st.Must(c.Append(nil, text))
	b.Run("ToJSON", func(b *testing.B) {
		for b.Loop() {
			_ = c.decode(nil, payload, &text)
		}
	})
	b.Run("FromJSON", func(b *testing.B) {
		for b.Loop() {
			payload = st.Must(c.Append(payload[:0], text))
		}
	})
}
