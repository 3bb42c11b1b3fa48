package avroserde_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
)

type order struct {
	ID   int64   `avro:"id"`
	Note *string `avro:"note"`
}

const idField, noteField = `{"name":"id","type":"long"}`, `{"name":"note","type":["null","string"],"default":null}`

func record(fields string) string {
	return `{"type":"record","name":"Order","namespace":"shop","fields":[` + fields + `]}`
}

func start(t testing.TB) *client.Client { return st.Connect(t, servertest.Start(t).URL) }

func encode[T any](t *testing.T, c *client.Client, topic, text string, value T, options ...serde.Option) ([]byte, error) {
	return st.Must(avroserde.NewSerializer[T](c, text, options...)).Append(t.Context(), nil, topic, value)
}

func decode[T any](t *testing.T, c *client.Client, text string, message []byte, options ...serde.Option) (T, error) {
	return st.Must(avroserde.NewDeserializer[T](c, text, options...)).Decode(t.Context(), "", message)
}

func TestReadersResolveTheWritersSchema(t *testing.T) {
	c := start(t)
	message := st.Must(encode(t, c, "t", record(`{"name":"gone","type":"string"},{"name":"id","type":"int"}`), map[string]any{"gone": "x", "id": 5}))
	reader := record(idField + `,{"name":"note","type":["string","null"],"default":"none"}`)
	if got := st.Must(decode[order](t, c, reader, message)); got.ID != 5 || *got.Note != "none" {
		t.Error(got)
	}
	if got := st.Must(decode[any](t, c, "", message)); !reflect.DeepEqual(got, map[string]any{"gone": "x", "id": int32(5)}) {
		t.Error(got)
	}
	reused := order{1, new("old")}
	if err := st.Must(avroserde.NewDeserializer[order](c, "")).DecodeInto(t.Context(), "t", message, &reused); err != nil || reused != (order{ID: 5}) {
		t.Error(reused, err)
	}
}

func TestAReaderThatDoesNotFitFails(t *testing.T) {
	c := start(t)
	millis := record(`{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}}`)
	message := st.Must(encode(t, c, "t", millis, map[string]any{"at": time.Now()}))
	_, err := decode[any](t, c, record(`{"name":"at","type":{"type":"long","logicalType":"timestamp-micros"}}`), message)
	st.WantError(t, err, serde.ErrMismatch, "timestamp-micros")
	_, err = decode[order](t, c, record(idField), message)
	st.WantError(t, err, serde.ErrMismatch, "id")
	_, err = decode[order](t, c, "", message)
	st.WantError(t, err, serde.ErrMismatch, "no field id")
	_, err = decode[int](t, c, "", message)
	st.WantError(t, err, serde.ErrMismatch, "int")
	other := st.Register(t, c, "json", schema.JSON, `{}`)
	_, err = decode[any](t, c, "", append(serde.ID(int32(other.ID)).Append(nil), '1'))
	st.WantError(t, err, serde.ErrMismatch, "it is JSON")
}

func TestLatestNeverLosesOrMisplacesAField(t *testing.T) {
	c, own, value := start(t), record(idField+","+noteField), order{3, new("n")}
	for cause, latest := range map[string]string{
		"note, whose value would be lost": record(idField),
		"extra":                           record(idField + "," + noteField + `,{"name":"extra","type":"int"}`),
		"id":                              record(`{"name":"id","type":"boolean"},` + noteField),
	} {
		st.Register(t, c, "t-value", schema.Avro, latest)
		for _, text := range []string{own, ""} {
			_, err := encode(t, c, "t", text, value, serde.UseLatest())
			st.WantError(t, err, serde.ErrMismatch, cause)
		}
	}
	st.Register(t, c, "t-value", schema.Avro, record(`{"name":"memo","aliases":["note"],"type":["string","null"]},`+idField))
	if got := st.Must(encode(t, c, "t", own, value, serde.UseLatest())); string(got[5:]) != "\x00\x02n\x06" {
		t.Errorf("%q", got)
	}
	_, err := encode(t, c, "maps", own, map[string]any{"id": 1, "noet": "typo"})
	st.WantError(t, err, serde.ErrMismatch, "noet")
}

type typed[T any] struct {
	Value T `avro:"value"`
}

type garbled int

func (garbled) MarshalText() ([]byte, error) { return []byte{0xff}, nil }

func errorOf(_ []byte, err error) error { return err }

func TestAValueThatWouldChangeIsRefused(t *testing.T) {
	const notText, tooLarge = "not UTF-8", "too large"
	c := start(t)
	for i, tried := range []struct {
		typ       string
		bad, good any
		cause     string
	}{
		{`"string"`, "caf\xe9", "café \ufffd", notText},
		{`"string"`, []byte{0xff}, []byte("a"), notText},
		{`["null","string"]`, new("\xc3"), nil, notText},
		{`{"type":"array","items":"string"}`, []string{"a", "\xed\xa0\x80"}, []string{"", strings.Repeat("é", 99)}, notText},
		{`{"type":"map","values":"bytes"}`, map[string][]byte{"\xff": nil}, map[string][]byte{"a": {0xff}}, notText},
		{`"float"`, 1e39, math.Inf(1), tooLarge},
		{`"float"`, json.Number("-1e39"), float64(math.MaxFloat32), tooLarge},
		{`"double"`, json.Number("1e309"), math.Inf(-1), tooLarge},
		{`["null","float"]`, new(-1e300), new(math.Inf(-1)), tooLarge},
		{`{"type":"array","items":"float"}`, []float64{math.Inf(1), 1e39}, []float64{math.NaN(), math.Inf(1), 0.1}, tooLarge},
		{`{"type":"map","values":["float","double"]}`, map[string]any{"a": map[string]any{"float": 1e39}}, map[string]any{"a": 1e39, "b": math.Inf(1)}, "no matching branch"},
	} {
		type holder struct {
			Hash  [2]byte `avro:"hash"`
			Value any     `avro:"value"`
		}
		topic, text := fmt.Sprint("t", i), record(`{"name":"hash","type":{"type":"fixed","name":"F","size":2}},{"name":"value","type":`+tried.typ+`}`)
		_, err := encode(t, c, topic, text, &holder{[2]byte{0xff, 0xff}, tried.bad})
		st.WantError(t, err, serde.ErrMismatch, tried.cause)
		if _, err := encode(t, c, topic, text, &holder{[2]byte{0xff, 0xff}, tried.good}); err != nil {
			t.Errorf("%s refuses %v: %v", tried.typ, tried.good, err)
		}
	}
	_, err := encode(t, c, "rate", record(`{"name":"value","type":"float"}`), typed[float64]{1e39})
	st.WantError(t, err, serde.ErrMismatch, tooLarge)
	_, err = encode(t, c, "rate", record(`{"name":"value","type":"float"}`), &typed[json.Number]{"1e39"})
	st.WantError(t, err, serde.ErrMismatch, tooLarge)
	text, texts := record(`{"name":"value","type":"string"}`), record(`{"name":"value","type":{"type":"array","items":["null","string"]}}`)
	type embedding struct{ typed[string] }
	for _, err := range []error{
		errorOf(encode(t, c, "text", text, &embedding{typed[string]{"\xff"}})),
		errorOf(encode(t, c, "text", text, &typed[[]byte]{[]byte{0xff}})),
		errorOf(encode(t, c, "text", text, &typed[garbled]{1})),
		errorOf(encode(t, c, "texts", texts, &typed[[]*string]{[]*string{nil, new("\xff")}})),
	} {
		st.WantError(t, err, serde.ErrMismatch, notText)
	}
	st.Must(encode(t, c, "binary", record(`{"name":"value","type":"bytes"}`), &typed[string]{"\xff"}))
	if got := st.Must(decode[any](t, c, "", st.Must(encode(t, c, "either", `["float","double"]`, json.Number("1e39"))))); got != 1e39 {
		t.Errorf("1e39 came back as %v", got)
	}
	st.Register(t, c, "promoted-value", schema.Avro, record(`{"name":"a","type":"string"}`))
	_, err = encode(t, c, "promoted", record(`{"name":"a","type":"bytes"}`), map[string]any{"a": []byte{0xff}}, serde.UseLatest())
	st.WantError(t, err, serde.ErrMismatch, "field a: a string is "+notText)
}

func TestReferences(t *testing.T) {
	c := start(t)
	st.Register(t, c, ":.dev:order", schema.Avro, record(idField+","+noteField))
	options := []serde.Option{serde.WithSubject(":.dev:batch"), serde.WithReferences(schema.Reference{Name: "shop.Order", Subject: "order", Version: 1})}
	const batch = `{"type":"array","items":"shop.Order"}`
	message := st.Must(encode(t, c, "t", batch, []order{{ID: 1}}, options...))
	for _, reader := range []string{batch, ""} {
		if got := st.Must(decode[[]order](t, c, reader, message, options...)); len(got) != 1 || got[0].ID != 1 {
			t.Error(got)
		}
	}
	if got := st.Must(encode[[]order](t, c, "t", batch, nil, options...)); string(got[5:]) != "\x00" {
		t.Errorf("a nil slice is %q", got)
	}
}

func TestTopLevelBytesAreRaw(t *testing.T) {
	c := start(t)
	for _, value := range []string{"\xff\x00raw", ""} {
		message := st.Must(encode(t, c, "t", `"bytes"`, []byte(value)))
		if got := st.Must(decode[[]byte](t, c, "", message)); string(message[5:]) != value || string(got) != value || got == nil {
			t.Errorf("%q read as %#v", message, got)
		}
	}
}

func TestHugeClaimsAllocateLittle(t *testing.T) {
	c := start(t)
	values, lines := st.Must(avroserde.NewDeserializer[any](c, "")), st.Must(serde.NewJSONDeserializer(c, formats))
	for _, text := range []string{`"string"`, `{"type":"array","items":"null"}`, `{"type":"array","items":"long"}`, `{"type":"map","values":"null"}`, record(`{"name":"self","type":"Order"}`)} {
		prefix := serde.ID(int32(st.Register(t, c, "t", schema.Avro, text).ID)).Append(nil)
		for _, claim := range []int64{1 << 30, -1 << 30, 1<<63 - 1, -1 << 63} {
			message := append(binary.AppendVarint(prefix, claim), 2, 0)
			if size := st.Allocated(func() {
				_, err := values.Decode(t.Context(), "", message)
				st.WantError(t, err, serde.ErrCorrupt, "")
				_, err = lines.Decode(t.Context(), "", message)
				st.WantError(t, err, serde.ErrCorrupt, "")
			}); size > 4<<20 {
				t.Errorf("%s with %d: %d bytes", text, claim, size)
			}
		}
	}
}

func TestWarmCallsDoNotAllocate(t *testing.T) {
	c, text := start(t), record(idField+","+noteField)
	s, d := st.Must(avroserde.NewSerializer[*order](c, text)), st.Must(avroserde.NewDeserializer[order](c, text))
	buffer, value, into := make([]byte, 0, 64), &order{ID: 1}, new(order)
	if count := testing.AllocsPerRun(100, func() {
		if err := d.DecodeInto(t.Context(), "t", st.Must(s.Append(t.Context(), buffer, "t", value)), into); err != nil || *into != *value {
			t.Fatal(into, err)
		}
	}); count > 0 {
		t.Errorf("%v allocations", count)
	}
}

func TestManyArraysOfNullsAreBoundedTogether(t *testing.T) {
	c := start(t)
	registered := st.Register(t, c, "t", schema.Avro, `{"type":"array","items":{"type":"array","items":"null"}}`)
	d, prefix := st.Must(avroserde.NewDeserializer[any](c, "")), serde.ID(int32(registered.ID)).Append(nil)
	if got := st.Must(d.Decode(t.Context(), "", append(prefix, 2, 2, 0, 0))); !reflect.DeepEqual(got, []any{[]any{nil}}) {
		t.Error(got)
	}
	message := binary.AppendVarint(prefix, 1000)
	for range 1000 {
		message = append(binary.AppendVarint(message, 4000), 0)
	}
	_, err := d.Decode(t.Context(), "", append(message, 0))
	st.WantError(t, err, serde.ErrCorrupt, "far more values")
}

func TestASymbolIsNotWrittenAsTheDefault(t *testing.T) {
	c := start(t)
	with := func(symbols string) string {
		return record(`{"name":"state","type":["null",{"type":"enum","name":"State","default":"NEW","symbols":[` + symbols + `]}]}`)
	}
	write := func(registered string) ([]byte, error) {
		st.Register(t, c, "t-value", schema.Avro, with(registered))
		s := st.Must(avroserde.NewSerializer[map[string]any](c, with(`"NEW","PAID"`), serde.UseLatest()))
		return s.Append(t.Context(), nil, "t", map[string]any{"state": "PAID"})
	}
	_, err := write(`"NEW"`)
	st.WantError(t, err, serde.ErrMismatch, "state.PAID")
	if got := st.Must(write(`"NEW","SENT","PAID"`)); string(got[5:]) != "\x02\x04" {
		t.Errorf("%x", got)
	}
}
