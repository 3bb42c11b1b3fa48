package avro_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	codec "github.com/twmb/avro"

	"github.com/stempel-registry/stempel/schema"
)

func TestWitnesses(t *testing.T) {
	klant := []string{field("klant_id", "'long'"), field("naam", "'string'"), field("telefoon", "['null','string']")}
	for _, c := range []struct{ old, candidate, value, bytes, outcome string }{
		{record("K", klant...), record("K", append(klant, field("postcode", "'string'"))...),
			"{'klant_id':1,'naam':'a','telefoon':null}", "AgJhAA==", "fails: no value for postcode"},
		{decimal(9, 2), decimal(9, 4), "'09'", "BDA5", "misreads: 123.45 as 1.2345"},
		{decimal(9, 2), decimal(3, 2), `''\u000f'`, "BCcP", "misreads: 99.99 is too long for decimal(3,2)"},
		{logical("long", "timestamp-millis"), logical("long", "timestamp-micros"),
			"1700000000000", "gKCr/vli", "misreads: 2023-11-14T22:13:20Z as 1970-01-20T16:13:20Z"},
		{"'bytes'", "'string'", `'\u00ff'`, "Av8=", `misreads: "\xff" is not UTF-8`},
		{"'string'", logical("string", "uuid"), "'z'", "Ano=", `fails: "z" is no UUID`},
		{array(union("'null'", enum("a.E", "A", "B"))), array(union("'null'", enum("a.E", "A"))),
			"[{'a.E':'B'}]", "AgICAA==", "fails: enum E has no symbol B"},
		{record("T", field("t", union("'T'", record("Leaf"))), field("v", "'long'")), record("T", field("t", union("'T'", record("Leaf"))), field("v", "'int'")),
			"{'t':{'Leaf':{}},'v':1}", "AgI=", "fails: cannot read long as int"},
	} {
		got := explain(parse(t, c.old), parse(t, c.candidate), schema.Backward).Findings[0].Witness
		if got == nil || q(string(got.Value)) != q(c.value) || base64.StdEncoding.EncodeToString(got.Bytes) != c.bytes || got.Outcome != c.outcome {
			t.Errorf("%s: got %+v", c.candidate, got)
		}
	}
}

func TestRenameIsOneCauseUnderFull(t *testing.T) {
	result := check(parse(t, record("R")), parse(t, record("S")), schema.Full)
	if rulesOf(result) != "NAME_MISMATCH" || !strings.HasPrefix(result.Findings[0].Advice, "Keep the name R") {
		t.Errorf("got %+v", result.Findings)
	}
}

func TestSuggestions(t *testing.T) {
	r := func(fields ...string) string { return record("R", fields...) }
	a, date, e := field("a", "'int'"), logical("int", "date"), enum("E", "A")
	for _, c := range []struct {
		level                schema.Level
		old, candidate, want string
	}{
		{schema.Full, r(a), r(a, field("b", "'string'")), r(a, field("b", "'string'", "'default':''"))},
		{schema.Backward, r(a), r(a, field("b", date)), r(a, field("b", union("'null'", date), "'default':null"))},
		{schema.Backward, r(a), r(a, field("b", "['int','null']")), r(a, field("b", "['null','int']", "'default':null"))},
		{schema.Backward, r(), r(field("b", e, "'default':'B'")), r(field("b", union("'null'", e), "'default':null"))},
		{schema.Backward, r(a), r(field("b", "'int'")), r(field("b", "'int'", "'aliases':['a']"))},
		{schema.Full, r(a), r(field("b", "'int'")), r(with(a, "'default':0"), field("b", "'int'", "'default':0"))},
		{schema.Forward, r(a, field("b", "'int'")), r(), r(with(a, "'default':0"), field("b", "'int'", "'default':0"))},
		{schema.Forward, r(field("b", e), field("c", "'E'")), r(field("c", e), a), r(field("c", e), a, field("b", "'E'"))},
		{schema.Backward, record("a.R"), record("S"), "{'type':'record','name':'S','aliases':['a.R'],'fields':[]}"},
		{schema.Backward, enum("E", "A", "B", "C"), enum("E", "A", "C", "D"), enum("E", "A", "B", "C", "D")},
		{schema.Backward, enum("E", "A", "OTHER"), enum("E", "OTHER"), with(enum("E", "OTHER"), "'default':'OTHER'")},
		{schema.Backward, enum("E", "A", "B"), enum("E", "A"), with(enum("E", "A", "UNKNOWN"), "'default':'UNKNOWN'")},
		{schema.Backward, "'int'", "'string'", "['string', 'int']"},
		{schema.Backward, "['null','int']", "['null','string']", "['null','int','string']"},
		{schema.Backward, "['null','int']", "'int'", ""},
		{schema.Forward, "'int'", "'long'", ""},
		{schema.Forward, r(field("b", e), field("c", "'E'"), a), r(field("b", e), a), ""},
		{schema.Backward, decimal(9, 2), decimal(9, 4), ""},
		{schema.Backward, r(), "{ 'type' : 'record', 'name' : 'R', 'fields' : [{\r\n\t'name' : 'a', // why\r\n\t'type' : 'int'\r\n}]}",
			"{ 'type' : 'record', 'name' : 'R', 'fields' : [{\r\n\t'name' : 'a', // why\r\n\t'type' : 'int',\r\n\t'default' : 0\r\n}]}"},
		{schema.Forward, r(a, field("b", array("'int'"))), "{'type': 'record', 'name': 'R', 'fields': [\n  {'name': 'a', 'type': 'int'}\n]}",
			"{'type': 'record', 'name': 'R', 'fields': [\n  {'name': 'a', 'type': 'int'},\n  {'name': 'b', 'type': {'type': 'array', 'items': 'int'}, 'default': []}\n]}"},
	} {
		if got := explain(parse(t, c.old), parse(t, c.candidate), c.level); got.Compatible || got.Suggestion != q(c.want) {
			t.Errorf("%s after %s:\n got %s\nwant %s", c.candidate, c.old, got.Suggestion, q(c.want))
		}
	}
}

func TestWitnessOfHostileSchemaIsGivenUp(t *testing.T) {
	doubling := hardSources["40 levels used twice"]
	for name, build := range map[string]func(leaf string) schema.Source{
		"doubling": doubling,
		"deep":     hardSources["2000 references"],
		"huge fixed": func(leaf string) schema.Source {
			return source(record("R", field("f", fixed(1<<31-1)), field("v", leaf)))
		},
	} {
		got := explain(parseAs(t, schema.New, build("'long'")), parseAs(t, schema.New, build("'int'")), schema.Backward)
		if got.Compatible || got.Findings[0].Witness != nil {
			t.Errorf("%s: got %s", name, rulesOf(got))
		}
	}
}

func TestPortableSuitsAStrictLibrary(t *testing.T) {
	stored := parseAs(t, schema.Stored, source("/* c */"+record("R",
		field("a", "'I'", "'default':3", "'aliases':['b','c']"), field("b", decimal(2, 9), "'aliases':['c']")), record("I")))
	if _, err := codec.Parse(stored.Portable()); err != nil {
		t.Errorf("%v in %s", err, stored.Portable())
	}
}

func TestAWideRecordKeepsToTheLimitOnWitnesses(t *testing.T) {
	for count, wantsWitness := range map[int]bool{10: true, 1100: false} {
		fields := times(count, func(i int) string { return field(fmt.Sprint(strings.Repeat("f", 1000), i), "'int'") })
		old := source(record("R", fields...))
		candidate := source(record("R", append(fields, field("added", "'int'"))...))
		got := explain(parseAs(t, schema.New, old), parseAs(t, schema.New, candidate), schema.Backward)
		if hasWitness := got.Findings[0].Witness != nil; hasWitness != wantsWitness {
			t.Errorf("%d fields: a witness is given: %v", count, hasWitness)
		}
	}
}
