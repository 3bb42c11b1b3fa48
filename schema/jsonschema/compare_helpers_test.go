package jsonschema

import (
	"strings"
	"testing"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/compat"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/stringset"
)

// parsed reads a schema in which single quotes stand for double ones.
func parsed(t testing.TB, text string) *Schema {
	t.Helper()
	s, err := Parse(schema.Source{Text: strings.ReplaceAll(text, "'", `"`)}, schema.ParseOptions{})
	if err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return s
}

func backwardFaults(writer, reader *Schema, policy schema.Policy) []compat.Fault {
	return reader.faults(schema.Comparison{Old: schema.Version{Number: 1, Schema: writer}, Direction: schema.NewReadsOld, Policy: policy})
}

// validator judges JSON texts with another implementation of JSON Schema.
func validator(s *Schema) (func(text string) bool, error) {
	document, err := library.UnmarshalJSON(strings.NewReader(s.Text()))
	if err != nil {
		return nil, err
	}
	compiler := library.NewCompiler()
	compiler.DefaultDraft(library.Draft7)
	compiler.UseLoader(library.SchemeURLLoader{})
	compiler.UseRegexpEngine(stringset.RegexpEngine)
	compiler.AssertFormat()
	if err := compiler.AddResource("urn:schema", document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile("urn:schema")
	return func(text string) bool {
		value, err := library.UnmarshalJSON(strings.NewReader(text))
		return err == nil && compiled.Validate(value) == nil
	}, err
}
