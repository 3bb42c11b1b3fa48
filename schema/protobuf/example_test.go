package protobuf_test

import (
	"fmt"
	"log"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

// A field that moves to another number is lost to readers.
func Example() {
	parse := func(text string) *protobuf.Schema {
		parsed, err := protobuf.Parse(schema.Source{Text: text}, schema.ParseOptions{})
		if err != nil {
			log.Fatal(err)
		}
		return parsed
	}
	old := parse(`syntax = "proto3"; package shop; message Order { string note = 1; }`)
	candidate := parse(`syntax = "proto3"; package shop; message Order { string note = 2; }`)

	result := schema.Check(candidate, schema.Versions(old), schema.Options{Level: schema.Backward})
	fmt.Println(candidate.Descriptor().Messages().Get(0).FullName())
	fmt.Println(result.Compatible, result.Findings[0].Advice)
	// Output:
	// shop.Order
	// false Keep number 1 for note. If it is meant as something new, give it a new name too.
}
