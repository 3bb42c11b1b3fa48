package formats

import (
	"fmt"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/avro"
	"github.com/stempel-registry/stempel/schema/jsonschema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

// Outline lists what a text defines and refers to. The main text has no name.
func Outline(format schema.Format, text schema.Import, options schema.ParseOptions) (schema.Outline, error) {
	switch format {
	case schema.Avro:
		return avro.Outline(text.Text, options)
	case schema.Protobuf:
		return protobuf.Outline(text.Text, options)
	case schema.JSON:
		return jsonschema.Outline(text, options)
	}
	return schema.Outline{}, fmt.Errorf("unknown schema type %.100q: use AVRO, PROTOBUF or JSON", format)
}
