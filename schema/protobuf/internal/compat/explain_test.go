package compat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
)

var explained = schema.Options{Explain: true}

func TestWitnesses(t *testing.T) {
	const ranged = "extensions 10 to 20; } extend M { "
	for _, c := range []struct {
		want  string
		texts []string
	}{
		{`M {"payer":"a"} misreads: payer = "a" is read as payee = "a"`, []string{m3("string payer = 1; string payee = 2;"), m3("string payer = 2; string payee = 1;")}},
		{`M {"a":"2147483648"} misreads: a = 2147483648 is read as a = -2147483648`, []string{m3("int64 a = 1;"), m3("int32 a = 1;")}},
		{`M {"a":"/w=="} fails: a string is not valid UTF-8`, []string{m3("bytes a = 1;"), m3("string a = 1;")}},
		{`M {"a":[1]} misreads: a = [1] is lost`, []string{m3("repeated int32 a = 1;"), m3("int32 a = 1;")}},
		{`M {"b":{},"a":""} misreads: b = {…} is read as a = ""`, []string{
			m2("optional N b = 2; required bytes a = 1;") + "message N {}", m2("optional N b = 1; required bytes a = 2;") + "message N {}"}},
		{`M {} fails: no value for required field a`, []string{m2(""), m2("required int32 a = 1;")}},
		{`M {} misreads: a = 1, its default, is read as a = 2`, []string{m2("optional int32 a = 1 [default = 1];"), m2("optional int32 a = 1 [default = 2];")}},
		{`M {"v":"B"} misreads: v = B is read as a number that closed enum E lacks`, []string{e2("A = 1; B = 2;"), e2("A = 1;")}},
		{`M {"[x]":1} misreads: x = 1 is lost`, []string{m2(ranged + "optional int32 x = 10;"), m2(ranged + "optional string x = 10;")}},
		{`M.G {"a":1} misreads: a = 1 is lost`, []string{m2("optional group G = 1 { optional int32 a = 2; }"), m2("optional group G = 1 { optional string a = 2; }")}},
		{`M {"user_id":"1"} misreads: user_id = 1 is read as balance = 1`, []string{m3("int64 user_id = 1;"), m3("reserved 1;"), m3("int64 balance = 1;")}},
		{`M {"v":"B"} misreads: v = B is read as v = C`, []string{e3("A = 0; B = 1;"), e3("A = 0; reserved 1;"), e3("A = 0; C = 1;")}},
		{`M {"v":{"@type":"type.googleapis.com/google.protobuf.Any","value":{}}} misreads: type_url = "type.googleapis.com/google.protobuf.Any" is lost`, []string{
			m3("google.protobuf.Any v = 1;") + `import "google/protobuf/any.proto";`, m3("N v = 1;") + "message N { int32 a = 1; }"}},
		{`M {"v":{"a":1}} misreads: v = {…} is lost`, []string{edition + "message M { N v = 1 [features.message_encoding = DELIMITED]; } message N { int32 a = 1; }", m3("bytes v = 1;") + "message N { int32 a = 1; }"}},
		{`M {} misreads: an absent v is read as v = "a"`, []string{m2("optional M v = 1;"), m2(`optional bytes v = 1 [default = "a"];`)}},
		{`M {"v":"1970-01-01T00:00:01Z"} misreads: seconds = 1 is lost`, []string{
			m3("google.protobuf.Timestamp v = 1;") + `import "google/protobuf/timestamp.proto";`, m3("N v = 1;") + "message N { string a = 1; }"}},
	} {
		w := check(t, explained, c.texts...).Findings[0].Witness
		if w == nil || w.Bytes == nil || fmt.Sprint(w.Type, " ", w.Value, " ", w.Outcome) != c.want {
			t.Errorf("got %+v, want %s", w, c.want)
		}
	}
}

func TestNoWitnessWhereMessagesAreEndlessOrHuge(t *testing.T) {
	doubling := repeat(40, "message D%[1]d { required D%[2]d a = 1; required D%[2]d b = 2; }") + "message D41 {}"
	for _, required := range []string{"M", "D1"} {
		with := func(kind string) string {
			return m2("required "+required+" r = 1; optional "+kind+" v = 2;") + doubling
		}
		if result := check(t, explained, with("int32"), with("string")); result.Compatible || result.Findings[0].Witness != nil {
			t.Errorf("%s: %+v", required, result.Findings)
		}
	}
}

func TestSuggestions(t *testing.T) {
	const added = "optional bool z = 9; "
	for _, c := range []struct{ name, old, now, want string }{
		{"retyped", m3("int32 a = 1; int32 b = 2; reserved 3;"), m3("string a = 1; string b = 2; reserved 3;"), m3("string a_v2 = 4; string b_v2 = 5; reserved 3; reserved 1 to 2;")},
		{"retyped in a oneof", m3("oneof o { int32 a = 1; }"), m3("oneof o { string a = 1; }"), m3("oneof o { string a_v2 = 2; int32 a = 1; }")},
		{"map retyped", m3("map<int64, M> a = 1;"), m3("map<int32, M> a = 1;"), m3("map<int32, M> a_v2 = 2; reserved 1;")},
		{"only swapped", m3("int32 a = 1; int32 b = 2;"), m3("int32 a = 2; int32 b = 1;"), ""},
		{"pushed down", m3("int32 a = 1; int32 b = 2;"), m3("bool c = 1; int32 a = 2; int32 b = 3;"), m3("bool c = 4; int32 a = 1; int32 b = 2;")},
		{"moved and reserved", m3("int32 a = 1;"), m3("reserved 1; string a = 2;"), m3("reserved 1; string a_v2 = 2;")},
		{"reserved number", m3("reserved 1 to 18999;"), m3("int32 a = 1;"), m3("int32 a = 20000; reserved 1;")},
		{"required", m2(""), m2("required int32 a = 1;"), m2("optional int32 a = 1;")},
		{"made required", m2("optional string a = 1;"), m2(added + "required string a = 1;"), m2(added + "optional string a = 1;")},
		{"only made required", m2("optional string a = 1;"), m2("required string a = 1;"), ""},
		{"joins a oneof", m3("int32 a = 1; oneof o { int32 b = 2; }"), m3("oneof o { int32 a = 1; int32 b = 2; }"), m3("oneof o { int32 a_v2 = 3; int32 b = 2; } reserved 1;")},
		{"two form a oneof", m3("int32 a = 1; int32 b = 2;"), m3("oneof o { int32 a = 1; int32 b = 2; }"), m3("oneof o { int32 a = 1; int32 b_v2 = 3; } reserved 2;")},
		{"required in an edition", edition + "message M {}", edition + "message M { int32 a = 1 [features.field_presence = LEGACY_REQUIRED]; }", edition + "message M { int32 a = 1 [features.field_presence = EXPLICIT]; }"},
		{"enum value", e2("A = 1; B = 2;"), e2(`C = 9; reserved 2 to 4; reserved "B";`), e2("A = 1; C = 9; reserved 3 to 4;  B = 2;")},
		{"oneof member", m3("oneof o { int32 a = 1; int32 b = 2; }"), m3(added + "oneof p { int32 a = 1; }"), m3(added + "oneof p { int32 a = 1; int32 b = 2; }")},
		{"message", m3("int32 a = 1; message N { int32 a = 1; }"), m3("optional bool z = 9;"), m3(added + "message N { int32 a = 1; } reserved 1;")},
	} {
		if got := check(t, explained, c.old, c.now).Suggestion; got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestSuggestionKeepsLayout(t *testing.T) {
	const before = "\uFEFF" + proto3 + "message M {\n\tmessage N {\n\t\t// één\n\t\t"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	got := check(t, explained, m3("message N { int32 a = 1; }"), crlf(before+"string a  =  0x1; // why\n\t}\n}\n")).Suggestion
	if want := crlf(before + "string a_v2  =  2; // why\n\t\treserved 1;\n\t}\n}\n"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
