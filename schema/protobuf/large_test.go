package protobuf_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

// lines repeats a text, with a count from 1 in place of {i} and {next}.
func lines(count int, format string) string {
	var text strings.Builder
	for i := 1; i <= count; i++ {
		text.WriteString(strings.NewReplacer("{i}", fmt.Sprint(i), "{next}", fmt.Sprint(i+1)).Replace(format))
	}
	return text.String()
}

func wide(fields int) schema.Source {
	return schema.Source{Text: proto3 + "package p; message M {\n" + lines(fields, "  string field_{i} = {i};\n") + "}"}
}

// layers returns files that each import the two of the layer below in public.
func layers(count int) schema.Source {
	source := schema.Source{Text: proto3 + fmt.Sprintf(`import "a%d"; message M { A0 first = 1; }`, count)}
	source.Imports = []schema.Import{{Name: "a0", Text: "message A0 {}"}, {Name: "b0"}}
	for i := 1; i <= count; i++ {
		header := proto3 + fmt.Sprintf(`import public "a%d"; import public "b%[1]d";`, i-1)
		source.Imports = append(source.Imports,
			schema.Import{Name: fmt.Sprint("a", i), Text: header + fmt.Sprintf("message A%d { A%d below = 1; }", i, i-1)},
			schema.Import{Name: fmt.Sprint("b", i), Text: header})
	}
	return source
}

func largeSources(n int) map[string]schema.Source {
	const withOption = `import "google/protobuf/descriptor.proto"; extend google.protobuf.FileOptions { optional O o = 5000; }
		message O { repeated int32 r = 1; optional O o = 2; }`
	return map[string]schema.Source{
		"fields":         wide(n),
		"imports":        layers(n / 50),
		"messages":       {Text: proto3 + lines(n, "message M{i} { M{next} a = 1; M{next} b = 2; }") + fmt.Sprintf("message M%d {}", n+1)},
		"maps":           {Text: proto3 + "message M {" + lines(n, "map<string, M> m{i} = {i};") + "}"},
		"optionals":      {Text: proto3 + "message M {" + lines(n, "optional int32 m{i} = {i};") + "}"},
		"clashing enums": {Text: proto3 + lines(n, "enum E{i} { A = 1; }")},
		"defaults":       {Text: "enum E {" + lines(n, "V{i} = {i};") + "} message M {" + lines(n, "optional E e{i} = {i} [default = V{i}];") + "}"},
		"ranges":         {Text: proto3 + "message M {" + lines(n, "reserved {i} to max; int32 a{i} = {i}0;") + "}"},
		"option parts":   {Text: withOption + lines(n, "option (o).o.r = {i}; option (o).o.k{i} = 1;")},
		"deep":           {Text: proto3 + "message T {}" + strings.Repeat("message M {", 250) + lines(n, "T t{i} = {i};") + strings.Repeat("}", 250)},
	}
}

func TestLargeFiles(t *testing.T) {
	for name, source := range largeSources(5000) {
		t.Run(name, func(t *testing.T) {
			parsed := parse(t, source.Text, source.Imports...)
			checkFixedPoints(t, parsed)
			revise(t, parsed, render(t, parsed, schema.Serialized))
		})
	}
}

func TestPedanticErrorBehindPublicImports(t *testing.T) {
	source := layers(40)
	source.Text += "message N { google.protobuf.Empty unimported = 1; }"
	wantRefusal(t, source, schema.ParseOptions{Strictness: schema.Pedantic}, "unknown type google.protobuf.Empty")
}

func TestLimits(t *testing.T) {
	const depth = "nesting exceeds the limit of 256 levels"
	for text, want := range map[string]string{
		proto3 + "message M {" + lines(100_000, "map<bool, M> m{i} = {i};") + "}":                            "limit of 100000 messages, enums and maps",
		"enum E {" + strings.Repeat("A=1;", 500_001) + "}":                                                   "limit of 500000 fields and enum values",
		"option a = [" + strings.Repeat("1,", 500_001) + "];":                                                "limit of 500000 option values and ranges",
		strings.Repeat("IgAiACIA", 400_000):                                                                  "limit of 1000000 parts",
		strings.Repeat("message M {", 1e5):                                                                   depth,
		"option a = " + strings.Repeat("{a:", 1e5):                                                           depth,
		"option a = " + strings.Repeat("[", 1e5):                                                             depth,
		"option a" + strings.Repeat(".a", 1e5) + " = 1;":                                                     depth,
		"package a" + strings.Repeat(".a", 1e5) + ";":                                                        "from 1 to 256 parts",
		"option a = " + strings.Repeat("{a:", 250) + "[" + strings.Repeat("1,", 1e6):                         "limit of 64 MiB",
		"message M { extensions 1" + strings.Repeat(",1", 1e5) + "[a = '" + strings.Repeat("a", 1e5) + "'];": "limit of 64 MiB",
		proto3 + "message " + strings.Repeat("M", 1e5) + " {" + lines(1e4, "message N{i} {}") + "}":          "limit of 128 MiB",
	} {
		wantRefusal(t, schema.Source{Text: text}, schema.ParseOptions{}, want)
	}
	nested := strings.Repeat("message M {", 4) + "}}}}"
	for _, text := range []string{nested, asGenerated(t, compile(t, nested))} {
		wantRefusal(t, schema.Source{Text: text}, schema.ParseOptions{MaxDepth: 3}, "limit of 3 levels")
		if _, err := protobuf.Parse(schema.Source{Text: text}, schema.ParseOptions{MaxDepth: 4}); err != nil {
			t.Error(err)
		}
	}
}

const order = proto3 + `package shop.v1;
import "google/protobuf/timestamp.proto";
option java_package = "org.shop.v1";
// An order, as placed.
message Order {
  string id = 1;
  google.protobuf.Timestamp placed_at = 2;
  repeated Line lines = 3;
  map<string, string> labels = 4;
  optional string note = 5 [deprecated = true];
  Status status = 6;
  oneof payment { string card = 7; string iban = 8; }
  message Line { string sku = 1; int32 quantity = 2; int64 cents = 3; }
}
enum Status { STATUS_UNSPECIFIED = 0; STATUS_OPEN = 1; STATUS_PAID = 2; }
`

// BenchmarkParse sets Parse, which also prints, beside protocompile's compiler.
func BenchmarkParse(b *testing.B) {
	for name, text := range map[string]string{"10 fields": wide(10).Text, "order": order, "5000 fields": wide(5000).Text} {
		b.Run(name+"/stempel", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				parse(b, text)
			}
		})
		b.Run(name+"/protocompile", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				compile(b, text)
			}
		})
	}
}

// BenchmarkLarge parses, normalizes and serializes files that are hard on each.
func BenchmarkLarge(b *testing.B) {
	for name, source := range largeSources(50000) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				parsed := parse(b, source.Text, source.Imports...)
				parsed.Normalized()
				render(b, parsed, schema.Serialized)
			}
		})
	}
}
