package fields

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

func structureOf(t *testing.T, format schema.Format, text string) *schema.Structure {
	t.Helper()
	parsed, err := formats.Parse(format, schema.Source{Text: text}, schema.ParseOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Structure()
}

func sketch(records []*Record) string {
	var text strings.Builder
	for _, record := range records {
		text.WriteString(record.Name + "{")
		for _, f := range record.Fields {
			text.WriteString(f.Name + strings.Join(f.Tags, "") + strings.Join(f.Symbols, "") + sketch(f.Holds))
			for _, repeated := range f.Repeats {
				text.WriteString("^" + repeated.Name)
			}
			text.WriteString(";")
		}
		text.WriteString("}")
	}
	return text.String()
}

func TestTreeShowsEachRecordOnce(t *testing.T) {
	metadata := &schema.Metadata{Tags: map[string][]string{"**.x": {"#PII"}}}
	for _, test := range []struct {
		format     schema.Format
		text, want string
	}{
		{schema.Avro, `{"type":"record","name":"A","fields":[{"name":"b","type":{"type":"array","items":{"type":"record","name":"B","fields":[{"name":"x","type":["null","A"]}]}}},
			{"name":"c","type":"B"},{"name":"e","type":["null",{"type":"enum","name":"E","symbols":["Y","Z"]}]},{"name":"f","type":"E"}]}`, "A{bB{x#PII^A;};c^B;eYZ;fYZ;}"},
		{schema.Avro, `"string"`, "string{}"},
		{schema.Protobuf, `syntax="proto3"; message A { B b = 1; } message B { string x = 1; }`, "A{b^B;}B{x#PII;}"},
		{schema.JSON, `{"type":"object","properties":{"a":{"type":"object","properties":{"x":{"type":"string"}}}}}`, "object{a$.a{x#PII;};}"},
	} {
		if got := sketch(TreeOf(structureOf(t, test.format, test.text), metadata).Roots); got != test.want {
			t.Errorf("%s: got %s, want %s", test.format, got, test.want)
		}
	}
}

func TestCompare(t *testing.T) {
	record := func(name, fields string) string {
		return `{"type":"record","name":"` + name + `","fields":[` + fields + `]}`
	}
	const x = `{"name":"x","type":"int"}`
	for _, test := range []struct {
		format              schema.Format
		before, after, want string
	}{
		{schema.Avro, record("A", x+`,{"name":"self","type":["null","A"]},{"name":"gone","type":"int"}`), record("A", `{"name":"x","type":"long","default":1},{"name":"self","type":["null","A"]},{"name":"y","type":"int"}`),
			"[{x changed [{type int long} {default  1}]} {y added [{type  int}]} {gone removed [{type int }]}]"},
		{schema.Avro, record("A", x), record("B", x), "[{B changed [{type A B}]}]"},
		{schema.Avro, "[" + record("A", x) + "]", "[" + record("B", x) + "," + record("A", x) + "]", "[{union changed [{type A B | A}]} {x added [{type  int}]}]"},
		{schema.Protobuf, `syntax="proto3"; message A { B b = 1; } message B { enum E { Y = 0; } E e = 1; }`, `syntax="proto3"; message A { B b = 1; } message B { enum E { Y = 0; Z = 1; } E e = 1; }`,
			"[{B.e changed [{symbols Y Y, Z}]}]"},
		{schema.JSON, `{"properties":{"a":{"properties":{"b":{"type":"string"}}}}}`, `{"properties":{"a":{"required":["b"],"properties":{"b":{"type":"string"}}}}}`, "[{a.b changed [{required  yes}]}]"},
	} {
		changes := Compare(Side{Structure: structureOf(t, test.format, test.before)}, Side{Structure: structureOf(t, test.format, test.after)})
		if got := fmt.Sprint(changes.List); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.after, got, test.want)
		}
	}
}
