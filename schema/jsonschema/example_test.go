package jsonschema_test

import (
	"fmt"
	"log"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema"
)

// The witness of a refusal is valid for the old schema, and not for the new one.
func Example() {
	parse := func(text string) *jsonschema.Schema {
		parsed, err := jsonschema.Parse(schema.Source{Text: text}, schema.ParseOptions{})
		if err != nil {
			log.Fatal(err)
		}
		return parsed
	}
	old := parse(`{"type": "integer", "minimum": 0, "maximum": 10}`)
	candidate := parse(`{"type": "integer", "minimum": 1, "maximum": 10}`)

	result := schema.Check(candidate, schema.Versions(old), schema.Options{Level: schema.Backward, Explain: true})
	witness := []byte(result.Findings[0].Witness.Value)
	fmt.Printf("%s: %s\n", result.Findings[0].Rule, witness)
	fmt.Println(old.Validate(witness) == nil, candidate.Validate(witness) == nil)
	// Output:
	// MINIMUM_INCREASED: 0
	// true false
}
