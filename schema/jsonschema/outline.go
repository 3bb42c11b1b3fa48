package jsonschema

import (
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/compile"
)

// Outline lists a text's identifiers and its references to other texts. The
// name is the one under which the text is imported, or empty for the main text.
func Outline(text schema.Import, options schema.ParseOptions) (schema.Outline, error) {
	outline, err := compile.Outline(text, options)
	if err != nil {
		return outline, err
	}
	return outline, nil
}
