package jsonschema

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/testcases"
	"github.com/stempel-registry/stempel/schema"
)

const draft2020 = `'$schema':'https://json-schema.org/draft/2020-12/schema',`

func TestCaseFiles(t *testing.T) {
	for name, load := range map[string]func(testing.TB) []testcases.Case{"beyond": testcases.Beyond, "borrowed": testcases.Borrowed} {
		t.Run(name, func(t *testing.T) {
			for _, c := range load(t) {
				if c.Format != schema.JSON {
					continue
				}
				history, candidate := c.Sources()
				var schemas []schema.Schema
				for _, source := range append(history, candidate) {
					s, err := Parse(source, schema.ParseOptions{})
					if err != nil {
						t.Fatalf("%s: %v", c.ID, err)
					}
					schemas = append(schemas, s)
				}
				result := schema.Check(schemas[len(history)], schema.Versions(schemas[:len(history)]...), schema.Options{Level: c.Level, Policy: c.Policy})
				if result.Compatible != c.Compatible() || slices.ContainsFunc(result.Findings, func(f schema.Finding) bool { return f.Rule == schema.Undecided }) {
					t.Errorf("%s: %+v", c.ID, result)
				}
			}
		})
	}
}

func TestHarmlessChanges(t *testing.T) {
	for _, pair := range [][2]string{
		{`{'const':'a'}`, `{'enum':['a','b']}`},
		{`{'enum':[1,{'a':[2]}]}`, `{'enum':[1.0,{'a':[2.0]}]}`},
		{`{'type':'boolean'}`, `{'enum':[true,false]}`},
		{`{'type':'integer','minimum':1,'maximum':3}`, `{'enum':[1,2,3]}`},
		{`{'type':'integer','exclusiveMaximum':10}`, `{'maximum':9}`},
		{`{'multipleOf':0.3}`, `{'multipleOf':0.1}`},
		{`{'pattern':'^a+$'}`, `{'pattern':'^[ab]+$','minLength':1}`},
		{`{'format':'date'}`, `{'maxLength':10}`},
		{`{'type':'number'}`, `{'anyOf':[{'minimum':0},{'maximum':0}]}`},
		{`{'type':['string','null']}`, `{'oneOf':[{'type':'null'},{'type':'string'}]}`},
		{`{'items':[{'type':'string'}],'additionalItems':false}`, `{'items':{'type':'string'},'uniqueItems':true}`},
		{`{'items':{'type':'boolean'},'uniqueItems':true}`, `{'maxItems':2}`},
		{`{'properties':{'a':{}},'additionalProperties':false}`, `{'maxProperties':1,'propertyNames':{'const':'a'}}`},
		{`{'dependencies':{'a':['b']}}`, `{'if':{'required':['a']},'then':{'required':['b']}}`},
		{`{'properties':{'a':{'type':'string'}},'additionalProperties':false}`, `{` + draft2020 + `'allOf':[{'properties':{'a':{}}}],'unevaluatedProperties':false}`},
		{`{'type':'object','properties':{'a':{'$ref':'#'}},'required':['a']}`, `false`},
		{`{'properties':{'a':{'$ref':'#'}},'maxProperties':1}`, `{'properties':{'a':{'properties':{'a':{'$ref':'#'}},'maxProperties':2}}}`},
	} {
		if faults := backwardFaults(parsed(t, pair[0]), parsed(t, pair[1]), schema.Strict); len(faults) > 0 {
			t.Errorf("%s to %s: %s", pair[0], pair[1], faults[0].Message)
		}
	}
}

// breakingChanges lists each fault as its rule and path, with a ~ if LENIENT only warns.
var breakingChanges = []struct{ writer, reader, faults string }{
	{`{'type':'string'}`, `{'type':'integer','enum':[1]}`, "TYPE_CHANGED #/type"},
	{`{'type':'number'}`, `{'type':'integer'}`, "TYPE_NARROWED #/type"},
	{`{'properties':{'a':{}}}`, `{'type':'object','properties':{'a':{}}}`, "~TYPE_ADDED #/type"},
	{`{'properties':{'a':{'type':'string'}}}`, `{'properties':{'a':false}}`, "TYPE_CHANGED #/properties/a"},
	{`{'enum':[1,2]}`, `{'enum':[1]}`, "ENUM_ARRAY_NARROWED #/enum"},
	{`{'const':1}`, `{'const':2}`, "ENUM_ARRAY_CHANGED #/const"},
	{`{'type':'string'}`, `{'enum':['a']}`, "ENUM_ARRAY_ADDED #/enum"},
	{`{'enum':[{'a':1}]}`, `{'properties':{'a':{'type':'string'}}}`, "TYPE_CHANGED #/properties/a/type"},
	{`{'maxLength':5}`, `{'maxLength':4,'minLength':1}`, "MAX_LENGTH_DECREASED #/maxLength, MIN_LENGTH_ADDED #/minLength"},
	{`{'maximum':5}`, `{'exclusiveMaximum':5}`, "EXCLUSIVE_MAXIMUM_ADDED #/exclusiveMaximum"},
	{`{'multipleOf':2}`, `{'multipleOf':4}`, "MULTIPLE_OF_EXPANDED #/multipleOf"},
	{`{'multipleOf':2}`, `{'multipleOf':3}`, "MULTIPLE_OF_CHANGED #/multipleOf"},
	{`{'pattern':'^a'}`, `{'pattern':'^b','format':'date'}`, "PATTERN_CHANGED #/pattern, ~FORMAT_ADDED #/format"},
	{`{}`, `{'uniqueItems':true,'contains':{'const':1}}`, "UNIQUE_ITEMS_ADDED #/uniqueItems, ~CONTAINS_NARROWED #/contains"},
	{`{` + draft2020 + `'contains':{'const':1},'minContains':2}`, `{` + draft2020 + `'contains':{'const':1},'minContains':3,'maxContains':4}`, "MIN_CONTAINS_INCREASED #/contains, MAX_CONTAINS_ADDED #/maxContains"},
	{`{'not':{'type':'integer'}}`, `{'not':{'type':'number'}}`, "NOT_TYPE_EXTENDED #/not"},

	{`{'properties':{'a':{}}}`, `{'properties':{'a':{}},'required':['a','b']}`, "REQUIRED_ATTRIBUTE_ADDED #/required/a, ~REQUIRED_NAME_ADDED #/required/b"},
	{`{}`, `{'properties':{'a':{'type':'string'}},'required':['a']}`, "REQUIRED_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL #/properties/a"},
	{`{}`, `{'properties':{'a':{'type':'string','default':''}},'required':['a']}`, "~REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL #/properties/a"},
	{`{'additionalProperties':false}`, `{'properties':{'a':{'type':'string'}},'required':['a']}`, "REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL #/properties/a"},
	{`{}`, `{'properties':{'a/b':{'type':'string','maxLength':1}}}`, "~OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL #/properties/a~1b"},
	{`{'additionalProperties':true}`, `{'properties':{'a':{'type':'string','default':''}}}`, "~OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL #/properties/a"},
	{`{'properties':{'a':{}}}`, `{'properties':{'a':{'type':'string','default':''}}}`, "~UNCONSTRAINED_PROPERTY_NARROWED #/properties/a"},
	{`{'additionalProperties':{'type':'string'}}`, `{'properties':{'a':{'type':'integer','default':0}}}`, "TYPE_CHANGED #/properties/a/type"},
	{`{'anyOf':[{'required':['b']},{'properties':{'a':{'type':'integer'}}}]}`, `{'properties':{'a':{'type':'string','default':''}}}`, "TYPE_CHANGED #/properties/a/type"},
	{`{'properties':{'a':{},'b':{}}}`, `{'properties':{'b':{}},'additionalProperties':false}`, "~PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL #/properties/a, ~ADDITIONAL_PROPERTIES_REMOVED #/additionalProperties"},
	{`{'properties':{'a':{'type':'string'}}}`, `{'additionalProperties':{'type':'null'}}`, "TYPE_CHANGED #/additionalProperties/type, ~ADDITIONAL_PROPERTIES_NARROWED #/additionalProperties"},
	{`{}`, `{` + draft2020 + `'unevaluatedProperties':false,'unevaluatedItems':false}`, "~UNEVALUATED_PROPERTIES_REMOVED #/unevaluatedProperties, UNEVALUATED_ITEMS_REMOVED #/unevaluatedItems"},
	{`{'properties':{'a':{'const':1}},'additionalProperties':false}`, `{` + draft2020 + `'if':{'required':['x'],'properties':{'a':{}},'patternProperties':{'^x':{}}},'then':{'properties':{'a':{}}},'unevaluatedProperties':false}`, "~PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL #/properties/a"},
	{`{'patternProperties':{'^x':{'type':'string'}}}`, `{'patternProperties':{'^x':{'type':'integer'}}}`, "~PATTERN_PROPERTY_NARROWED #/patternProperties/^x/type"},
	{`{}`, `{'propertyNames':{'maxLength':2}}`, "~PROPERTY_NAMES_NARROWED #/propertyNames"},
	{`{'dependencies':{'a':['b']}}`, `{'dependencies':{'a':['b','c'],'b':['a']}}`, "DEPENDENCY_ARRAY_EXTENDED #/dependencies/a, DEPENDENCY_ARRAY_ADDED #/dependencies/b"},
	{`{'dependencies':{'a':{'maxProperties':2}}}`, `{'dependencies':{'a':{'maxProperties':1},'b':false}}`, "MAX_PROPERTIES_DECREASED #/dependencies/a/maxProperties, DEPENDENCY_SCHEMA_ADDED #/dependencies/b"},

	{`{}`, `{'items':{'type':'string'}}`, "SCHEMA_ADDED #/items"},
	{`{'items':[{'type':'string'}]}`, `{'items':[{'type':'null'},{'type':'null'}],'additionalItems':false}`, "TYPE_CHANGED #/items/0/type, ITEM_ADDED_TO_OPEN_CONTENT_MODEL #/items/1, ADDITIONAL_ITEMS_REMOVED #/additionalItems"},
	{`{'items':[{},{}],'additionalItems':false}`, `{'items':[{}],'additionalItems':false}`, "ITEM_REMOVED_FROM_CLOSED_CONTENT_MODEL #/additionalItems"},

	{`{'type':['string','null','boolean']}`, `{'anyOf':[{'type':'boolean'},{'type':'string','maxLength':1}]}`, "MAX_LENGTH_ADDED #/anyOf/1/maxLength, SUM_TYPE_NARROWED #/anyOf"},
	{`{'anyOf':[{'type':'null'},{'enum':[1,2]}]}`, `{'anyOf':[{'type':'null'},{'enum':[1]}]}`, "ENUM_ARRAY_NARROWED #/anyOf/1/enum"},
	{taggedUnion(20, `{}`, ""), taggedUnion(18, `{}`, ""), "SUM_TYPE_NARROWED #/oneOf, SUM_TYPE_NARROWED #/oneOf"},
	{taggedUnion(20, `{}`, ","+taggedBranch("x", `{'maximum':2}`)), taggedUnion(20, `{}`, ","+taggedBranch("x", `{'maximum':1}`)), "MAXIMUM_DECREASED #/oneOf/20/properties/value/maximum"},
	{`{'type':'integer'}`, `{'oneOf':[{'type':'integer'},{'type':'number'}]}`, "~ONE_OF_BRANCHES_OVERLAP #/oneOf"},
	{`{'if':{'type':'string'},'then':{'maxLength':5}}`, `{'if':{'type':'string'},'then':{'maxLength':2}}`, "~CONDITIONAL_NARROWED #/then/maxLength"},
	{`{'if':{'required':['b']},'then':{'properties':{'a':{'type':'string'}}}}`, `{'if':{'required':['b']},'then':{'properties':{'a':{'type':'null'}}}}`, "TYPE_CHANGED #/then/properties/a/type"},
	{
		`{'properties':{'a':{'properties':{'x':{'type':'string'},'y':{'type':'string'}}}},'if':{'properties':{'a':{'required':['y']}}},'then':{'required':['b']}}`,
		`{'properties':{'a':{'properties':{'x':{'type':'null'},'y':{'type':'null'}}}}}`,
		"TYPE_CHANGED #/properties/a/properties/x/type, TYPE_CHANGED #/properties/a/properties/y/type",
	},
	{
		`{'properties':{'x':{}},'anyOf':[{'properties':{'a':{'minItems':1}}},{'properties':{'b':{'minItems':1}}}]}`,
		`{'properties':{'x':{}},'anyOf':[{'properties':{'a':{'minItems':1},'n':{'type':'null'}}},{'properties':{'b':{'minItems':1},'n':{'type':'null'}}}]}`,
		"~OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL #/anyOf/0/properties/n, ~OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL #/anyOf/1/properties/n",
	},
	{levels(3, `{'properties':{'a':NEXT,'b':NEXT}}`, `{'maximum':2}`), levels(3, `{'properties':{'a':NEXT,'b':NEXT}}`, `{'maximum':1}`), "MAXIMUM_DECREASED #/properties/a/properties/a/properties/a/maximum"},
	{`{'properties':{'next':{'$ref':'#'},'a':{'type':'string'}}}`, `{'properties':{'next':{'$ref':'#'},'a':{'type':'null'}}}`, "TYPE_CHANGED #/properties/a/type"},
}

func TestEachCauseIsNamedOnce(t *testing.T) {
	for _, change := range breakingChanges {
		writer, reader := parsed(t, change.writer), parsed(t, change.reader)
		writes, writerErr := validator(writer)
		reads, readerErr := validator(reader)
		if writerErr != nil || readerErr != nil {
			t.Fatal(writerErr, readerErr)
		}
		var got []string
		for _, f := range backwardFaults(writer, reader, schema.Standard) {
			mark := map[schema.Severity]string{schema.Warning: "~"}[f.Rule.Severity(schema.Lenient)]
			if f.Example == nil {
				continue
			}
			got = append(got, fmt.Sprintf("%s%s %s", mark, f.Rule, f.Path))
			if text, _ := f.Example.JSON(1000); !writes(text) || reads(text) {
				t.Errorf("%s to %s: %s does not show %s", change.writer, change.reader, text, f.Rule)
			}
		}
		if got := strings.Join(got, ", "); got != change.faults {
			t.Errorf("%.200s to %.200s\n got %s\nwant %s", change.writer, change.reader, got, change.faults)
		}
	}
}

func TestLevelsAndPolicies(t *testing.T) {
	const (
		plain       = `{'type':'object','properties':{'a':{'type':'string'}}}`
		withDefault = `{'type':'object','properties':{'a':{'type':'string'},'b':{'$ref':'#/definitions/b'}},'definitions':{'b':{'type':'string','default':'nl'}}}`
		optional    = `{'type':'object','properties':{'a':{'type':'string'},'b':{'type':'string'}}}`
		required    = `{'type':'object','properties':{'a':{'type':'string'},'b':{'type':'string'}},'required':['b']}`
		retyped     = `{'type':'object','properties':{'a':{'type':'null'},'b':{'type':'string'}}}`
	)
	nested := func(text string) string {
		return `{'items':{'oneOf':[{'type':'null'},` + strings.ReplaceAll(text, "#/", "#/items/oneOf/1/") + `]}}`
	}
	for _, c := range []struct {
		old, candidate string
		level          schema.Level
		// The verdicts under STRICT, STANDARD and LENIENT: refused, warned of, or passed.
		want string
	}{
		{plain, withDefault, schema.Full, "rww"},
		{withDefault, plain, schema.Full, "rww"},
		{withDefault, plain, schema.Backward, "ppp"},
		{plain, optional, schema.Backward, "rrw"},
		{plain, optional, schema.Forward, "ppp"},
		{plain, required, schema.Backward, "rrr"},
		{plain, required, schema.Forward, "ppp"},
		{required, plain, schema.Backward, "ppp"},
		{required, plain, schema.Full, "rrr"},
		{plain, retyped, schema.Backward, "rrr"},
	} {
		for _, pair := range [][2]string{{c.old, c.candidate}, {nested(c.old), nested(c.candidate)}} {
			got := ""
			for _, policy := range []schema.Policy{schema.Strict, schema.Standard, schema.Lenient} {
				switch result := schema.Check(parsed(t, pair[1]), schema.Versions(parsed(t, pair[0])), schema.Options{Level: c.level, Policy: policy}); {
				case !result.Compatible:
					got += "r"
				case len(result.Findings) > 0:
					got += "w"
				default:
					got += "p"
				}
			}
			if got != c.want {
				t.Errorf("%s to %s under %s: got %s, want %s", pair[0], pair[1], c.level, got, c.want)
			}
		}
	}
}

func TestNewPropertiesDoNotHideARetypedOne(t *testing.T) {
	const text = `{'type':'string'}`
	old := parsed(t, wideObject(2000, text, `,'last':`+text))
	candidate := parsed(t, wideObject(2000, text, ","+series(2000, `'new@':`+text)+`,'last':{'type':'null'}`))
	if schema.Check(candidate, schema.Versions(old), schema.Options{Policy: schema.Lenient}).Compatible {
		t.Error("accepted")
	}
}

func TestFindingsPointIntoTheCandidate(t *testing.T) {
	old := parsed(t, `{'properties':{'name':{'maxLength':9},'tags':{'items':{'enum':['a','b']}}}}`)
	candidate := parsed(t, `{'properties':{
  'name': {'maxLength':5},
  'tags': {'items':{'enum':['a','b','c']}},
  'lang': {'type':'string','default':'nl'},
  'zip': {'type':'string'}},
 'required':['zip']}`)
	var got []string
	for _, f := range schema.Check(candidate, schema.Versions(old), schema.Options{Level: schema.Full}).Findings {
		got = append(got, fmt.Sprintf("%d:%d %s %s: %s %s", f.Line, f.Column, f.Direction, f.Severity, f.Message, f.Advice))
	}
	slices.Sort(got)
	want := []string{
		`2:12 backward error: At "name", version 1 allows "aaaaaa" under maxLength 9, but the new schema refuses that under maxLength 5. Keep maxLength 9 as it was, or loosen it.`,
		`3:21 forward error: At "tags[]", the new schema allows "c", but version 1 does not. Leave out "c", or use a new property for new values.`,
		`4:3 backward warning: Property "lang" is declared only by the new schema. It has a default, so messages of version 1 are taken to lack it. If earlier messages used that name for something else, choose another.`,
		`6:14 backward error: Property "zip" is required by the new schema, but version 1 does not have it. Take "zip" out of "required", and give it a default.`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}
