package jsonschema

import (
	"errors"
	"fmt"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/compile"
)

// Bundle returns a text that stands alone and accepts the same values. All that
// the schema refers to is among its definitions, rewritten in its own draft. It
// fails if that draft cannot say what an import says.
func (s *Schema) Bundle() (string, error) {
	if len(s.source.Imports) == 0 {
		return s.canonical(), nil
	}
	bundled, err := compile.Bundle(s.tree, s.source, s.options)
	if err != nil {
		return "", err
	}
	text := string(jsontree.Printer{}.Append(nil, bundled.Tree))
	if !bundled.Translated {
		return text, nil
	}
	// Drafts also differ in ways that no keyword shows, such as what "contains" evaluates.
	alone, err := Parse(schema.Source{Text: text}, s.options)
	if err != nil {
		return "", fmt.Errorf("with its references written in place it cannot be read: %w", err)
	}
	if !schema.Check(alone, schema.Versions(s), schema.Options{Level: schema.Full, Policy: schema.Strict}).Compatible {
		return "", errors.New("it refers to a schema of another draft, which cannot be shown to mean the same in its own")
	}
	return text, nil
}
