package protobuf_test

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/internal/testcases"
	"github.com/stempel-registry/stempel/schema"
)

// meaning lists all in a file that bears on messages, whatever its order.
func meaning(file protoreflect.FileDescriptor) string {
	var lines []string
	addField := func(f protoreflect.FieldDescriptor) {
		line := fmt.Sprintln(f.FullName(), f.Number(), f.Kind(), f.Cardinality(), f.HasPresence(), f.IsPacked(), f.IsMap(),
			f.JSONName(), f.ContainingMessage().FullName())
		switch {
		case f.Message() != nil:
			line += string(f.Message().FullName())
		case f.Enum() != nil && !f.IsList():
			line += fmt.Sprintln(f.Enum().FullName(), f.Default())
		case !f.IsList():
			line += fmt.Sprintf("%q", f.Default())
		}
		if oneof := f.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
			line += string(oneof.Name())
		}
		lines = append(lines, line)
	}
	var add func(protoreflect.MessageDescriptors, protoreflect.EnumDescriptors, protoreflect.ExtensionDescriptors)
	add = func(messages protoreflect.MessageDescriptors, enums protoreflect.EnumDescriptors, extensions protoreflect.ExtensionDescriptors) {
		for i := range extensions.Len() {
			addField(extensions.Get(i))
		}
		for i := range enums.Len() {
			for j, enum := 0, enums.Get(i); j < enum.Values().Len(); j++ {
				lines = append(lines, fmt.Sprintln(enum.IsClosed(), enum.Values().Get(j).FullName(), enum.Values().Get(j).Number()))
			}
		}
		for i := range messages.Len() {
			m := messages.Get(i)
			for j := range m.Fields().Len() {
				addField(m.Fields().Get(j))
			}
			for j := range m.ReservedRanges().Len() {
				lines = append(lines, fmt.Sprintln(m.FullName(), "reserves", m.ReservedRanges().Get(j)))
			}
			add(m.Messages(), m.Enums(), m.Extensions())
		}
	}
	add(file.Messages(), file.Enums(), file.Extensions())
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// checkAgainstProtocompile asserts that a valid file means what protocompile
// takes it to mean, in every form that it can be printed or sent in.
func checkAgainstProtocompile(t *testing.T, text string, imports ...schema.Import) {
	t.Helper()
	compiled := compile(t, text, imports...)
	want, parsed := meaning(compiled), parse(t, text, imports...)
	checkFixedPoints(t, parsed)
	wantText(t, "meaning", meaning(parsed.Descriptor()), want)
	wantText(t, "meaning of canonical", meaning(compile(t, parsed.Canonical(), imports...)), want)
	wantText(t, "meaning of normalized", meaning(revise(t, parsed, parsed.Normalized()).Descriptor()), want)
	for name, encoded := range map[string]string{"descriptor": asGenerated(t, compiled), "serialized": render(t, parsed, schema.Serialized)} {
		decoded := revise(t, parsed, encoded)
		checkFixedPoints(t, decoded)
		wantText(t, "meaning of "+name, meaning(decoded.Descriptor()), want)
		wantText(t, "normalized "+name, decoded.Normalized(), parsed.Normalized())
	}
	parseAs(t, schema.Pedantic, text, imports...)
}

var validFiles = map[string]string{
	"defaults": `package p; enum E { B = 2; A = 1; }
		message M { optional bytes b = 1 [default = "\000\xff'a\\"]; optional string s = 2 [default = "caf\303\251 \u20ac" '"\n'];
		optional double d = 3 [default = -inf]; optional float f = 4 [default = 1.5e-7]; optional E e = 5; optional E g = 6 [default = A];
		optional uint64 u = 7 [default = 0xFFFFFFFFFFFFFFFF]; optional sint32 o = 010 [default = -017]; optional bool t = 9 [default = true];
		optional double big = 10 [default = 1e+300]; repeated int32 packed = 11 [packed = true, json_name = "P"]; }`,
	"groups": `message M { optional group A = 1 [deprecated = true] { required int32 x = 1; message In {} optional In in = 2; }
		oneof o { group B = 2 {} int32 c = 3; } extensions 100 to max; } extend M { repeated group C = 100 { optional bool on = 1; } }`,
	"maps and oneofs": proto3 + `package a.b; import "google/protobuf/timestamp.proto"; message M { oneof o { int32 z = 9; M m = 3; }
		map<string, google . protobuf.Timestamp> by_name = 2; optional int32 n = 1; reserved 4 to 6, 100 to max; reserved "old";
		enum E { option allow_alias = true; Z = 0; Y = 0; X = -1; reserved 7 to 600000000, 700000000 to max; } map<int64, E> es = 7; }
		service S { rpc Do (stream M) returns (.a.b.M) { option deprecated = true; } rpc No (M) returns (stream M) {} }`,
	"edition": edition + `option features.field_presence = IMPLICIT; option features.utf8_validation = NONE;
		enum E { option features.enum_type = CLOSED; B = 2; A = 1; }
		message M { int32 a = 1 [features.field_presence = LEGACY_REQUIRED]; M m = 2 [features.message_encoding = DELIMITED];
		repeated int32 r = 3 [features.repeated_field_encoding = EXPANDED]; E e = 4 [features.field_presence = EXPLICIT, default = A]; 
		map<string, M> ms = 5 [features.utf8_validation = VERIFY]; reserved old; }`,
	"custom options": `package p; import "google/protobuf/descriptor.proto";
		message Text { optional double ratio = 1; repeated string in = 2; optional float f = 3; extensions 100 to 199; }
		message Rule { optional Text text = 1; repeated sint64 codes = 2 [packed = true]; optional bytes raw = 3; }
		extend google.protobuf.FieldOptions { optional Rule rule = 51000; repeated int32 marks = 51001; }
		extend Text { optional bool barcode = 100; }
		message M { optional string a = 1 [(rule).text.(barcode) = true, (marks) = 2, (rule).text.ratio = 0.00012345, (marks) = 0x2,
		(rule).text.in = "x", (rule).text.in = "x", lazy = false]; optional string b = 2 [(rule) = { codes: [-1, 2] raw: "\377" text < f: 0.1 > }]; }`,
}

func TestValidFilesKeepTheirMeaning(t *testing.T) {
	for name, text := range validFiles {
		t.Run(name, func(t *testing.T) { checkAgainstProtocompile(t, text) })
	}
}

func checkCases(t *testing.T, cases []testcases.Case) {
	for _, c := range cases {
		if c.Format == schema.Protobuf {
			history, candidate := c.Sources()
			for _, source := range append(history, candidate) {
				checkFixedPoints(t, parse(t, source.Text, source.Imports...))
			}
		}
	}
}

func TestOwnCasesParse(t *testing.T)      { checkCases(t, testcases.Beyond(t)) }
func TestBorrowedCasesParse(t *testing.T) { checkCases(t, testcases.Borrowed(t)) }

var importStatement = regexp.MustCompile(`(?m)^import (?:public |weak )?"(.*)";`)

// appendImports adds the files that a text needs, each after those that it needs.
func appendImports(imports []schema.Import, folder fs.FS, text string) []schema.Import {
	for _, match := range importStatement.FindAllStringSubmatch(text, -1) {
		imported, err := fs.ReadFile(folder, match[1])
		if err == nil && !slices.ContainsFunc(imports, func(i schema.Import) bool { return i.Name == match[1] }) {
			imports = append(appendImports(imports, folder, string(imported)), schema.Import{Name: match[1], Text: string(imported)})
		}
	}
	return imports
}

// TestCorpus checks the real files, laid out by import path, in the folder that
// STEMPEL_PROTOBUF_CORPUS names.
func TestCorpus(t *testing.T) {
	root := os.Getenv("STEMPEL_PROTOBUF_CORPUS")
	if root == "" {
		t.Skip("STEMPEL_PROTOBUF_CORPUS is not set")
	}
	folder := os.DirFS(root)
	err := fs.WalkDir(folder, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".proto") {
			return err
		}
		text, err := fs.ReadFile(folder, path)
		t.Run(path, func(t *testing.T) {
			checkAgainstProtocompile(t, string(text), appendImports(nil, folder, string(text))...)
		})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
