package jsonschema

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
)

func TestPoliciesLookThroughBranches(t *testing.T) {
	const text, nullOr = `{'type':'string'}`, `{'oneOf':[{'type':'null'},`
	property := func(s string) string { return `{'type':'object','properties':{'a':` + s + `}}` }
	then := func(s string) string { return `{'if':{'required':['k']},'then':` + property(s) + `}` }
	for _, c := range []struct {
		old, candidate string
		policy         schema.Policy
		want           string
	}{
		{`{'type':'object'}`, property(nullOr + `{'type':'string','default':''}]}`), schema.Standard, "warning OPTIONAL_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL"},
		{`{'type':'object'}`, property(property(`{'type':'string','default':''}`)), schema.Standard, "error OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL"},
		{property(text), `{'allOf':[` + property(text) + `,{'required':['a']}]}`, schema.Lenient, "warning REQUIRED_NAME_ADDED"},
		{property(text), `{'allOf':[{'properties':{'a':` + text + `},'required':['a']}]}`, schema.Lenient, "error REQUIRED_ATTRIBUTE_ADDED"},
		{then(nullOr + text + `]}`), then(nullOr + `{'type':'integer'}]}`), schema.Lenient, "error SUM_TYPE_NARROWED"},
		{then(`{'items':` + text + `}`), then(`{'items':{'type':'integer'}}`), schema.Lenient, "error TYPE_CHANGED"},
		{`{'maximum':100,'exclusiveMaximum':10}`, `{'maximum':100,'exclusiveMaximum':5}`, schema.Strict, "error EXCLUSIVE_MAXIMUM_DECREASED"},
	} {
		var got []string
		for _, f := range explained(t, c.old, c.candidate, schema.Options{Policy: c.policy}).Findings {
			got = append(got, fmt.Sprintf("%s %s", f.Severity, f.Rule))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s to %s: got %v, want %s", c.old, c.candidate, got, c.want)
		}
	}
}

func TestAForbiddenPropertyIsFoundOnItsLine(t *testing.T) {
	for _, rest := range []string{`}`, `,'required':['a']}`} {
		result := explained(t, `{'properties':{'a':{'type':'string'}}`+rest, "{'properties':{\n 'a':false}"+rest, schema.Options{})
		if f := result.Findings[0]; f.Line != 2 || f.Column != 2 {
			t.Errorf("with %s: got %d:%d", rest, f.Line, f.Column)
		}
	}
}

func TestAnAssumptionInAnImportPointsAtTheReference(t *testing.T) {
	importing := func(text string) *Schema {
		s, err := Parse(schema.Source{
			Text:    "{\"properties\":{\"x\":\n{\"$ref\":\"i.json\"}}}",
			Imports: []schema.Import{{Name: "i.json", Text: text}},
		}, schema.ParseOptions{})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	without, with := importing(`{"type":"object"}`), importing(`{"type":"object","properties":{"b":{"type":"string","default":""}}}`)
	for _, pair := range [][2]*Schema{{without, with}, {with, without}} {
		findings := schema.Check(pair[1], schema.Versions(pair[0]), schema.Options{Level: schema.Full}).Findings
		if len(findings) != 1 || findings[0].Line != 2 {
			t.Errorf("got %+v", findings)
		}
	}
}

func TestARetypedNullablePropertyKeepsItsOldBranch(t *testing.T) {
	const null, text, integer = "{'oneOf': [\n  {'type': 'null'}", ",\n  {'type': 'string'}", ",\n  {'type': 'integer'}"
	got := explained(t, null+text+"\n]}", null+integer+"\n]}", schema.Options{}).Suggestion
	if want := strings.ReplaceAll(null+text+integer+"\n]}", "'", `"`); got != want {
		t.Errorf("got\n%s", got)
	}
}
