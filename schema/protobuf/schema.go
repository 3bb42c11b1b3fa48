// Package protobuf parses, prints and compares Protobuf schemas.
package protobuf

import (
	"context"
	"iter"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/linker"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/compat"
)

// Schema is a parsed Protobuf file.
type Schema struct {
	source  schema.Source
	options schema.ParseOptions
	linked  linker.Result
}

// Parse reads a .proto text.
func Parse(source schema.Source, options schema.ParseOptions) (*Schema, error) {
	texts := map[string]string{"default": source.Text}
	for _, imported := range source.Imports {
		texts[imported.Name] = imported.Text
	}
	compiler := protocompile.Compiler{RetainASTs: true, Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(texts)})}
	files, err := compiler.Compile(context.Background(), "default")
	if err != nil {
		return nil, &schema.ParseError{Cause: err.Error()}
	}
	return &Schema{source, options, files[0].(linker.Result)}, nil
}

func (s *Schema) Format() schema.Format                   { return schema.Protobuf }
func (s *Schema) Text() string                            { return s.source.Text }
func (s *Schema) Canonical() string                       { return s.source.Text }
func (s *Schema) Normalized() string                      { return s.source.Text }
func (s *Schema) Identity() string                        { return s.source.Text }
func (s *Schema) Render(schema.Style) (string, error)     { return s.source.Text, nil }
func (s *Schema) FieldNames() []string                    { return nil }
func (s *Schema) InlineTags() []schema.TaggedEntity       { return nil }
func (s *Schema) Descriptor() protoreflect.FileDescriptor { return s.linked }
func (s *Schema) Revise(text string) (schema.Schema, error) {
	revised, err := Parse(schema.Source{Text: text, Imports: s.source.Imports}, s.options)
	if err != nil {
		return nil, err
	}
	return revised, nil
}
func (s *Schema) Compare(c schema.Comparison) []schema.Difference {
	return compat.Compare(fileOf(s), fileOf(c.Old.Schema), c)
}
func (s *Schema) CompareLineage(compared []schema.Version, earlier iter.Seq[schema.Version]) []schema.LineageDifference {
	return compat.CompareLineage(fileOf(s), compared, earlier, fileOf)
}
func fileOf(parsed schema.Schema) compat.File {
	s := parsed.(*Schema)
	return compat.File{Descriptor: s.linked, Text: s.source.Text, AST: func() *ast.FileNode { return s.linked.AST() }}
}
