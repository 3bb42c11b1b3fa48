package formats_test

import (
	"fmt"
	"log"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// A program learns which imports a text needs, finds them as it sees fit, and parses.
func Example() {
	files := map[string]string{"money.proto": `syntax = "proto3"; message Money { int64 cents = 1; }`}
	format, source := schema.Protobuf, schema.Source{Text: `syntax = "proto3"; import "money.proto"; message Order { Money total = 1; }`}

	outline, err := formats.Outline(format, schema.Import{Text: source.Text}, schema.ParseOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, need := range outline.Needs {
		fmt.Println("needs", need.Name)
		source.Imports = append(source.Imports, schema.Import{Name: need.Name, Text: files[need.Name]})
	}
	parsed, err := formats.Parse(format, source, schema.ParseOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(parsed.Format(), parsed.FieldNames())
	// Output:
	// needs money.proto
	// PROTOBUF [total]
}
