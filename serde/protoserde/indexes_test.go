package protoserde_test

import (
	"encoding/base64"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

func nestedFrame(s client.Schema, position int) []byte {
	return append(serde.ID(int32(s.ID)).Append(nil), serde.IndexesOf(0, position)...)
}

func TestIndexesBesideAMap(t *testing.T) {
	const (
		folded  = head + `message M { map<string, int32> m = 1; message A {} message B {} }`
		twoMaps = head + `message M { map<string, int32> m = 1; message A {} map<string, int32> n = 2; }`
		spelled = head + `message M { repeated MEntry m = 1; message A {} message B {} message MEntry { option map_entry = true; string key = 1; int32 value = 2; } }`
		group   = `syntax = "proto2"; package shop; message M { optional group G = 1 {} message A {} }`
	)
	c := start(t)
	for _, test := range []struct {
		text       string
		position   int
		told, want string
		err        error
	}{
		{folded, 0, "", "shop.M.A", nil}, {folded, 2, "", "shop.M.B", nil}, {folded, 2, "M.A", "shop.M.B", nil},
		{folded, 1, "", "shop.M.A or a shop.M.B", serde.ErrMismatch}, {folded, 1, "M.A", "shop.M.A", nil}, {folded, 1, "shop.M.B", "shop.M.B", nil},
		{folded, 3, "", "index 3", serde.ErrCorrupt}, {twoMaps, 1, "", "shop.M.A", nil}, {twoMaps, 2, "", "shop.M.A", nil},
		{spelled, 1, "", "shop.M.B", nil}, {spelled, 2, "", "index 2", serde.ErrCorrupt},
		{group, 1, "", "shop.M.A or a shop.M.G", serde.ErrMismatch},
	} {
		frame := nestedFrame(st.Register(t, c, "t-value", schema.Protobuf, test.text), test.position)
		got, err := st.Must(protoserde.NewDeserializer[proto.Message](c, serde.MessageType(test.told))).Decode(t.Context(), "t", frame)
		if test.err != nil {
			st.WantError(t, err, test.err, test.want)
		} else if err != nil || string(proto.MessageName(got)) != test.want {
			t.Errorf("%+v: got %s, %v", test, proto.MessageName(got), err)
		}
	}
}

func TestAGeneratedTypeBesideAMap(t *testing.T) {
	c, ctx := start(t), t.Context()
	registered := st.Register(t, c, "t-value", schema.Protobuf, `syntax = "proto2"; package google.protobuf.compiler;
		message CodeGeneratorResponse { map<string, int32> m = 90; message First {} message File { optional string name = 1; } }`)
	d := st.Must(protoserde.NewDeserializer[*pluginpb.CodeGeneratorResponse_File](c))
	for _, position := range []int{1, 2} {
		if got, err := d.Decode(ctx, "t", append(nestedFrame(registered, position), "\x0a\x01a"...)); got.GetName() != "a" {
			t.Error(position, got, err)
		}
	}
	_, err := d.Decode(ctx, "t", nestedFrame(registered, 0))
	st.WantError(t, err, serde.ErrMismatch, "First")

	// Java's reader counts the text's messages, and Python's those of this descriptor.
	s := st.Must(serde.NewJSONSerializer(c, formats, serde.UseLatest(), serde.MessageType("CodeGeneratorResponse.File")))
	if got := st.Must(s.Append(ctx, nil, "t", serde.JSON(`{}`))); string(got) != string(nestedFrame(registered, 1)) {
		t.Errorf("%x", got)
	}
	var file descriptorpb.FileDescriptorProto
	served := st.Must(c.SchemaByID(ctx, client.IDRequest{ID: registered.ID, Style: schema.Serialized}))
	if err := proto.Unmarshal(st.Must(base64.StdEncoding.DecodeString(served.Text)), &file); err != nil || file.MessageType[0].NestedType[1].GetName() != "File" {
		t.Error(&file, err)
	}
}
