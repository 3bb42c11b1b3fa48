package compat_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/testcases"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

const (
	proto2  = "syntax = \"proto2\";\n"
	proto3  = "syntax = \"proto3\";\n"
	edition = "edition = \"2023\";\n"
)

func parse(t testing.TB, text string, imports ...schema.Import) schema.Schema {
	t.Helper()
	parsed, err := protobuf.Parse(schema.Source{Text: text, Imports: imports}, schema.ParseOptions{})
	if err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return parsed
}

// check judges the last text against those before it.
func check(t testing.TB, options schema.Options, texts ...string) schema.Result {
	t.Helper()
	var all []schema.Schema
	for _, text := range texts {
		all = append(all, parse(t, text))
	}
	return schema.Check(all[len(all)-1], schema.Versions(all[:len(all)-1]...), options)
}

// summary lists rules and paths, with a question mark before a warning.
func summary(result schema.Result) string {
	var parts []string
	for _, f := range result.Findings {
		parts = append(parts, map[schema.Severity]string{schema.Warning: "?"}[f.Severity]+string(f.Rule)+" "+f.Path)
	}
	return strings.Join(parts, ", ")
}

func expect(t *testing.T, result schema.Result, want string) {
	t.Helper()
	if got := summary(result); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, f := range result.Findings {
		t.Log(f.Message, f.Advice)
		if text := f.Message + f.Advice; f.Line == 0 || f.Advice == "" || strings.ContainsAny(text, "{%") {
			t.Errorf("incomplete finding: %+v", f)
		}
	}
}

func TestOwnCases(t *testing.T)      { runCases(t, testcases.Beyond(t)) }
func TestBorrowedCases(t *testing.T) { runCases(t, testcases.Borrowed(t)) }

func runCases(t *testing.T, cases []testcases.Case) {
	for _, c := range cases {
		if c.Format != schema.Protobuf {
			continue
		}
		t.Run(c.ID, func(t *testing.T) {
			sources, source := c.Sources()
			var history []schema.Schema
			for _, old := range sources {
				history = append(history, parse(t, old.Text, old.Imports...))
			}
			result := schema.Check(parse(t, source.Text, source.Imports...), schema.Versions(history...), schema.Options{Level: c.Level, Policy: c.Policy, Explain: true})
			if result.Compatible != c.Compatible() {
				t.Errorf("compatible is %v: %v", result.Compatible, result.Findings)
			}
			for _, f := range result.Findings {
				if f.Severity == schema.Error && f.Witness == nil && f.Rule != schema.MessageRemoved && f.Rule != schema.PackageChanged {
					t.Errorf("no witness: %+v", f)
				}
			}
		})
	}
}

func m2(body string) string { return proto2 + "message M { " + body + " }" }
func m3(body string) string { return proto3 + "message M { " + body + " }" }

func TestChanges(t *testing.T) {
	const (
		pair   = " message P { string key = 1; int32 value = 2; }"
		shapes = " message N { int32 a = 1; int32 b = 2; } message O { string a = 1; string b = 2; } message Q { int64 a = 1; }"
		ranged = "extensions 10 to 20; } extend M { "
	)
	for _, c := range []struct{ name, old, now, backward, forward string }{
		{"field added", m3("int32 a = 1;"), m3("int32 a = 1; string b = 2;"), "", ""},
		{"field with a default added", m2(""), m2("optional int32 a = 1 [default = 4];"), "", ""},
		{"field removed and reserved", m2("optional int32 a = 1 [default = 4];"), m2("reserved 1 to max;"), "", ""},
		{"field removed", m3("int32 a = 1;"), m3(""), "?FIELD_REMOVED #/M/1", "?FIELD_REMOVED #/M/1"},
		{"fields reordered", m3("int32 a = 1; string b = 2;"), m3("string b = 2; int32 a = 1;"), "", ""},
		{"field renamed", m3("int32 a = 1;"), m3("int32 b = 1;"), "?FIELD_NAME_CHANGED #/M/1", "?FIELD_NAME_CHANGED #/M/1"},
		{"required added", m2(""), m2("required int32 a = 1;"), "REQUIRED_FIELD_ADDED #/M/1", ""},
		{"required removed", m2("required int32 a = 1;"), m2("reserved 1;"), "", "REQUIRED_FIELD_ADDED #/M/1"},
		{"required moved", m2("required int32 a = 1;"), m2("required int32 a = 2;"), "FIELD_NUMBER_CHANGED #/M/2", "FIELD_NUMBER_CHANGED #/M/2"},
		{"unlike fields swapped", m3("int32 a = 1; string b = 2;"), m3("int32 a = 2; string b = 1;"),
			"FIELD_NUMBER_CHANGED #/M/2, FIELD_NUMBER_CHANGED #/M/1", "FIELD_NUMBER_CHANGED #/M/2, FIELD_NUMBER_CHANGED #/M/1"},
		{"all faults at once", m3("int64 a = 1; string b = 2; repeated bytes c = 3;"), m3("int32 a = 1; float b = 2; bytes c = 3;"),
			"FIELD_TYPE_NARROWED #/M/1, FIELD_SCALAR_KIND_CHANGED #/M/2, FIELD_STRING_OR_BYTES_LABEL_CHANGED #/M/3", "FIELD_SCALAR_KIND_CHANGED #/M/2"},
		{"default NaN kept", m2("optional float a = 1 [default = nan];"), m2("optional float a = 1 [default = nan];"), "", ""},
		{"default of a required field", m2("required int32 a = 1 [default = 1];"), m2("required int32 a = 1 [default = 2];"), "", ""},
		{"syntax raised", m2("optional string a = 1; optional string b = 2;"), m3("string a = 1; string b = 2;"), "?UTF8_VALIDATION_ADDED #/M/1", ""},
		{"syntax to edition", m3("string a = 1; repeated int32 b = 2;"), edition + "message M { string a = 1; repeated int32 b = 2; }", "", ""},

		{"message added", m3(""), m3("message N {}") + "message O {}", "", ""},
		{"message removed", m3("message N { message O {} }"), m3(""), "MESSAGE_REMOVED #/M/N", "MESSAGE_REMOVED #/M/N"},
		{"package changed", proto3 + "package a; message M { M m = 1; }", proto3 + "package b.c; message M { M m = 1; }", "PACKAGE_CHANGED #/", "PACKAGE_CHANGED #/"},
		{"recursive type", m3("M a = 1; repeated M b = 2; int32 c = 3;"), m3("M a = 1; repeated M b = 2; int64 c = 3;"), "", "FIELD_TYPE_NARROWED #/M/3"},
		{"type of another shape", m3("N v = 1;") + shapes, m3("O v = 1;") + shapes, "FIELD_NAMED_TYPE_CHANGED #/M/1", "FIELD_NAMED_TYPE_CHANGED #/M/1"},
		{"type of a wider shape", m3("N v = 1;") + shapes, m3("Q v = 1;") + shapes, "?FIELD_REINTERPRETED #/M/1", "FIELD_NAMED_TYPE_CHANGED #/M/1"},
		{"group member", m2("optional group G = 1 { optional int32 a = 2; }"), m2("optional group G = 1 { optional int64 a = 2; }"), "", "FIELD_TYPE_NARROWED #/M/G/2"},
		{"map to entries", m3("map<string, int32> v = 1;") + pair, m3("repeated P v = 1;") + pair, "", "FIELD_KIND_CHANGED #/M/1"},
		{"map to unlike entries", m3("map<string, int64> v = 1;") + pair, m3("repeated P v = 1;") + pair, "FIELD_NAMED_TYPE_CHANGED #/M/1", "FIELD_KIND_CHANGED #/M/1"},
		{"map to one entry", m3("map<string, int32> v = 1;") + pair, m3("P v = 1;") + pair, "FIELD_KIND_CHANGED #/M/1", "FIELD_KIND_CHANGED #/M/1"},
		{"map key widened", m3("map<int32, M> v = 7;"), m3("map<int64, M> v = 7;"), "", "FIELD_TYPE_NARROWED #/M/7"},
		{"extension retyped", m2(ranged + "optional int32 x = 10;"), m2(ranged + "optional int64 x = 10;"), "", "FIELD_TYPE_NARROWED #/M/10"},
		{"extension moved", m2(ranged + "optional int32 x = 10;"), m2(ranged + "optional int32 x = 11;"), "FIELD_NUMBER_CHANGED #/M/11", "FIELD_NUMBER_CHANGED #/M/11"},
		{"extension to field", m2(ranged + "optional int32 x = 10;"), m2("optional string x = 10;"), "FIELD_SCALAR_KIND_CHANGED #/M/10", "FIELD_SCALAR_KIND_CHANGED #/M/10"},

		{"oneof made", m3("int32 a = 1; optional int32 b = 2;"), m3("oneof o { int32 a = 1; int32 b = 2; }"), "MULTIPLE_FIELDS_MOVED_TO_ONEOF #/M/o/2", ""},
		{"oneof split", m3("oneof o { int32 a = 1; int32 b = 2; }"), m3("oneof o { int32 a = 1; } oneof p { int32 b = 2; }"), "", "FIELD_MOVED_TO_EXISTING_ONEOF #/M/p/2"},
		{"oneof entered", m3("int32 a = 1; oneof o { int32 b = 2; }"), m3("oneof o { int32 a = 1; int32 b = 2; }"), "FIELD_MOVED_TO_EXISTING_ONEOF #/M/o/1", ""},
		{"oneof renamed", m3("oneof o { int32 a = 1; int32 b = 2; }"), m3("oneof p { int32 a = 1; int32 b = 2; }"), "", ""},
		{"oneof member added", m3("oneof o { int32 a = 1; }"), m3("oneof o { int32 a = 1; int32 b = 2; }"), "", "ONEOF_FIELD_REMOVED #/M/o/2"},
		{"oneof members replaced", m3("oneof o { int32 a = 1; }"), m3("oneof o { int32 b = 2; }"), "ONEOF_FIELD_REMOVED #/M/o/1", "ONEOF_FIELD_REMOVED #/M/o/2"},
		{"whole oneof added", m3(""), m3("oneof o { int32 a = 1; int32 b = 2; }"), "", ""},
		{"optional field added", m3("optional int32 a = 1;"), m3("optional int32 a = 1; optional int32 b = 2;"), "", ""},

		{"open value added", e3("A = 0;"), e3("A = 0; B = 1;"), "", ""},
		{"open value removed", e3("A = 0; B = 1;"), e3("A = 0;"), "?ENUM_CONST_NOT_RESERVED #/E/1", "?ENUM_CONST_NOT_RESERVED #/E/1"},
		{"value renamed", e2("A = 0; B = 1;"), e2("A = 0; C = 1;"), "?ENUM_CONST_CHANGED #/E/1", "?ENUM_CONST_CHANGED #/E/1"},
		{"value moved", e3("A = 0; B = 1;"), e3("A = 0; B = 2;"), "ENUM_CONST_NUMBER_CHANGED #/E/2", "ENUM_CONST_NUMBER_CHANGED #/E/2"},
		{"closed value added", e2("A = 1;"), e2("A = 1; B = 2;"), "", "ENUM_CONST_REMOVED #/E/2"},
		{"first value removed", e2("A = 1; B = 2;"), e2("B = 2;"), "ENUM_CONST_REMOVED #/E/1", "FIELD_DEFAULT_CHANGED #/M/1"},
		{"first value changed", e2("A = 1; B = 2;"), e2("B = 2; A = 1;"), "FIELD_DEFAULT_CHANGED #/M/1", "FIELD_DEFAULT_CHANGED #/M/1"},
		{"alias added", e2("A = 1; B = 2;"), e2("option allow_alias = true; A = 1; B = 2; C = 1;"), "", ""},
		{"alias removed", e2("option allow_alias = true; A = 1; C = 1; B = 2;"), e2("C = 1; B = 2;"), "", ""},
		{"alias split", e3("option allow_alias = true; A = 0; B = 0;"), e3("A = 0; B = 1;"), "ENUM_CONST_NUMBER_CHANGED #/E/1", "ENUM_CONST_NUMBER_CHANGED #/E/1"},
		{"enum closed", e3("A = 0;"), e2("A = 0;"), "ENUM_CLOSED #/E", ""},
		{"unused enum", proto3 + "enum E { A = 0; B = 1; }", proto3 + "enum E { A = 0; B = 2; }", "?UNUSED_ENUM_CHANGED #/E/2", "?UNUSED_ENUM_CHANGED #/E/2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			backward := check(t, schema.Options{Level: schema.Backward}, c.old, c.now)
			forward := check(t, schema.Options{Level: schema.Forward}, c.old, c.now)
			expect(t, backward, c.backward)
			expect(t, forward, c.forward)
			if full := check(t, schema.Options{Level: schema.Full}, c.old, c.now); full.Compatible != (backward.Compatible && forward.Compatible) {
				t.Errorf("under FULL: %v", full)
			}
		})
	}
}

func e2(values string) string {
	return m2("optional E v = 1; optional E w = 2;") + " enum E { " + values + " }"
}
func e3(values string) string { return m3("E v = 1; E w = 2;") + " enum E { " + values + " }" }

func TestLenientRefusesOnlyRetyping(t *testing.T) {
	lenient := schema.Options{Policy: schema.Lenient}
	expect(t, check(t, lenient, m3("int32 a = 1;"), m3("int32 a = 2;")), "?FIELD_NUMBER_CHANGED #/M/2")
	expect(t, check(t, lenient, m3("reserved 1;"), m3("int32 a = 1;")), "?RESERVED_NUMBER_REUSED #/M/1")
	expect(t, check(t, lenient, m3("int64 a = 1;"), m3("int32 a = 1;")), "FIELD_TYPE_NARROWED #/M/1")
	expect(t, check(t, lenient, m3("int32 a = 1; string b = 2;"), m3("string b = 1; reserved 2;")),
		"FIELD_SCALAR_KIND_CHANGED #/M/1, ?FIELD_NUMBER_CHANGED #/M/1")
}

func TestNumbersInHistory(t *testing.T) {
	user, balance, empty, reserved := m3("int64 user = 1;"), m3("int64 balance = 1;"), m3(""), m3("reserved 1;")
	const types = "message N { reserved 1; } message O { int32 a = 1; }"
	const refused, warned = "RESERVED_NUMBER_REUSED #/M/1", "?EARLIER_NUMBER_REUSED #/M/1"
	for _, c := range []struct {
		name               string
		texts              []string
		latest, transitive string
	}{
		{"reserved", []string{user, reserved, balance}, refused, refused},
		{"reserved, never used", []string{m3("reserved 1 to max;"), m3("int64 balance = 1; reserved 2 to max;")}, refused, refused},
		{"removed", []string{user, empty, balance}, warned, "NUMBER_REUSED #/M/1"},
		{"removed and retyped", []string{user, empty, m3("string name = 1;")}, warned, "FIELD_SCALAR_KIND_CHANGED #/M/1"},
		{"reservation dropped first", []string{user, reserved, empty, balance}, warned, refused},
		{"reservation dropped", []string{reserved, empty}, "?RESERVATION_REMOVED #/M/1", "?RESERVATION_REMOVED #/M/1"},
		{"reservations joined", []string{m3("reserved 1, 2, 3 to max;"), m3("reserved 1 to max;")}, "", ""},
		{"put back", []string{user, empty, user}, "", ""},
		{"put back after reserving", []string{user, reserved, reserved, user}, "", ""},
		{"put back as another type", []string{user, reserved, m3("double user = 1;")}, refused, "FIELD_SCALAR_KIND_CHANGED #/M/1"},
		{"renamed earlier", []string{user, balance, m3("int64 balance = 1; bool b = 2;")}, "", ""},
		{"enum", []string{e3("A = 0; B = 1;"), e3("A = 0; reserved 1;"), e3("A = 0; C = 1;")}, "RESERVED_NUMBER_REUSED #/E/1", "RESERVED_NUMBER_REUSED #/E/1"},
		{"enum value put back", []string{e3("A = 0; B = 1;"), e3("A = 0; reserved 1;"), e3("A = 0; B = 1;")}, "", ""},
		{"reserved in the type that is replaced", []string{m3("N v = 2;") + types, m3("O v = 2;") + types},
			"RESERVED_NUMBER_REUSED #/M/2, ?FIELD_REINTERPRETED #/M/2", "RESERVED_NUMBER_REUSED #/M/2, ?FIELD_REINTERPRETED #/M/2"},
		{"message removed once", []string{m3("message N {}"), m3("message N {} int32 a = 1;"), m3("int32 a = 1;")}, "MESSAGE_REMOVED #/M/N", "MESSAGE_REMOVED #/M/N"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, level := range []schema.Level{schema.Backward, schema.Forward} {
				expect(t, check(t, schema.Options{Level: level}, c.texts...), c.latest)
				expect(t, check(t, schema.Options{Level: level + "_TRANSITIVE"}, c.texts...), c.transitive)
			}
		})
	}
}

func TestHistoryIsReadNoFurtherThanNeeded(t *testing.T) {
	versions := []schema.Schema{parse(t, m3("")), parse(t, m3("int32 a = 1; int32 b = 2;")), parse(t, m3("int32 a = 1;"))}
	for body, want := range map[string]int{"int64 a = 1;": 3, "int32 a = 1; int32 b = 2;": 2, "int32 a = 1; int32 c = 3;": 1} {
		var oldest int
		schema.Check(parse(t, m3(body)), func(yield func(schema.Version) bool) {
			for version := range schema.Versions(versions...) {
				if oldest = version.Number; !yield(version) {
					return
				}
			}
		}, schema.Options{})
		if oldest != want {
			t.Errorf("%s: read back to version %d, want %d", body, oldest, want)
		}
	}
}

func TestImportedTypes(t *testing.T) {
	const text = proto3 + "import \"spot.proto\";\nmessage M {\n  int32 id = 1;\n  map<string, Spot> spots = 2;\n}"
	with := func(body string) schema.Schema {
		return parse(t, text, schema.Import{Name: "spot.proto", Text: proto3 + "message Spot { Inner inner = 1; } message Inner { " + body + " }"})
	}
	for _, c := range []struct{ old, now, want string }{
		{"int32 a = 1;", "int32 a = 1; bool b = 2;", ""},
		{"int32 a = 1;", "string a = 1;", "FIELD_SCALAR_KIND_CHANGED #/M/2"},
		{"reserved 1;", "string a = 1;", "RESERVED_NUMBER_REUSED #/M/2"},
		{"message Unused {}", "", ""},
	} {
		for _, level := range []schema.Level{schema.Backward, schema.Forward} {
			result := schema.Check(with(c.now), schema.Versions(with(c.old)), schema.Options{Level: level})
			expect(t, result, c.want)
			if slices.ContainsFunc(result.Findings, func(f schema.Finding) bool { return f.Position != schema.Position{Line: 5, Column: 3} }) {
				t.Errorf("not at the field that uses the import: %v", result.Findings)
			}
		}
	}
}

// Other registries hold schemas that protoc refuses.
func TestStoredOddities(t *testing.T) {
	for _, text := range []string{
		m3("int32 a = 1; string b = 1;"),
		m3("reserved 1; int32 a = 1;"),
		m3("int32 a = 19000; int32 b = 0;"),
		m3("map<string, Missing> a = 1;"),
		e3("A = 1; B = 1;"),
		e2(""),
	} {
		stored, err := protobuf.Parse(schema.Source{Text: text}, schema.ParseOptions{Strictness: schema.Stored})
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		expect(t, schema.Check(stored, schema.Versions(stored), schema.Options{Level: schema.Full}), "")
		if schema.Check(parse(t, m3("double a = 1; double b = 19000000;")), schema.Versions(stored), schema.Options{Level: schema.Full}).Compatible {
			t.Errorf("a retyped field passes after %s", text)
		}
	}
}

func TestFindingPointsIntoCandidate(t *testing.T) {
	const now = proto3 + "// één\nmessage M {\n  message N {\n    oneof o {\n      string a = 3;\n    }\n  }\n}\n"
	old := schema.Version{Label: "100%.proto", Schema: parse(t, m3("message N { int32 a = 3; }"))}
	for _, text := range []string{now, "\uFEFF" + now, strings.ReplaceAll(now, "\n", "\r\n")} {
		for level, reader := range map[schema.Level]string{schema.Backward: "the new schema", schema.Forward: old.Label} {
			result := schema.Check(parse(t, text), slices.Values([]schema.Version{old}), schema.Options{Level: level})
			want := fmt.Sprintf("Field M.N.a is int32 in 100%%.proto and string in the new schema, so %s loses or misreads its value, since the two are encoded differently.", reader)
			if f := result.Findings[0]; f.Position != (schema.Position{Line: 6, Column: 7}) || f.Path != "#/M/N/o/3" || f.Message != want {
				t.Errorf("%s of %q: %+v", level, text, f)
			}
		}
	}
}
