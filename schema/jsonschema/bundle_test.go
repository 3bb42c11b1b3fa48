package jsonschema_test

import (
	"fmt"
	"strings"
	"testing"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema"
)

var bundleDrafts = map[int]string{
	4: "http://json-schema.org/draft-04/schema#", 6: "http://json-schema.org/draft-06/schema#", 7: "http://json-schema.org/draft-07/schema#",
	2019: "https://json-schema.org/draft/2019-09/schema", 2020: "https://json-schema.org/draft/2020-12/schema",
}

func inBundleDraft(draft int, keywords string) string {
	return fmt.Sprintf(`{"$schema":%q,%s}`, bundleDrafts[draft], keywords)
}

// expectBundle holds a bundle to a validator that has no other text, and to the checker.
func expectBundle(t *testing.T, source schema.Source, valid, invalid string) {
	t.Helper()
	original, err := jsonschema.Parse(source, schema.ParseOptions{})
	if err != nil {
		t.Fatal(err)
	}
	text, err := original.Bundle()
	if err != nil {
		t.Fatal(err)
	}
	document, err := library.UnmarshalJSON(strings.NewReader(text))
	compiler := library.NewCompiler()
	compiler.UseLoader(library.SchemeURLLoader{})
	if err != nil || compiler.AddResource("mem://bundle", document) != nil {
		t.Fatalf("%s: %v", text, err)
	}
	validator, err := compiler.Compile("mem://bundle")
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	for messages, want := range map[string]bool{valid: true, invalid: false} {
		for message := range strings.FieldsSeq(messages) {
			value, err := library.UnmarshalJSON(strings.NewReader(message))
			if err != nil {
				t.Fatal(err)
			}
			if before, after := original.Validate([]byte(message)), validator.Validate(value); (before == nil) != want || (after == nil) != want {
				t.Errorf("%s should be valid: %t; the original says %v, and %s says %v", message, want, before, text, after)
			}
		}
	}
	alone, err := jsonschema.Parse(schema.Source{Text: text}, schema.ParseOptions{})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	if result := schema.Check(alone, schema.Versions(original), schema.Options{Level: schema.Full, Policy: schema.Strict}); !result.Compatible {
		t.Errorf("%s differs: %+v", text, result.Findings)
	}
}

func TestABundleMeansTheSameInEveryDraft(t *testing.T) {
	for _, c := range []struct {
		name           string
		drafts         []int
		part           string
		valid, invalid string
	}{
		{"own definitions", []int{4, 6, 7, 2019, 2020}, `"items":{"$ref":"#/definitions/n"},"definitions":{"n":{"type":"integer"}}`, `[1]`, `["a"]`},
		{"recursion", []int{4, 7, 2020}, `"type":"array","items":{"$ref":"#"}`, `[[[]]]`, `[{}]`},
		{"a further import", []int{4, 7, 2020}, `"items":{"$ref":"leaf.json#/definitions/a~1b%20c"}`, `[true]`, `[1]`},
		{"ignored siblings", []int{4, 7}, `"items":{"$ref":"#/definitions/n","maximum":1},"definitions":{"n":{"type":"integer"}}`, `[5]`, `["a"]`},
		{"applied siblings", []int{2019, 2020}, `"items":{"$ref":"#/$defs/n","maximum":1},"$defs":{"n":{"type":"integer"}}`, `[1]`, `[5] ["a"]`},
		{"old anchor", []int{6, 7}, `"$id":"https://example.com/p","items":{"$ref":"#n"},"definitions":{"x":{"$id":"#n","type":"integer"}}`, `[1]`, `["a"]`},
		{"new anchor", []int{2019, 2020}, `"items":{"$ref":"#n"},"$defs":{"x":{"$anchor":"n","type":"integer"}}`, `[1]`, `["a"]`},
		{"data that looks like a reference", []int{4, 7}, `"enum":[{"$ref":"x"}],"properties":{"$ref":{"type":"string"},"id":{}}`, `{"$ref":"x"}`, `{}`},
		{"flagged bound", []int{4}, `"minimum":1,"exclusiveMinimum":true,"maximum":3,"exclusiveMaximum":false`, `2 3`, `1 4`},
		{"numeric bound", []int{6, 2020}, `"minimum":0,"exclusiveMinimum":1`, `2`, `1`},
		{"old tuple", []int{4, 7, 2019}, `"items":[{"type":"integer"}],"additionalItems":false`, `[1]`, `["a"] [1,2]`},
		{"new tuple", []int{2020}, `"prefixItems":[{"type":"integer"}],"items":false`, `[1]`, `["a"] [1,2]`},
		{"keywords of later drafts", []int{4}, `"type":"integer","const":1,"if":{},"then":{"maximum":0}`, `2`, `"a"`},
		{"const and booleans", []int{6, 2020}, `"properties":{"a":{"const":1},"b":false},"required":[]`, `{"a":1}`, `{"a":2} {"b":1}`},
		{"old dependencies", []int{4, 7}, `"dependencies":{"a":["b"],"c":{"required":["d"]}}`, `{"a":1,"b":1}`, `{"a":1} {"c":1}`},
		{"new dependencies", []int{2019}, `"dependentRequired":{"a":["b"]},"dependentSchemas":{"c":{"required":["d"]}}`, `{"a":1,"b":1}`, `{"a":1} {"c":1}`},
		{"condition", []int{7}, `"if":{"type":"integer"},"then":{"minimum":3}`, `3 "a"`, `2`},
	} {
		for _, from := range c.drafts {
			for to := range bundleDrafts {
				t.Run(fmt.Sprintf("%s from %d to %d", c.name, from, to), func(t *testing.T) {
					inside := func(messages string) string {
						return `{"p":` + strings.ReplaceAll(messages, " ", `} {"p":`) + "}"
					}
					expectBundle(t, schema.Source{
						Text: inBundleDraft(to, `"properties":{"p":{"$ref":"part.json"},"q":{"$ref":"#/definitions/n"}},"definitions":{"n":{"type":"string"}}`),
						Imports: []schema.Import{
							{Name: "leaf.json", Text: `{"definitions":{"a/b c":{"type":"boolean"}}}`},
							{Name: "part.json", Text: inBundleDraft(from, c.part)},
						},
					}, inside(c.valid)+` {"q":"a"}`, inside(c.invalid)+` {"q":1}`)
				})
			}
		}
	}
}

func TestABundleSettlesDynamicReferences(t *testing.T) {
	for draft, words := range map[int][2]string{
		2019: {`"$recursiveAnchor":true`, `"$recursiveRef":"#"`},
		2020: {`"$dynamicAnchor":"node"`, `"$dynamicRef":"#node"`},
	} {
		expectBundle(t, schema.Source{
			Text:    inBundleDraft(draft, words[0]+`,"$ref":"tree.json","required":["name"]`),
			Imports: []schema.Import{{Name: "tree.json", Text: inBundleDraft(draft, words[0]+`,"properties":{"child":{`+words[1]+`}}`)}},
		}, `{"name":1,"child":{"name":2}}`, `{"name":1,"child":{}}`)
	}
}

func TestABundleOfNothingButAReference(t *testing.T) {
	for draft := range bundleDrafts {
		expectBundle(t, schema.Source{
			Text:    inBundleDraft(draft, `"$ref":"https://example.com/n.json"`),
			Imports: []schema.Import{{Name: "https://example.com/n.json", Text: `{"type":"integer"}`}},
		}, `1`, `"a"`)
	}
}

func TestABundleIsRefusedIfItsDraftCannotSayIt(t *testing.T) {
	parsed, err := jsonschema.Parse(schema.Source{
		Text:    `{"items":{"$ref":"part.json"}}`,
		Imports: []schema.Import{{Name: "part.json", Text: inBundleDraft(2020, `"unevaluatedProperties":false`)}},
	}, schema.ParseOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if text, err := parsed.Bundle(); err == nil || !strings.Contains(err.Error(), "unevaluatedProperties") {
		t.Errorf("got %s, %v", text, err)
	}
}
