package protobuf

import (
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// Outline lists the files that a text imports. Built-in and weak ones are optional.
func Outline(text string, options schema.ParseOptions) (schema.Outline, error) {
	var outline schema.Outline
	add := func(path string, offset int, weak bool) {
		outline.Needs = append(outline.Needs, schema.Need{Name: path, Path: path, Offset: offset, Optional: weak || builtins[path] != nil})
	}
	descriptor, err := decodeDescriptor(text)
	if err == nil && descriptor == nil {
		_, err = syntax.Parse(text, options.Depth())
	}
	switch {
	case err != nil:
		return outline, err
	case descriptor != nil:
		for _, path := range descriptor.Dependency {
			add(path, schema.NoOffset, false)
		}
	default:
		for offset, statement := range syntax.ImportsIn(text) {
			add(statement.Path, offset, statement.Modifier == syntax.Weak)
		}
	}
	return outline, nil
}
