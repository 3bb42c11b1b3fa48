package protoserde_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/wrapperspb"
	"google.golang.org/protobuf/types/pluginpb"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

const head = `syntax = "proto3"; package shop; `

var files = map[string]string{
	"shop/money.proto": head + `message Money { int64 cents = 1; }`,
	"shop/item.proto":  head + `import "shop/money.proto"; message Item { Money price = 1; }`,
	"shop/order.proto": head + `import "shop/item.proto"; import "shop/money.proto"; import "google/protobuf/timestamp.proto";
		message Other {} message Order { message Line { Item item = 1; map<string, Money> fees = 2; google.protobuf.Timestamp made_at = 3; bytes raw = 4; } }`,
}

const lineJSON = `{"item":{"price":{"cents":"9007199254740993"}},"fees":{"a":{}},"made_at":"2020-01-01T00:00:00Z","raw":"/w=="}`

func line(t testing.TB) proto.Message {
	resolver := protocompile.WithStandardImports(&protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(files)})
	file := st.Must((&protocompile.Compiler{Resolver: resolver}).Compile(t.Context(), "shop/order.proto"))[0]
	message := dynamicpb.NewMessage(file.Messages().Get(1).Messages().Get(0))
	if err := protojson.Unmarshal([]byte(lineJSON), message); err != nil {
		t.Fatal(err)
	}
	return message
}

func start(t testing.TB) *client.Client { return st.Connect(t, servertest.Start(t).URL) }

var formats = []serde.Transcoder{protoserde.Transcoder{}}

func TestImportsNestedTypesAndJSON(t *testing.T) {
	c, ctx := start(t), t.Context()
	message := st.Must(st.Must(protoserde.NewSerializer[proto.Message](c)).Append(ctx, nil, "t", line(t)))
	if string(message[5:8]) != "\x04\x02\x00" {
		t.Errorf("indexes in %x", message)
	}
	if got := st.Must(c.Subjects(ctx, client.SubjectsRequest{})); !slices.Equal(got, []string{"shop/item.proto", "shop/money.proto", "t-value"}) {
		t.Error(got)
	}
	st.Must(st.Must(protoserde.NewSerializer[proto.Message](c, serde.LookupOnly())).Append(ctx, nil, "t", line(t)))
	if got := st.Must(st.Must(protoserde.NewDeserializer[proto.Message](c)).Decode(ctx, "t", message)); proto.MessageName(got) != "shop.Order.Line" {
		t.Error(got)
	}
	lines := st.Must(serde.NewJSONDeserializer(c, formats))
	payload, header, err := st.Must(serde.NewJSONSerializer(c, formats, serde.UseLatest(), serde.MessageType("Order.Line"))).AppendWithHeader(ctx, nil, "t", serde.JSON(lineJSON))
	if err != nil {
		t.Fatal(err)
	}
	for _, got := range []serde.JSON{st.Must(lines.Decode(ctx, "t", message)), st.Must(lines.Decode(ctx, "t", payload, header))} {
		if string(got) != lineJSON {
			t.Errorf("%s", got)
		}
	}
	_, err = lines.Decode(ctx, "t", append(message, 9<<3, 1))
	st.WantError(t, err, serde.ErrMismatch, "no field 9")
	_, err = lines.Decode(ctx, "t", append(message[:5:5], 2, 18))
	st.WantError(t, err, serde.ErrCorrupt, "index 9")
}

func TestGeneratedTypes(t *testing.T) {
	c, ctx := start(t), t.Context()
	s, d := st.Must(protoserde.NewSerializer[proto.Message](c)), st.Must(protoserde.NewDeserializer[*pluginpb.CodeGeneratorResponse_File](c))
	value, into := &pluginpb.CodeGeneratorResponse_File{Name: new("a")}, &pluginpb.CodeGeneratorResponse_File{Content: new("old")}
	if err := d.DecodeInto(ctx, "t", st.Must(s.Append(ctx, nil, "t", value)), &into); err != nil || !proto.Equal(into, value) {
		t.Error(into, err)
	}
	_, err := d.Decode(ctx, "t", st.Must(s.Append(ctx, nil, "t", &pluginpb.Version{})))
	st.WantError(t, err, serde.ErrMismatch, "is a google.protobuf.compiler.Version")
	payload, header, err := s.AppendWithHeader(ctx, nil, "t", &pluginpb.CodeGeneratorResponse_File{})
	if err != nil || payload == nil || st.Must(d.Decode(ctx, "t", payload, header)) == nil {
		t.Errorf("an empty message became a tombstone: %v", err)
	}
	if st.Must(s.Append(ctx, nil, "t", nil)) != nil || st.Must(s.Append(ctx, nil, "t", (*pluginpb.Version)(nil))) != nil {
		t.Error("nil is no tombstone")
	}
	_, err = s.Append(ctx, nil, "required", &descriptorpb.UninterpretedOption_NamePart{})
	st.WantError(t, err, serde.ErrMismatch, "required field")
}

func TestAnotherVersionOfTheFile(t *testing.T) {
	c, ctx := start(t), t.Context()
	register := func(messages string) []byte {
		return serde.ID(int32(st.Register(t, c, "t-value", schema.Protobuf, `syntax = "proto3"; package google.protobuf; `+messages).ID)).Append(nil)
	}
	write := func() ([]byte, error) {
		return st.Must(protoserde.NewSerializer[*wrapperspb.Int64Value](c, serde.UseLatest())).Append(ctx, nil, "t", wrapperspb.Int64(3))
	}
	d := st.Must(protoserde.NewDeserializer[*wrapperspb.Int64Value](c))
	register(`message BoolValue { string value = 1; } message Int64Value { int64 value = 1; string more = 2; }`)
	if got := st.Must(write()); string(got[5:]) != "\x02\x02\x08\x03" || st.Must(d.Decode(ctx, "t", got)).GetValue() != 3 {
		t.Errorf("%x", got)
	}
	for messages, cause := range map[string]string{
		`message Else {}`: "no message", `message Int64Value {}`: "no field", `message Int64Value { int32 value = 1; }`: "int32",
	} {
		register(messages)
		_, err := write()
		st.WantError(t, err, serde.ErrMismatch, cause)
	}
	_, err := d.Decode(ctx, "t", append(register(`message Int64Value { sint64 value = 1; }`), 0, 8, 3))
	st.WantError(t, err, serde.ErrMismatch, "sint64")
}

func TestWarmCallsDoNotAllocate(t *testing.T) {
	c := start(t)
	s, d := st.Must(protoserde.NewSerializer[*wrapperspb.Int64Value](c)), st.Must(protoserde.NewDeserializer[*wrapperspb.Int64Value](c))
	buffer, value, into := make([]byte, 0, 64), wrapperspb.Int64(3), new(*wrapperspb.Int64Value)
	if count := testing.AllocsPerRun(100, func() {
		if err := d.DecodeInto(t.Context(), "t", st.Must(s.Append(t.Context(), buffer, "t", value)), into); err != nil {
			t.Fatal(err)
		}
	}); count > 0 {
		t.Errorf("%v allocations", count)
	}
}

func TestAMapKeyOfTwoWireTypesIsCorrupt(t *testing.T) {
	const entry = "\x0a\x05\x0a\x01k\x08\x01"
	b := serde.Binding{Format: schema.Protobuf, Registered: schema.Source{Text: head + `import "google/protobuf/any.proto"; message M { map<string, string> m = 1; google.protobuf.Any any = 2; }`}}
	payloads, decode := st.Must(protoserde.NewPayloads(b)), st.Must(protoserde.Transcoder{}.ToJSON(b))
	_, plainErr := payloads.Unmarshal(serde.IndexesOf(0), []byte(entry))
	_, unpackErr := payloads.Unpack("/shop.M", []byte(entry))
	packedErr := decode(serde.IndexesOf(0), []byte("\x12\x12\x0a\x07/shop.M\x12\x07"+entry), new(serde.JSON))
	for _, err := range []error{plainErr, unpackErr, packedErr} {
		if !errors.Is(err, serde.ErrCorrupt) {
			t.Error(err)
		}
	}
}

func FuzzPayload(f *testing.F) {
	c := start(f)
	seed := st.Must(st.Must(protoserde.NewSerializer[proto.Message](c)).Append(f.Context(), nil, "t", line(f)))
	d := st.Must(serde.NewJSONDeserializer(c, formats))
	glue := st.Must(st.Must(protoserde.NewSerializer[proto.Message](c, serde.WithFraming(serde.Glue))).Append(f.Context(), nil, "t", line(f)))
	prefixes := map[bool][]byte{false: seed[:5], true: glue[:18]}
	f.Add(false, seed[5:])
	f.Add(true, glue[18:])
	f.Fuzz(func(t *testing.T, isGlue bool, rest []byte) {
		text, err := d.Decode(t.Context(), "t", slices.Concat(prefixes[isGlue], rest))
		if err != nil && !errors.Is(err, serde.ErrCorrupt) && !errors.Is(err, serde.ErrMismatch) || strings.Contains(string(text), "\n") {
			t.Fatal(text, err)
		}
	})
}
