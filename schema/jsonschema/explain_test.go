package jsonschema

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
)

func explained(t testing.TB, old, candidate string, options schema.Options) schema.Result {
	t.Helper()
	options.Explain = true
	return schema.Check(parsed(t, candidate), schema.Versions(parsed(t, old)), options)
}

func TestEachWitnessFailsForItsOwnCause(t *testing.T) {
	result := explained(t,
		`{'properties':{'a':{'type':'string'},'b':{'items':{'enum':[1,2]}},'c':{'type':'string'},'d':{'type':'null'}},'required':['a'],'additionalProperties':false}`,
		`{'properties':{'a':{'type':'integer'},'b':{'items':{'enum':[1]}},'c':{'format':'date'},'e':{'type':'null'}},'required':['a','e'],'additionalProperties':false}`,
		schema.Options{})
	var got []string
	for _, f := range result.Findings {
		got = append(got, fmt.Sprint(f.Witness.Value, " ", f.Witness.Outcome))
	}
	want := `{"a":"a"} fails: missing property "e"
{"a":"a"} fails: at "/a", got string, want integer
{"b":[2],"a":"a"} fails: at "/b/0", the value is not in the enum
{"c":"","a":"a"} fails: at "/c", the string is no valid date
{"d":null,"a":"a"} fails: property "d" is not allowed`
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestLongWitnessesAreWrittenOut(t *testing.T) {
	for _, keyword := range []string{"maxLength", "maxItems", "maxProperties"} {
		if explained(t, `{}`, `{'`+keyword+`':10000}`, schema.Options{}).Findings[0].Witness == nil {
			t.Errorf("%s has no witness", keyword)
		}
	}
}

func TestSuggestions(t *testing.T) {
	const a, b = `'a':{'type':'string'}`, `'b':{'type':'integer'}`
	for name, c := range map[string]struct {
		old, candidate, want string
		options              schema.Options
	}{
		"a default": {old: `{'properties':{` + a + `}}`, candidate: `{'properties':{` + a + `,` + b + `}}`,
			want: `{'properties':{` + a + `,'b':{'type':'integer','default':0}}}`},
		"a valid default": {old: `{}`, candidate: `{'properties': {'b': {'enum': ['x', 'y']}}}`,
			want: `{'properties': {'b': {'enum': ['x', 'y'], 'default': 'x'}}}`},
		"no default under STRICT": {old: `{}`, candidate: `{'properties':{` + b + `}}`, options: schema.Options{Policy: schema.Strict}},
		"optional, in the author's layout": {old: `{}`,
			candidate: "\ufeff{\r\n\t'properties': {\r\n\t\t'b': {\r\n\t\t\t'type': 'boolean'\r\n\t\t}\r\n\t},\r\n\t'required': ['b']\r\n}",
			want:      "\ufeff{\r\n\t'properties': {\r\n\t\t'b': {\r\n\t\t\t'type': 'boolean',\r\n\t\t\t'default': false\r\n\t\t}\r\n\t}\r\n}"},
		"several optional": {old: `{'required':['b']}`, candidate: `{'title':'t','required':['a','b','c','d']}`, want: `{'title':'t','required':['b']}`},
		"enum values":      {old: `{'enum':['a','b','c']}`, candidate: `{'enum':['b','d']}`, want: `{'enum':['a','b','c','d']}`},
		"a const":          {old: `{'const':1}`, candidate: `{'const':2}`, want: `{'enum':[1,2]}`},
		"not the old enum": {old: `{'enum':['a','b','c']}`, candidate: `{'enum':['a','c']}`},
		"both types":       {old: `{'type':'integer'}`, candidate: `{'type':'string'}`, want: `{'type':['string','integer']}`},
		"not the old type": {old: `{'type':['null','string']}`, candidate: `{'type':'string'}`},
		"no limit undone":  {old: `{'maxLength':9}`, candidate: `{'title':'t','maxLength':5}`},
		"a closed object": {old: `{'properties':{` + a + `},'additionalProperties':false}`, candidate: `{'properties':{` + b + `},'additionalProperties':false}`,
			want: `{'properties':{` + b + `,` + a + `},'additionalProperties':false}`},
		"indented anew": {old: "{'additionalProperties':false,'properties':{\n 'a': {\n   'type': 'null'\n }}}",
			candidate: "{'additionalProperties': false, 'properties': {\n    'b': {}\n}}",
			want:      "{'additionalProperties': false, 'properties': {\n    'b': {},\n    'a': {\n      'type': 'null'\n    }\n}}"},
		"a rename under FULL": {old: `{'properties':{` + a + `},'required':['a']}`, candidate: `{'properties':{` + b + `},'required':['b']}`,
			options: schema.Options{Level: schema.Full},
			want:    `{'properties':{'b':{'type':'integer','default':0},` + a + `},'required':['a']}`},
	} {
		result := explained(t, c.old, c.candidate, c.options)
		if want := strings.ReplaceAll(c.want, "'", `"`); result.Compatible || result.Suggestion != want {
			t.Errorf("%s: got %q, want %q", name, result.Suggestion, want)
		}
	}
}

func TestAnUnresolvedReferenceEqualsOnlyItself(t *testing.T) {
	stored := func(reference, more string) *Schema {
		s, err := Parse(schema.Source{Text: `{"properties":{"a":{"$ref":"` + reference + `"}` + more + `}}`}, schema.ParseOptions{Strictness: schema.Stored})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	for _, reference := range []string{"https://example.com/a.json", "a.json#/b", "#/nowhere"} {
		old := stored(reference, `,"b":{"type":"string"}`)
		if faults := backwardFaults(old, stored(reference, ""), schema.Strict); len(faults) > 0 {
			t.Errorf("%s differs from itself: %s", reference, faults[0].Message)
		}
		if faults := backwardFaults(old, stored(reference+"x", ""), schema.Strict); len(faults) != 1 || faults[0].Rule != schema.Undecided {
			t.Errorf("%s against another: got %v", reference, faults)
		}
		if old.Validate([]byte(`{"a":1}`)) == nil {
			t.Errorf("%s lets a value pass unchecked", reference)
		}
	}
}

func TestValidateFollowsImports(t *testing.T) {
	s, err := Parse(schema.Source{Text: `{"items":{"$ref":"day"}}`, Imports: []schema.Import{{Name: "day", Text: `{"format":"date"}`}}}, schema.ParseOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for message, valid := range map[string]bool{`["2020-02-29"]`: true, `["2021-02-29"]`: false, `[`: false} {
		if err := s.Validate([]byte(message)); valid != (err == nil) {
			t.Errorf("%s: got %v", message, err)
		}
	}
}

func TestManyRequiredPropertiesAreAllMended(t *testing.T) {
	result := explained(t, wideObject(1500, `{'type':'string'}`, ""), wideObject(1500, `{'type':'null'}`, ""), schema.Options{})
	if got := strings.Count(result.Suggestion, `["null","string"]`); got != 1500 {
		t.Errorf("%d were mended", got)
	}
}

func TestAWitnessMayTakeManyStepsToConfirm(t *testing.T) {
	const level = `{'allOf':[NEXT,NEXT]}`
	if explained(t, levels(15, level, `{'type':'number'}`), levels(15, level, `{'type':'integer'}`), schema.Options{}).Findings[0].Witness == nil {
		t.Error("there is no witness")
	}
}
