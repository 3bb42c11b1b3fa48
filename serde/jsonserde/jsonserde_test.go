package jsonserde_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
	"github.com/stempel-registry/stempel/serde/jsonserde"
)

type order struct {
	ID    int64  `json:"id"`
	State string `json:"state,omitempty"`
}

const orderSchema = `{"title":"Order","type":"object","required":["id"],"properties":{"id":{"$ref":"id.json"}}}`

var (
	withID  = serde.WithReferences(schema.Reference{Name: "id.json", Subject: "id", Version: 1})
	formats = []serde.Transcoder{jsonserde.Transcoder{}}
)

func start(t testing.TB) *client.Client {
	c := st.Connect(t, servertest.Start(t).URL)
	st.Register(t, c, "id", schema.JSON, `{"type":"integer","minimum":1}`)
	return c
}

func encode(t testing.TB, c *client.Client, text string, id int64, options ...serde.Option) ([]byte, error) {
	return st.Must(jsonserde.NewSerializer[*order](c, text, append(options, withID)...)).Append(t.Context(), nil, "t", &order{ID: id})
}

func TestInvalidUTF8IsRefusedAndNotReplaced(t *testing.T) {
	s := st.Must(jsonserde.NewSerializer[any](start(t), `{}`, serde.SkipValidation()))
	for _, bad := range []any{order{State: "caf\xe9"}, map[string]int{"\xff": 1}, json.RawMessage("\"\xff\"")} {
		_, err := s.Append(t.Context(), nil, "t", bad)
		st.WantError(t, err, serde.ErrMismatch, "UTF-8")
	}
	for _, good := range []any{"café \ufffd", `\ufffd`, json.RawMessage(`"\ufffd"`)} {
		if _, err := s.Append(t.Context(), []byte{0xff}, "t", good); err != nil {
			t.Errorf("%q: %v", good, err)
		}
	}
}

func TestReadersFillDefaultsAndKeepDigits(t *testing.T) {
	c, ctx := start(t), t.Context()
	message := st.Must(encode(t, c, orderSchema, 1<<53+1, serde.WithNaming(serde.RecordName)))
	if st.Must(c.Latest(ctx, "Order")); string(message[5:]) != `{"id":9007199254740993}` {
		t.Errorf("%q", message)
	}
	if got := st.Must(st.Must(jsonserde.NewDeserializer[order](c, `{"properties":{"state":{"default":"new"}}}`)).Decode(ctx, "t", message)); got != (order{1<<53 + 1, "new"}) {
		t.Error(got)
	}
	if got := st.Must(st.Must(jsonserde.NewDeserializer[any](c, "")).Decode(ctx, "t", message)); !reflect.DeepEqual(got, map[string]any{"id": json.Number("9007199254740993")}) {
		t.Errorf("%#v", got)
	}
	_, err := st.Must(jsonserde.NewDeserializer[order](c, `{"required":["state"]}`)).Decode(ctx, "t", message)
	st.WantError(t, err, serde.ErrMismatch, "state")
}

func TestValidation(t *testing.T) {
	c, ctx := start(t), t.Context()
	_, err := encode(t, c, orderSchema, 0)
	st.WantError(t, err, serde.ErrMismatch, "minimum")
	invalid := st.Must(encode(t, c, orderSchema, 0, serde.SkipValidation()))
	_, err = st.Must(jsonserde.NewDeserializer[order](c, "")).Decode(ctx, "t", invalid)
	st.WantError(t, err, serde.ErrCorrupt, "minimum")
	trusting := st.Must(jsonserde.NewDeserializer[order](c, "", serde.SkipValidation()))
	st.Must(trusting.Decode(ctx, "t", invalid))
	_, err = trusting.Decode(ctx, "t", invalid[:len(invalid)-1])
	st.WantError(t, err, serde.ErrCorrupt, "EOF")

	st.Register(t, c, "t-value", schema.JSON, `{"required":["state"]}`)
	_, err = encode(t, c, orderSchema, 1, serde.UseLatest(), serde.SkipValidation())
	st.WantError(t, err, serde.ErrMismatch, "state")
}

func TestLinesKeepTheirSpelling(t *testing.T) {
	c, ctx := start(t), t.Context()
	prefix := st.Must(encode(t, c, orderSchema, 1))[:5]
	s, d := st.Must(serde.NewJSONSerializer(c, formats, serde.UseLatest())), st.Must(serde.NewJSONDeserializer(c, formats))
	const spaced, compact = "{ \"id\": 123456789012345678901234567890,\n\"x\": 1.10 }", `{"id":123456789012345678901234567890,"x":1.10}`
	if got := st.Must(s.Append(ctx, nil, "t", serde.JSON(spaced))); string(got[5:]) != compact {
		t.Errorf("%q", got)
	}
	if got := st.Must(d.Decode(ctx, "t", append(prefix, spaced...))); string(got) != compact {
		t.Errorf("%q", got)
	}
	_, err := s.Append(ctx, nil, "t", serde.JSON(`{}`))
	st.WantError(t, err, serde.ErrMismatch, "id")
}

func FuzzPayload(f *testing.F) {
	c := start(f)
	seed := st.Must(encode(f, c, orderSchema, 1))
	d := st.Must(jsonserde.NewDeserializer[order](c, `{"properties":{"state":{"default":"new"},"more":{"items":{"$ref":"#"}}}}`))
	f.Add([]byte(`{"id":1,"more":[{},{"state":1e9}]}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		_, err := d.Decode(t.Context(), "t", append(seed[:5:5], payload...))
		if err == nil && !json.Valid(payload) || err != nil && !errors.Is(err, serde.ErrCorrupt) && !errors.Is(err, serde.ErrMismatch) {
			t.Fatal(err)
		}
	})
}
