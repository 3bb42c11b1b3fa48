package schema_test

import (
	"fmt"
	"log"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/avro"
	"github.com/stempel-registry/stempel/schema/jsonschema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

// With Explain, a refusal carries the message that breaks and a mended schema.
func ExampleCheck() {
	parse := func(text string) schema.Schema {
		parsed, err := avro.Parse(schema.Source{Text: text}, schema.ParseOptions{})
		if err != nil {
			log.Fatal(err)
		}
		return parsed
	}
	old := parse(`{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}]}`)
	candidate := parse(`{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"},
		{"name": "note", "type": "string"}]}`)

	result := schema.Check(candidate, schema.Versions(old), schema.Options{Level: schema.Backward, Explain: true})
	for _, finding := range result.Findings {
		fmt.Printf("line %d: %s: %s\n", finding.Line, finding.Severity, finding.Rule)
		if finding.Witness != nil {
			fmt.Println("breaks on", finding.Witness.Value)
		}
	}
	fmt.Println("compatible:", result.Compatible)
	if result.Suggestion != "" {
		mended := schema.Check(parse(result.Suggestion), schema.Versions(old), schema.Options{})
		fmt.Println("once mended:", mended.Compatible)
	}
	// Output:
	// line 2: error: READER_FIELD_MISSING_DEFAULT_VALUE
	// breaks on {"id":1}
	// compatible: false
	// once mended: true
}

// A transitive level holds the candidate against every version.
func ExampleCheck_transitive() {
	parse := func(text string) schema.Schema {
		parsed, err := jsonschema.Parse(schema.Source{Text: text}, schema.ParseOptions{})
		if err != nil {
			log.Fatal(err)
		}
		return parsed
	}
	history := schema.Versions(parse(`{"enum": ["S", "M", "L"]}`), parse(`{"enum": ["S", "M"]}`))
	candidate := parse(`{"enum": ["S", "M", "XL"]}`)

	fmt.Println(schema.Check(candidate, history, schema.Options{Level: schema.Backward}).Compatible)
	result := schema.Check(candidate, history, schema.Options{Level: schema.BackwardTransitive})
	fmt.Println(result.Compatible, "because of version", result.Findings[0].Version)
	// Output:
	// true
	// false because of version 1
}

// Imports are passed as text, and a change in one counts as any other does.
func ExampleCheck_imports() {
	withMoney := func(money string) schema.Schema {
		parsed, err := protobuf.Parse(schema.Source{
			Text:    `syntax = "proto3"; import "money.proto"; message Order { Money total = 1; }`,
			Imports: []schema.Import{{Name: "money.proto", Text: money}},
		}, schema.ParseOptions{})
		if err != nil {
			log.Fatal(err)
		}
		return parsed
	}
	old := withMoney(`syntax = "proto3"; message Money { int64 cents = 1; }`)
	candidate := withMoney(`syntax = "proto3"; message Money { int32 cents = 1; }`)

	fmt.Println(schema.Check(candidate, schema.Versions(old), schema.Options{}).Findings[0].Rule)
	// Output: FIELD_TYPE_NARROWED
}
