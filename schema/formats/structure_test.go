package formats_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

var trees = map[schema.Format]struct {
	source        schema.Source
	fields        string
	record, field string
}{
	schema.Avro: {schema.Source{
		Text: `{"type":"record","name":"a.Node","fields":[
{"name":"id","type":"long","doc":"Key","default":1,"confluent:tags":["OLD","KEPT"]},
{"name":"kids","type":{"type":"array","items":"Node"}},
{"name":"home","type":["null","b.Home"]}]}`,
		Imports: []schema.Import{{Name: "b.Home", Text: `{"type":"record","name":"b.Home","fields":[{"name":"street","type":"string","confluent:tags":["PII"]}]}`}},
	}, `a.Node.id LONG long "Key" "1" [OLD KEPT] line 2
a.Node.kids ARRAY array<a.Node> "" "" [] line 3
a.Node.home COMBINED null | b.Home "" "" [] line 4
b.Home.street STRING string "" "" [PII] line 0
`, "a.Node", "a.Node.id"},
	schema.Protobuf: {schema.Source{
		Text: `package a; import "b.proto"; message Node {
optional sint64 id = 1 [default = 1, (confluent.field_meta).doc = "Key", (confluent.field_meta).tags = "OLD", (confluent.field_meta).tags = "KEPT"];
map<string, Node> kids = 2;
oneof place { b.Home home = 3; } }`,
		Imports: []schema.Import{{Name: "b.proto", Text: `package b; message Home { optional string street = 1 [(confluent.field_meta) = {tags: ["PII"]}]; }`}},
	}, `a.Node.id LONG sint64 "Key" "1" [OLD KEPT] line 2
a.Node.kids MAP map<a.Node> "" "" [] line 3
a.Node.home RECORD b.Home "" "" [] line 4
b.Home.street STRING string "" "" [PII] line 0
`, "Node", "Node.id"},
	schema.JSON: {schema.Source{
		Text: `{"type":"object","properties":{
"id":{"type":"integer","description":"Key","default":1,"confluent:tags":["OLD","KEPT"]},
"kids":{"type":"array","items":{"$ref":"#"}},
"home":{"oneOf":[{"type":"null"},{"$ref":"home.json"}]}}}`,
		Imports: []schema.Import{{Name: "home.json", Text: `{"properties":{"street":{"type":"string","confluent:tags":["PII"]}}}`}},
	}, `$.id INT integer "Key" "1" [OLD KEPT] line 2
$.kids ARRAY array<object> "" "" [] line 3
$.home COMBINED null | object "" "" [] line 4
$.home.street STRING string "" "" [PII] line 0
`, "object", "object.id"},
}

func parsed(t *testing.T, format schema.Format, source schema.Source) schema.Schema {
	t.Helper()
	s, err := formats.Parse(format, source, schema.ParseOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestStructureIsAlikeInAllFormats(t *testing.T) {
	for format, tree := range trees {
		var got strings.Builder
		structure := parsed(t, format, tree.source).Structure()
		for name, f := range structure.Fields() {
			fmt.Fprintf(&got, "%s %s %s %q %q %v line %d\n", name, f.Type.Kind, f.Type, f.Doc, f.Default, f.Tags, schema.PositionOf(tree.source.Text, f.Offset).Line)
		}
		if root := structure.Roots[0]; got.String() != tree.fields || root.Fields[1].Type.Children()[0] != root.Fields[0] {
			t.Errorf("%s:\n%s", format, &got)
		}
	}
}

func TestRetagKeepsAllElse(t *testing.T) {
	for format, tree := range trees {
		s := parsed(t, format, tree.source)
		before := s.InlineTags()
		var edits schema.TagEdits
		edits.Add(schema.TaggedEntity{Path: "." + tree.field, Tags: []string{`"é"`, "KEPT"}}, schema.TaggedEntity{Path: tree.record, IsRecord: true, Tags: []string{"R"}})
		edits.Remove(schema.TaggedEntity{Path: tree.field, Tags: []string{"OLD"}}, schema.TaggedEntity{Path: "b.Home.street", Tags: []string{"PII"}})
		text, err := s.Retag(&edits)
		if err != nil {
			t.Fatal(err)
		}
		root := parsed(t, format, schema.Source{Text: text, Imports: tree.source.Imports}).Structure().Roots[0]
		id := root.Fields[0]
		if got := fmt.Sprint(root.Tags, id.Tags, id.Doc+id.Default, edits.Pending()); got != `[R] [KEPT "é"]Key1[{b.Home.street false []}]` {
			t.Errorf("%s: %s in %s", format, got, text)
		}
		if !reflect.DeepEqual(before, s.InlineTags()) {
			t.Errorf("%s: the schema itself changed", format)
		}
	}
}

func TestRetagOfAnAvroRecordThatIsDefinedTwice(t *testing.T) {
	const inner = `{"type":"record","name":"P","fields":[{"name":"x","type":"int"}]}`
	s := parsed(t, schema.Avro, schema.Source{Text: `{"type":"record","name":"R","fields":[{"name":"a","type":` + inner + `},{"name":"b","type":` + inner + `}]}`})
	var edits schema.TagEdits
	edits.Add(schema.TaggedEntity{Path: "P.x", Tags: []string{"PII"}})
	text, err := s.Retag(&edits)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(parsed(t, schema.Avro, schema.Source{Text: text}).InlineTags()); got != "[{P.x false [PII]}]" {
		t.Errorf("%s in %s", got, text)
	}
}

func TestRetagLeavesAnAvroRecordFromInsideAnImport(t *testing.T) {
	s := parsed(t, schema.Avro, schema.Source{
		Text:    `{"type":"record","name":"R","fields":[{"name":"a","type":"P"}]}`,
		Imports: []schema.Import{{Name: "O", Text: `{"type":"record","name":"O","fields":[{"name":"p","type":{"type":"record","name":"P","fields":[{"name":"x","type":"int"}]}}]}`}},
	})
	var edits schema.TagEdits
	edits.Add(schema.TaggedEntity{Path: "P.x", Tags: []string{"PII"}})
	if text, err := s.Retag(&edits); err != nil || len(edits.Pending()) != 1 {
		t.Errorf("%s: %v", text, err)
	}
}

func TestStructureOfJSONDefinitionsThatDoubleAtEachStep(t *testing.T) {
	const steps = 2000
	var text strings.Builder
	for i := range steps {
		fmt.Fprintf(&text, `"d%d":{"properties":{"a":{"$ref":"#/definitions/d%d"},"b":{"$ref":"#/definitions/d%[2]d"}}},`, i, (i+1)%steps)
	}
	count := 0
	for range parsed(t, schema.JSON, schema.Source{Text: `{"$ref":"#/definitions/d0","definitions":{` + text.String() + `"end":{}}}`}).Structure().Fields() {
		count++
	}
	if count != 2*steps {
		t.Errorf("%d fields", count)
	}
}
