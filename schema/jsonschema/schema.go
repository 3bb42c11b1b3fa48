// Package jsonschema parses JSON Schema, drafts 4 to 2020-12, and decides
// whether one schema accepts every value that another does.
//
// [Parse] gives a [Schema] for [schema.Check], and [Schema.Validate] tests a
// message. The target of a $ref to another document is passed along, as an
// import of the [schema.Source]: nothing is ever fetched.
package jsonschema

import (
	"sync"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/compile"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/validate"
)

// Schema is a parsed JSON Schema.
type Schema struct {
	source  schema.Source
	options schema.ParseOptions
	tree    *jsontree.Node
	graph   *model.Graph

	canonical, normalized func() string
	validator             func() (*library.Schema, error)
	quick                 func() *validate.Quick
}

// Parse reads a schema and the imports that it refers to. An error is a
// *schema.ParseError.
func Parse(source schema.Source, options schema.ParseOptions) (*Schema, error) {
	tree, err := compile.ParseTree(source.Text, options)
	if err != nil {
		return nil, err
	}
	graph, err := compile.Graph(tree, source, options)
	if err != nil {
		return nil, err
	}
	s := &Schema{source: source, options: options.Kept(), tree: tree, graph: graph}
	if options.Strictness != schema.Stored {
		if err := s.checkTags(); err != nil {
			return nil, err
		}
	}
	s.canonical = sync.OnceValue(func() string { return s.print(false) })
	s.normalized = sync.OnceValue(func() string { return s.print(true) })
	s.validator = sync.OnceValues(func() (*library.Schema, error) { return validate.Compile(graph) })
	s.quick = sync.OnceValue(func() *validate.Quick { return validate.NewQuick(graph) })
	return s, nil
}

// Format returns [schema.JSON].
func (s *Schema) Format() schema.Format { return schema.JSON }

// Text returns the text as it was parsed.
func (s *Schema) Text() string { return s.source.Text }

// Canonical returns the text as compact JSON.
func (s *Schema) Canonical() string { return s.canonical() }

// Normalized returns the canonical text with the keys of every object sorted.
func (s *Schema) Normalized() string { return s.normalized() }

// Identity returns the canonical text.
func (s *Schema) Identity() string { return s.canonical() }

// Render returns the canonical text, since JSON Schema has no other style.
func (s *Schema) Render(schema.Style) (string, error) { return s.canonical(), nil }

// FieldNames lists the top-level properties.
func (s *Schema) FieldNames() []string {
	var names []string
	if properties := s.tree.Get("properties"); properties != nil {
		for _, member := range properties.Members {
			names = append(names, member.Key)
		}
	}
	return names
}

// Revise parses another text with the same imports and options.
func (s *Schema) Revise(text string) (schema.Schema, error) {
	revised, err := Parse(schema.Source{Text: text, Imports: s.source.Imports}, s.options)
	if err != nil {
		return nil, err
	}
	return revised, nil
}

// Title returns the schema's title, or "".
func (s *Schema) Title() string { return s.tree.Get("title").StringValue() }
