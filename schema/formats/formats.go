// Package formats parses a schema whose format is only known at run time. It
// links all three parsers; a program that needs one imports that one alone.
//
// [Parse] gives a schema for [schema.Check]. [Outline] tells beforehand which
// imports a text needs.
package formats

import (
	"fmt"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/avro"
	"github.com/stempel-registry/stempel/schema/jsonschema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

// All lists the formats.
func All() []schema.Format {
	return []schema.Format{schema.Avro, schema.JSON, schema.Protobuf}
}

// Parse parses a source in the given format.
func Parse(format schema.Format, source schema.Source, options schema.ParseOptions) (schema.Schema, error) {
	switch format {
	case schema.Avro:
		return asSchema(avro.Parse(source, options))
	case schema.Protobuf:
		return asSchema(protobuf.Parse(source, options))
	case schema.JSON:
		return asSchema(jsonschema.Parse(source, options))
	}
	return nil, fmt.Errorf("unknown schema type %.100q: use AVRO, PROTOBUF or JSON", format)
}

// asSchema keeps a nil pointer out of the interface.
func asSchema[S schema.Schema](parsed S, err error) (schema.Schema, error) {
	if err != nil {
		return nil, err
	}
	return parsed, nil
}
