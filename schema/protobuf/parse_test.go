package protobuf_test

import (
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/stempel-registry/stempel/internal/fuzztest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

func wantRefusal(t *testing.T, source schema.Source, options schema.ParseOptions, want string) {
	t.Helper()
	_, err := protobuf.Parse(source, options)
	if fault, isParseError := errors.AsType[*schema.ParseError](err); !isParseError || !strings.Contains(fault.Error(), want) {
		t.Errorf("got %.300v, want an error with %q, for:\n%.300s", err, want, source.Text)
	}
}

var brokenFiles = map[string]string{
	"message M {":                   `line 1, column 12: expected "}", but the text ends`,
	"message M { int32 a = 1; }":    "line 1, column 13: field a: proto2 needs a label",
	"/* open":                       "line 1, column 1: this comment is never closed",
	"option a = 'open":              "line 1, column 12: this string is never closed",
	`{"type": "record"}`:            `found "{"`,
	"garbage":                       `found "garbage"`,
	`syntax = "proto4";`:            `unknown syntax "proto4"`,
	`edition = "2024";`:             `line 1, column 11: edition "2024" is not supported`,
	`package a; syntax = "proto3";`: "syntax must be the first statement",
	proto3 + "message M { required int32 a = 1; }":           "line 2, column 13: field a: proto3 has no required fields",
	proto3 + "message M { repeated map<int32, M> a = 1; }":   "a map takes no label",
	proto3 + "message M { int32 a = 99999999999999999999; }": "a field number that fits in 32 bits",
}

func TestBrokenTextIsRefused(t *testing.T) {
	for text, want := range brokenFiles {
		wantRefusal(t, schema.Source{Text: text}, schema.ParseOptions{Strictness: schema.Stored}, want)
	}
	wantRefusal(t, schema.Source{Imports: []schema.Import{{Name: "a.proto", Text: "\nmessage"}}}, schema.ParseOptions{},
		`in reference "a.proto": line 2, column 8`)
}

// doubtfulFiles have no certain meaning, but a registry may have stored them.
var doubtfulFiles = map[string]string{
	proto3 + "message M { int32 a = 1; string b = 1; }":       "line 2, column 26: fields a and b both have the number 1",
	proto3 + "message M { int32 a = 1; string a = 2; }":       "two fields named a",
	proto3 + "message M { int32 a = 0; }":                     "not from 1 to 536870911",
	proto3 + "message M { oneof o { int32 a = 536870912; } }": "not from 1 to 536870911",
	proto3 + `import "n.proto"; message M { N n = 1; }`:       `line 2, column 31: unknown type N; no reference supplies the import "n.proto"`,
	proto3 + "message M { map<string, N> n = 1; }":            "unknown type N",
	proto3 + "message M { map<double, M> n = 1; }":            "the key of a map",
	proto3 + "message M { message N {} enum N { A = 0; } }":   "type N is declared twice",
	proto3 + "enum E { A = 0; A = 1; }":                       "two values named A",
	proto3 + "message M { group G = 1 {} }":                   "only proto2 has groups",
	"message M { optional int32 a = 1 [default = x]; }":       "the default x is no value of type int32",
}

func TestDoubtfulFilesAreOnlyTakenAsStored(t *testing.T) {
	for text, want := range doubtfulFiles {
		wantRefusal(t, schema.Source{Text: text}, schema.ParseOptions{}, want)
		checkFixedPoints(t, parseAs(t, schema.Stored, text))
	}
}

// looseFiles break a rule of protoc. Each has a message M that reads the JSON.
var looseFiles = map[string]string{
	proto3 + `message M { int32 a = 1 [(nowhere) = 1, shiny = true]; }`:                               `{"a":1}`,
	proto3 + `import "absent.proto"; message M { int32 a = 1; }`:                                      `{"a":1}`,
	proto3 + `message M { google.protobuf.Duration a = 1; }`:                                          `{"a":"1s"}`,
	proto3 + `message M { int32 a_b = 1; int32 aB = 2; int32 c = 3; }`:                                `{"c":1}`,
	proto3 + `enum E { A = 1; B = 1; } message M { E a = 1; map<int32, E> b = 2; }`:                   `{"a":"A","b":{"1":"A"}}`,
	proto3 + `enum E { X = 0; A = 1; } enum F { X = 0; } message M { E a = 1; F b = 2; }`:             `{"a":"A"}`,
	proto3 + `enum E { E_A = 0; a = 1; B = 2; } enum F {} message M { E a = 1; }`:                     `{"a":"B"}`,
	proto3 + `message M { reserved 1 to 5, 3 to 9, 0; reserved "a", "a"; int32 a = 4; }`:              `{"a":1}`,
	proto3 + `message M { string a = 1 [packed = true, default = "x"]; extensions 1 to 9; }`:          `{"a":"y"}`,
	proto3 + `message M { map<int32, M> a = 1; message AEntry {} int32 b = 19000; }`:                  `{"b":1}`,
	proto3 + `message M { oneof a { int32 a = 1; } oneof none {} optional int32 b = 2; }`:             `{"b":0,"a":1}`,
	proto3 + `package my-app; option (x) = [1, 2]; message M { M a-b = 1; }`:                          `{"aB":{}}`,
	`message M { optional int32 a = 1; } extend M { optional int32 b = 2; }`:                          `{"a":1}`,
	proto3 + `message M { repeated P a = 1; message P { option map_entry = true; string key = 1; } }`: `{"a":[{"key":"k"}]}`,
}

func TestLooseFilesAreTakenUnlessPedantic(t *testing.T) {
	for text, value := range looseFiles {
		parsed := parse(t, text)
		checkFixedPoints(t, parsed)
		wantRefusal(t, schema.Source{Text: text}, schema.ParseOptions{Strictness: schema.Pedantic}, "")
		for _, s := range []*protobuf.Schema{parsed, revise(t, parsed, render(t, parsed, schema.Serialized))} {
			wantText(t, text, throughWire(t, s.Descriptor().Messages().ByName("M"), value), value)
		}
	}
}

func throughWire(t *testing.T, descriptor protoreflect.MessageDescriptor, value string) string {
	t.Helper()
	written, read := dynamicpb.NewMessage(descriptor), dynamicpb.NewMessage(descriptor)
	if err := protojson.Unmarshal([]byte(value), written); err != nil {
		t.Fatal(err)
	}
	encoded, err := proto.Marshal(written)
	if err := errors.Join(err, proto.Unmarshal(encoded, read)); err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(protojson.MarshalOptions{}.Format(read), " ", "")
}

func TestImports(t *testing.T) {
	file := func(name, body string) schema.Import { return schema.Import{Name: name, Text: proto3 + body} }
	const text, value = "message A { string s = 1; }", `{"a":{"s":"x"}}`
	for name, c := range map[string]struct {
		body    string
		imports []schema.Import
	}{
		"one file under two names": {`import "a"; import "b"; import "a";`, []schema.Import{file("a", text), file("b", text)}},
		"the imported one of two":  {`import "a";`, []schema.Import{file("a", text), file("b", "message A {}")}},
		"public":                   {`import "b";`, []schema.Import{file("a", text), file("b", `import public "a";`)}},
		"indirect":                 {`import "b";`, []schema.Import{file("a", text), file("b", `import "a";`)}},
		"cycle":                    {`import "a";`, []schema.Import{file("a", `import "b";`+text), file("b", `import "a";`)}},
		"named like the schema":    {`import "default";`, []schema.Import{file("default", text)}},
		"in place of a built-in":   {`import "google/type/date.proto";`, []schema.Import{file("google/type/date.proto", text)}},
		"descriptor":               {`import "a";`, []schema.Import{{Name: "a", Text: asGenerated(t, compile(t, proto3+text))}}},
	} {
		parsed := parse(t, proto3+c.body+"message M { A a = 1; }", c.imports...)
		wantText(t, name, throughWire(t, parsed.Descriptor().Messages().Get(0), value), value)
	}
}

func TestClosedEnumIsANumberInProto3(t *testing.T) {
	parsed := parse(t, proto3+`import "e"; message M { E e = 1; }`, schema.Import{Name: "e", Text: "enum E { A = 1; }"})
	wantText(t, "value", throughWire(t, parsed.Descriptor().Messages().Get(0), `{"e":7}`), `{"e":7}`)
}

func TestBrokenDescriptorIsRefused(t *testing.T) {
	withField := func(field *descriptorpb.FieldDescriptorProto) *descriptorpb.FileDescriptorProto {
		field.Name, field.Number = new("a"), new(int32(1))
		return &descriptorpb.FileDescriptorProto{MessageType: []*descriptorpb.DescriptorProto{{Name: new("M"), Field: []*descriptorpb.FieldDescriptorProto{field}}}}
	}
	for want, file := range map[string]*descriptorpb.FileDescriptorProto{
		"edition 2024 is not supported": {Syntax: new("editions"), Edition: descriptorpb.Edition_EDITION_2024.Enum()},
		"is not a name":                 {Package: new("a; message X {}")},
		"has no type":                   withField(&descriptorpb.FieldDescriptorProto{}),
		"unknown type .N":               withField(&descriptorpb.FieldDescriptorProto{TypeName: new(".N")}),
		"a oneof that does not exist":   withField(&descriptorpb.FieldDescriptorProto{TypeName: new(".M"), OneofIndex: new(int32(3))}),
	} {
		wantRefusal(t, schema.Source{Text: encode(t, file)}, schema.ParseOptions{}, want)
	}
}

func TestPedanticErrorHasAPosition(t *testing.T) {
	wantRefusal(t, schema.Source{Text: proto3 + "enum E { A = 1; }"}, schema.ParseOptions{Strictness: schema.Pedantic}, "line 2, column 14")
}

func TestPedanticTakesImports(t *testing.T) {
	parseAs(t, schema.Pedantic, proto3+`import "b"; message M { A a = 1; }`,
		schema.Import{Name: "a", Text: proto3 + "message A { int32 one = 1; map<int32, A> number_two = 2; }"},
		schema.Import{Name: "b", Text: `import public "a";`})
}

func FuzzParse(f *testing.F) {
	seeds := slices.Concat([]string{jumbled, fromSerializer}, slices.Sorted(maps.Values(validFiles)))
	for _, files := range []map[string]string{brokenFiles, doubtfulFiles, looseFiles} {
		seeds = append(seeds, slices.Sorted(maps.Keys(files))...)
	}
	mixer := fuzztest.NewMixer(seeds...)
	for _, text := range seeds {
		f.Add(text, fuzztest.Unchanged())
	}
	f.Fuzz(func(t *testing.T, text string, choices []byte) {
		text = mixer.Vary(text, choices)
		t.Log(text)
		checkAnyText(t, text)
		if compiled, err := tryCompiling(text); err == nil {
			parsed := parse(t, text)
			wantText(t, "meaning", meaning(parsed.Descriptor()), meaning(compiled))
			wantText(t, "meaning of canonical", meaning(compile(t, parsed.Canonical())), meaning(compiled))
			wantText(t, "meaning of normalized", meaning(revise(t, parsed, parsed.Normalized()).Descriptor()), meaning(compiled))
		}
	})
}

func FuzzParseDescriptor(f *testing.F) {
	for _, text := range validFiles {
		encoded, _ := base64.StdEncoding.DecodeString(asGenerated(f, compile(f, text)))
		f.Add(encoded)
	}
	f.Fuzz(func(t *testing.T, encoded []byte) { checkAnyText(t, base64.StdEncoding.EncodeToString(encoded)) })
}

func checkAnyText(t *testing.T, text string) {
	_, _ = protobuf.Parse(schema.Source{Text: text}, schema.ParseOptions{Strictness: schema.Stored})
	parsed, err := protobuf.Parse(schema.Source{Text: text}, schema.ParseOptions{})
	if err != nil {
		return
	}
	checkFixedPoints(t, parsed)
	for _, text := range []string{parsed.Canonical(), parsed.Normalized(), render(t, parsed, schema.Serialized)} {
		if result := schema.Check(revise(t, parsed, text), schema.Versions(parsed), schema.Options{Level: schema.Full, Policy: schema.Strict}); !result.Compatible {
			t.Errorf("%+v as printed:\n%s", result.Findings, text)
		}
	}
	revise(t, parsed, render(t, parsed, schema.IgnoreExtensions))
	parsed.InlineTags()
	protobuf.Comments(text)
}
