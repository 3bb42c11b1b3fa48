// Package protobuf parses, prints and compares Protobuf schemas: proto2, proto3
// and edition 2023, as text or as a FileDescriptorProto in base64.
//
// [Parse] gives a [Schema] for [schema.Check]. Imported files are passed along in
// the [schema.Source], under their paths; Google's and Confluent's are built in.
//
// It takes what Confluent's registry takes, which is more than protoc does. A
// new schema is refused only if its meaning is in doubt; [schema.Pedantic]
// applies all of protoc's rules.
package protobuf

import (
	"encoding/base64"
	"fmt"
	"iter"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/sketch"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/compat"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// Schema is a parsed Protobuf file. To stay small it keeps no syntax tree: what
// is seldom asked for is worked out from the source again.
type Schema struct {
	source       schema.Source
	options      schema.ParseOptions
	descriptor   protoreflect.FileDescriptor
	canonical    string
	isDescriptor bool

	normalizeOnce sync.Once
	normalized    string
	scopes        compat.Scopes
}

var (
	_ schema.Schema  = (*Schema)(nil)
	_ schema.Lineage = (*Schema)(nil)
)

// Parse reads a schema. Its imports come from the source and from the built-in
// files of Google and Confluent. An error is a [*schema.ParseError].
func Parse(source schema.Source, options schema.ParseOptions) (*Schema, error) {
	l, main, err := link(source, options, nil)
	if err != nil {
		return nil, err
	}
	s := &Schema{
		source: source, options: options.Kept(), descriptor: main.descriptor, isDescriptor: main.isDescriptor,
		canonical: syntax.Print(main.file, len(source.Text)+len(source.Text)/8),
	}
	if s.canonical == source.Text {
		s.canonical = source.Text
	}
	if options.Strictness == schema.Pedantic {
		if err := l.checkAsProtoc(main); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// relink repeats the work of Parse, and so cannot fail.
func (s *Schema) relink() (*linker, *unit) {
	l, main, _ := link(s.source, s.options, s.descriptor)
	return l, main
}

// Descriptor returns the linked file, fit for dynamicpb. Of the options it holds
// those that bear on messages: defaults, JSON names, packing, maps and features.
// Where the text breaks a rule of protoc, it is the nearest valid file with the
// same encoding.
func (s *Schema) Descriptor() protoreflect.FileDescriptor { return s.descriptor }

// Format returns [schema.Protobuf].
func (s *Schema) Format() schema.Format { return schema.Protobuf }

// Text returns the text or the base64 that was parsed.
func (s *Schema) Text() string { return s.source.Text }

// Canonical returns the file as text in a fixed layout, without comments.
func (s *Schema) Canonical() string { return s.canonical }

// Identity returns the canonical text.
func (s *Schema) Identity() string { return s.canonical }

// Normalized returns the canonical text with names in full, and with all sorted
// whose order has no meaning.
func (s *Schema) Normalized() string {
	s.normalizeOnce.Do(func() {
		l, main := s.relink()
		l.normalize(main)
		s.normalized = syntax.Print(main.file, len(s.canonical))
	})
	return s.normalized
}

// Render prints the schema as [schema.Serialized] or [schema.IgnoreExtensions].
func (s *Schema) Render(style schema.Style) (string, error) {
	switch style {
	case schema.Serialized:
		l, main := s.relink()
		encoded, err := proto.MarshalOptions{Deterministic: true, AllowPartial: true}.Marshal(l.export(main))
		if err != nil {
			return "", fmt.Errorf("serializing the descriptor: %w", err)
		}
		return base64.StdEncoding.EncodeToString(encoded), nil
	case schema.IgnoreExtensions:
		_, main := s.relink()
		dropExtensions(main.file)
		return syntax.Print(main.file, len(s.canonical)), nil
	default:
		return s.canonical, nil
	}
}

// FieldNames lists the fields of the top-level messages.
func (s *Schema) FieldNames() []string {
	var names []string
	for i := range s.descriptor.Messages().Len() {
		fields := s.descriptor.Messages().Get(i).Fields()
		for j := range fields.Len() {
			names = append(names, string(fields.Get(j).Name()))
		}
	}
	return names
}

// InlineTags lists the messages and fields with tags in Confluent's options.
// Paths leave out the package.
func (s *Schema) InlineTags() []schema.TaggedEntity {
	if !strings.Contains(s.canonical, "_meta") {
		return nil
	}
	_, main := s.relink()
	return appendTagged(nil, "", main.file.Messages)
}

// Revise parses another text with the same imports and options.
func (s *Schema) Revise(text string) (schema.Schema, error) {
	revised, err := Parse(schema.Source{Text: text, Imports: s.source.Imports}, s.options)
	if err != nil {
		return nil, err
	}
	return revised, nil
}

// Compare reports how this schema differs from an older one.
func (s *Schema) Compare(c schema.Comparison) []schema.Difference {
	return compat.Compare(fileOf(s), fileOf(c.Old.Schema), c)
}

// CompareLineage applies the rules that run from old to new only.
func (s *Schema) CompareLineage(compared, earlier iter.Seq[schema.Version]) []schema.LineageDifference {
	return compat.CompareLineage(fileOf(s), compared, earlier, fileOf)
}

// Parts is for [schema.SketchOf].
func (s *Schema) Parts() sketch.Parts { return fileOf(s).Parts() }

// Raise lifts a ceiling to the numbers of this schema.
func (s *Schema) Raise(ceiling schema.Ceiling) { fileOf(s).Raise(ceiling) }

func fileOf(parsed schema.Schema) compat.File {
	s := parsed.(*Schema)
	return compat.File{Descriptor: s.descriptor, Text: s.source.Text, Tree: s.tree, Scopes: &s.scopes}
}

// tree parses the text again, which cannot fail. It is nil for a descriptor.
func (s *Schema) tree() *syntax.File {
	if s.isDescriptor {
		return nil
	}
	tree, _ := syntax.Parse(s.source.Text, s.options.Depth())
	return tree
}
