package protoserde_test

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

func TestGlueCountsAllMessagesByName(t *testing.T) {
	c, ctx := start(t), t.Context()
	st.Register(t, c, "t-value", schema.Protobuf, head+`message a {} message B { message C {} map<string, int32> big = 1; message A { message D {} } } message B_ {}`)
	d := st.Must(protoserde.NewDeserializer[proto.Message](c))
	var prefix []byte
	for name, index := range map[string]byte{"B": 0, "B.A": 1, "B.A.D": 2, "B.C": 4, "B_": 5, "a": 6} {
		for _, framing := range []serde.Framing{serde.GlueZlib, serde.Glue} {
			s := st.Must(serde.NewJSONSerializer(c, formats, serde.UseLatest(), serde.MessageType(name), serde.WithFraming(framing)))
			prefix = st.Must(s.Append(ctx, nil, "t", serde.JSON("{}")))
			if got := st.Must(d.Decode(ctx, "t", prefix)); string(proto.MessageName(got)) != "shop."+name {
				t.Errorf("%s is read as %s", name, proto.MessageName(got))
			}
		}
		if !slices.Equal(prefix[18:], []byte{index}) {
			t.Errorf("%s has the index %x", name, prefix[18:])
		}
	}
	for index, cause := range map[string]string{"": "truncated", "\x03": "shop.B.BigEntry", "\x07": "no message", "\x80\x01": "index 128", "\xff\xff\xff\xff\x7f": "out of range"} {
		_, err := d.Decode(ctx, "t", append(prefix[:18:18], index...))
		st.WantError(t, err, serde.ErrCorrupt, cause)
	}
}

func TestGlueWithGeneratedTypes(t *testing.T) {
	c, ctx := start(t), t.Context()
	message := st.Must(st.Must(protoserde.NewSerializer[*wrapperspb.StringValue](c, serde.WithFraming(serde.Glue))).Append(ctx, nil, "t", wrapperspb.String("a")))
	// Bool, Bytes, Double, Float, Int32 and Int64 come first.
	if string(message[18:]) != "\x06\x0a\x01a" || st.Must(st.Must(protoserde.NewDeserializer[*wrapperspb.StringValue](c)).Decode(ctx, "t", message)).GetValue() != "a" {
		t.Errorf("%x", message)
	}
	_, err := st.Must(protoserde.NewDeserializer[*wrapperspb.BytesValue](c)).Decode(ctx, "t", message)
	st.WantError(t, err, serde.ErrMismatch, "is a google.protobuf.StringValue")

	_, err = st.Must(protoserde.NewSerializer[*wrapperspb.StringValue](c, serde.WithFraming(serde.Azure))).Append(ctx, nil, "azure", wrapperspb.String("a"))
	st.WantError(t, err, serde.ErrMismatch, "only Avro and JSON")
	if subjects := st.Must(c.Subjects(ctx, client.SubjectsRequest{})); len(subjects) != 1 {
		t.Error(subjects)
	}
}

func BenchmarkFramings(b *testing.B) {
	c, ctx := start(b), b.Context()
	d := st.Must(protoserde.NewDeserializer[*wrapperspb.StringValue](c))
	for size, value := range map[string]*wrapperspb.StringValue{"small": wrapperspb.String("tea"), "large": wrapperspb.String(strings.Repeat(lineJSON, 1000))} {
		for name, framing := range map[string]serde.Framing{"confluent": serde.Confluent, "glue": serde.Glue, "zlib": serde.GlueZlib} {
			s := st.Must(protoserde.NewSerializer[*wrapperspb.StringValue](c, serde.WithFraming(framing)))
			message, into := st.Must(s.Append(ctx, nil, "t", value)), new(wrapperspb.StringValue)
			st.Must(d.Decode(ctx, "t", message))
			b.Run(size+"/"+name+"/encode", func(b *testing.B) {
				for b.Loop() {
					message = st.Must(s.Append(ctx, message[:0], "t", value))
				}
			})
			b.Run(size+"/"+name+"/decode", func(b *testing.B) {
				for b.Loop() {
					st.Must(0, d.DecodeInto(ctx, "t", message, &into))
				}
			})
		}
	}
}
