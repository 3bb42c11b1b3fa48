package avro_test

import (
	"fmt"
	"log"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/avro"
)

// The bytes of a timestamp stay the same when its unit changes, but not their meaning.
func Example() {
	parse := func(text string) *avro.Schema {
		parsed, err := avro.Parse(schema.Source{Text: text}, schema.ParseOptions{})
		if err != nil {
			log.Fatal(err)
		}
		return parsed
	}
	old := parse(`{"type": "record", "name": "Order", "namespace": "shop", "fields": [
		{"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}}]}`)
	candidate := parse(`{"type": "record", "name": "Order", "namespace": "shop", "fields": [
		{"name": "at", "type": {"type": "long", "logicalType": "timestamp-micros"}}]}`)

	result := schema.Check(candidate, schema.Versions(old), schema.Options{Level: schema.Backward})
	fmt.Println(candidate.FullName(), candidate.FieldNames())
	fmt.Println(result.Compatible, result.Findings[0].Rule)
	// Output:
	// shop.Order [at]
	// false LOGICAL_TYPE_CHANGED
}
