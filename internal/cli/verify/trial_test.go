package verify

import (
	"errors"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

// rewriting has an empty want for a message that the reader must reject.
type rewriting struct{ writer, reader, message, want string }

func expectRewrites(t *testing.T, transcoder serde.Transcoder, build func(serde.Binding, schema.Source) (rewrite, error), cases []rewriting) {
	for _, c := range cases {
		must := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatalf("%+v: %v", c, err)
			}
		}
		written := serde.Binding{Format: transcoder.Format(), Registered: schema.Source{Text: c.writer}}
		encoder, err := transcoder.FromJSON(written)
		must(err)
		payload, err := encoder.Append(nil, serde.JSON(c.message))
		must(err)
		read, err := build(written, schema.Source{Text: c.reader})
		must(err)
		var got serde.JSON
		indexes, payload, err := read(encoder.Indexes, payload)
		if !errors.Is(err, errUnreadable) {
			must(err)
			decode, err := transcoder.ToJSON(serde.Binding{Format: written.Format, Registered: schema.Source{Text: c.reader}})
			must(err)
			must(decode(indexes, payload, &got))
		}
		if string(got) != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAvroIsResolvedMessageByMessage(t *testing.T) {
	record := func(fields string) string {
		return `{"type":"record","name":"R","namespace":"n","fields":[` + fields + `]}`
	}
	const (
		enum       = `{"type":"enum","name":"E","symbols":["A","B"]}`
		ints, text = `{"type":"array","items":"int"}`, `{"type":"array","items":"string"}`
		a, b       = `{"name":"a","type":"int"}`, `{"name":"b","type":"string"}`
		next       = `,{"name":"next","type":["null","R"]}`
	)
	expectRewrites(t, avroserde.Transcoder{}, avroRewrite, []rewriting{
		{`["null","int"]`, `"double"`, `{"int":3}`, `3`},
		{`["null","int"]`, `"double"`, `null`, ``},
		{`"int"`, `["null","long","int"]`, `3`, `{"int":3}`},
		{`"float"`, `["null","double"]`, `1.5`, `{"double":1.5}`},
		{`"long"`, `"int"`, `3`, ``},
		{`"bytes"`, `"string"`, `"a"`, `"a"`},
		{`"bytes"`, `"string"`, `"\u00ff"`, ``},
		{enum, `{"type":"enum","name":"E","symbols":["B"]}`, `"B"`, `"B"`},
		{enum, `{"type":"enum","name":"E","symbols":["B"]}`, `"A"`, ``},
		{enum, `{"type":"enum","name":"F","aliases":["E"],"symbols":["B","X"],"default":"X"}`, `"A"`, `"X"`},
		{enum, `{"type":"enum","name":"F","symbols":["A","B"]}`, `"A"`, ``},
		{ints, text, `[]`, `[]`},
		{ints, text, `[1]`, ``},
		{`{"type":"map","values":"int"}`, `{"type":"map","values":"float"}`, `{"k":1}`, `{"k":1}`},
		{`{"type":"fixed","name":"F","size":1}`, `{"type":"fixed","name":"F","size":2}`, `"a"`, ``},
		{`{"type":"long","logicalType":"timestamp-millis"}`, `{"type":"long","logicalType":"timestamp-micros"}`, `1`, ``},
		{`{"type":"int","logicalType":"date"}`, `{"type":"long","logicalType":"our-own"}`, `1`, `1`},
		{`{"type":"bytes","logicalType":"decimal","precision":4}`, `{"type":"bytes","logicalType":"decimal","precision":4,"scale":1}`, `1`, ``},
		{record(a + "," + b), record(b + `,{"name":"c","aliases":["a"],"type":"long"}`), `{"a":1,"b":"x"}`, `{"b":"x","c":1}`},
		{record(a), record(a + "," + b), `{"a":1}`, ``},
		{record(a), record(`{"name":"n","type":["null","int"],"default":null},{"name":"e","type":` + enum + `,"default":"B"},{"name":"f","type":"E","default":"A"},` +
			`{"name":"t","type":{"type":"long","logicalType":"timestamp-millis"},"default":7},{"name":"l","type":` + ints + `,"default":[1]}`),
			`{"a":1}`, `{"n":null,"e":"B","f":"A","t":7,"l":[1]}`},
		{record(a + "," + b + next), record(b + next), `{"a":1,"b":"x","next":{"n.R":{"a":2,"b":"y","next":null}}}`, `{"b":"x","next":{"n.R":{"b":"y","next":null}}}`},
	})
}

func TestProtobufIsReadMessageByMessage(t *testing.T) {
	file := func(fields string) string { return `syntax = "proto3"; message M { ` + fields + ` }` }
	expectRewrites(t, protoserde.Transcoder{}, protobufRewrite, []rewriting{
		{file("int32 a = 1;"), `syntax = "proto3"; message First {} message M { int64 b = 1; }`, `{"a":-1}`, `{"b":"-1"}`},
		{file("int32 a = 1;"), `syntax = "proto3"; message Other { int32 a = 1; }`, `{}`, ``},
		{file("int32 a = 1;"), file("sint32 a = 1;"), `{"a":4}`, ``},
		{file("int32 a = 1;"), file("string a = 1;"), `{"a":4}`, ``},
		{file("int32 a = 1;"), file("string a = 1;"), `{}`, `{}`},
		{file("int64 a = 1;"), file("int32 a = 1;"), `{"a":4}`, `{"a":4}`},
		{file("int64 a = 1;"), file("int32 a = 1;"), `{"a":5000000000}`, ``},
		{file("repeated string a = 1;"), file("string a = 1;"), `{"a":["x"]}`, `{"a":"x"}`},
		{file("repeated string a = 1;"), file("string a = 1;"), `{"a":["x","y"]}`, ``},
		{file("int32 a = 1; int32 b = 2;"), file("oneof o { int32 a = 1; int32 b = 2; }"), `{"a":1,"b":2}`, ``},
		{file("map<string, M> m = 1; int32 a = 2;"), file("map<string, M> m = 1; uint32 a = 2;"), `{"m":{"k":{"a":1}}}`, `{"m":{"k":{"a":1}}}`},
		{file("map<string, M> m = 1; int32 a = 2;"), file("map<string, M> m = 1; uint32 a = 2;"), `{"m":{"k":{"a":-1}}}`, ``},
	})
}

func TestAMapKeyOfTwoWireTypesIsUnreadable(t *testing.T) {
	file := schema.Source{Text: "message M { map<string, string> m = 1; }"}
	read, err := protobufRewrite(serde.Binding{Format: schema.Protobuf, Registered: file}, file)
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := read(serde.IndexesOf(0), []byte("\x0a\x05\x0a\x01k\x08\x01")); !errors.Is(err, errUnreadable) {
		t.Error(err)
	}
}
