package jsonschema_test

import (
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
)

func TestCanonicalAndNormalizedText(t *testing.T) {
	for _, c := range []struct{ name, text, canonical, normalized string }{
		{"boolean", " true\n", `true`, `true`},
		{"byte order mark and CRLF", "\ufeff{\r\n\t\"b\" : 1,\r\n\t\"a\" : 2\r\n}\r\n", `{"b":1,"a":2}`, `{"a":2,"b":1}`},
		{"repeated key", `{"b":1,"a":2,"\u0062":3}`, `{"b":3,"a":2}`, `{"a":2,"b":3}`},
		{
			"arrays keep their order",
			`{"required": ["b", "a"], "enum": [{"z": 1, "y": [2, 1]}, null]}`,
			`{"required":["b","a"],"enum":[{"z":1,"y":[2,1]},null]}`,
			`{"enum":[{"y":[2,1],"z":1},null],"required":["b","a"]}`,
		},
		{"UTF-16 order", `{"Ａ":1,"😀":2,"a":3,"Z":4}`, `{"Ａ":1,"😀":2,"a":3,"Z":4}`, `{"Z":4,"a":3,"😀":2,"Ａ":1}`},
		{
			"escapes",
			`{"a":"\/\u003c\u00e9\u000a\u001b\u007f\u2028\"\\"}`,
			"{\"a\":\"/<é\\n\\u001B\x7f\u2028\\\"\\\\\"}",
			"{\"a\":\"/<é\\n\\u001B\x7f\u2028\\\"\\\\\"}",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			parsed := parseAccepted(t, c.text)
			if got := parsed.Canonical(); got != c.canonical || parsed.Identity() != c.canonical {
				t.Errorf("canonical text is %s and identity %s, want %s", got, parsed.Identity(), c.canonical)
			}
			if got := parsed.Normalized(); got != c.normalized {
				t.Errorf("normalized text is %s, want %s", got, c.normalized)
			}
		})
	}
}

func TestNumbersPrintAsInJava(t *testing.T) {
	for spelling, want := range map[string]string{
		"1.0": "1.0", "1.00": "1.00", "-12.50": "-12.50", "100": "100",
		"-0": "0", "-0.0": "0.0", "0e3": "0E+3", "0.0000000": "0E-7",
		"1e0": "1", "1e2": "1E+2", "1.50e+3": "1.50E+3", "1.50E1": "15.0", "123e-2": "1.23",
		"0.000001": "0.000001", "0.00000012": "1.2E-7", "1e-6": "0.000001", "1e007": "1E+7",
		"9007199254740993": "9007199254740993", "1.7976931348623157e308": "1.7976931348623157E+308",
		"123456789012345678901234567890": "123456789012345678901234567890",
		"1e9999999999":                   "1e9999999999",
	} {
		if got := parseAccepted(t, `{"const":`+spelling+`}`).Canonical(); got != `{"const":`+want+`}` {
			t.Errorf("%s printed as %s, want %s", spelling, got, want)
		}
	}
}

func TestCanonicalTextOfTheLongestNumbersParses(t *testing.T) {
	digits := strings.Repeat("1", 997)
	for _, spelling := range []string{digits + "111", digits + "e99", "0." + digits[2:] + "e-5"} {
		canonical := parseAccepted(t, `{"const":`+spelling+`}`).Canonical()
		if again := parseAccepted(t, canonical).Canonical(); again != canonical {
			t.Errorf("%s prints again as %s", canonical, again)
		}
	}
}

func TestInlineTags(t *testing.T) {
	parsed := parseAccepted(t, `{
		"confluent:tags": ["TOP"],
		"properties": {
			"ssn": {"confluent:tags": ["PII", "SECRET", "PII"]},
			"untagged": {"confluent:tags": []},
			"address": {"confluent:tags": ["A"], "properties": {"street": {"confluent\u003atags": ["B"]}}},
			"phones": {"items": {"oneOf": [{}, {"type": "object", "confluent:tags": ["C"]}]}}
		},
		"definitions": {"card": {"then": {"not": {"properties": {"number": {"confluent:tags": ["D"]}}}}}}
	}`)
	want := []schema.TaggedEntity{
		{Path: "object", IsRecord: true, Tags: []string{"TOP"}},
		{Path: "object.ssn", Tags: []string{"PII", "SECRET"}},
		{Path: "object.address", Tags: []string{"A"}},
		{Path: "object.address.object.street", Tags: []string{"B"}},
		{Path: "object.phones.array.oneof.1.object", IsRecord: true, Tags: []string{"C"}},
		{Path: "object.definitions.card.conditional.then.not.object.number", Tags: []string{"D"}},
	}
	if got := parsed.InlineTags(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestInlineTagsUnderALongNameTakeBoundedMemory(t *testing.T) {
	parsed, err := parseAs(schema.Stored, taggedUnderLongName())
	if err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	tagged := parsed.InlineTags()
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; spent > 256<<20 || len(tagged) == 0 {
		t.Errorf("%d bytes for %d paths", spent, len(tagged))
	}
}

func taggedUnderLongName() string {
	return `{"properties":{"` + strings.Repeat("a", 1<<20) + `":{"properties":{` +
		numberedList(1000, `"f%d":{"confluent:tags":["x"]}`) + `}}}}`
}
