// Package avro parses, prints and compares Avro schemas.
//
// [Parse] gives a [Schema] for [schema.Check]. The texts of the types that it
// refers to are passed along, as the imports of the [schema.Source].
//
// Parsing and printing agree with Confluent's registry, which hands both to
// Avro for Java. Comparing goes further: it asks what a decoder does.
package avro

import (
	"sync"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// Schema is a parsed Avro schema. It is safe for concurrent use.
type Schema struct {
	source  schema.Source
	options schema.ParseOptions
	root    use
	// namedTypes counts the records, enums and fixeds, those of imports too.
	namedTypes int
	layout     layout
	canonical  string
	identity   lazyText
	normalized lazyText
}

var _ schema.Schema = (*Schema)(nil)

type lazyText struct {
	once sync.Once
	text string
}

func (l *lazyText) get(compute func() string) string {
	l.once.Do(func() { l.text = compute() })
	return l.text
}

// Parse reads a schema and its imports. An error is a *schema.ParseError.
func Parse(source schema.Source, options schema.ParseOptions) (*Schema, error) {
	p := parser{maxDepth: options.Depth(), imports: jsontree.Imports{Memo: options.Memo}, names: map[string]*node{}}
	for _, imported := range source.Imports {
		if err := p.parseImport(imported); err != nil {
			return nil, err
		}
	}
	root, err := p.parseMain(source.Text, options.Strictness)
	if err != nil {
		return nil, err
	}
	s := &Schema{source: source, options: options.Kept(), root: root, namedTypes: len(p.names)}
	var sorted bool
	s.canonical, sorted = s.print(style{layout: atFirstUse})
	// Moving definitions to their first use can nest the text so deeply that
	// it could never be read again.
	if (p.usedEarly || len(source.Imports) > 0) && nesting(s.canonical) > p.maxDepth {
		s.layout = asWritten
		s.canonical, _ = s.print(style{layout: asWritten})
	} else if sorted && len(source.Imports) == 0 {
		s.identity.get(s.Canonical)
	}
	return s, nil
}

// Format returns [schema.Avro].
func (s *Schema) Format() schema.Format { return schema.Avro }

// Text returns the text as it was parsed.
func (s *Schema) Text() string { return s.source.Text }

// Canonical returns the text that Confluent's registry stores. It keeps docs,
// defaults and properties, unlike the specification's Parsing Canonical Form.
func (s *Schema) Canonical() string { return s.canonical }

// Normalized returns the canonical text with aliases and properties sorted and
// defaults spelled by their type.
func (s *Schema) Normalized() string {
	return s.normalized.get(func() string {
		text, _ := s.print(style{layout: s.layout, sorted: true, normalized: true})
		return text
	})
}

// Identity returns a text that disregards the order of properties and aliases,
// and whether a type is referenced or written in place.
func (s *Schema) Identity() string {
	return s.identity.get(func() string {
		text, _ := s.print(style{layout: resolved, sorted: true})
		return text
	})
}

// Render writes referenced types in place for [schema.Resolved], and returns
// the canonical text for any other style.
func (s *Schema) Render(wanted schema.Style) (string, error) {
	if wanted != schema.Resolved || len(s.source.Imports) == 0 {
		return s.canonical, nil
	}
	text, _ := s.print(style{layout: resolved})
	return text, nil
}

// Portable returns a text that stands alone and that a strict Avro library
// takes: referenced types are written in place, and defaults, field aliases and
// logical types that no decoder could apply are left out. Names stay as they are.
func (s *Schema) Portable() string {
	text, _ := s.print(style{layout: resolved, portable: true})
	return text
}

// FullName returns the full name of the root type, or "" unless that is a
// record, an enum or a fixed.
func (s *Schema) FullName() string {
	if !s.root.kind.isNamed() {
		return ""
	}
	return s.root.name.full
}

// FieldNames lists the fields of the root type, if that is a record.
func (s *Schema) FieldNames() []string {
	if s.root.kind != kindRecord {
		return nil
	}
	names := make([]string, len(s.root.fields))
	for i := range s.root.fields {
		names[i] = s.root.fields[i].name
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

// InlineTags lists the records and fields that carry confluent:tags, those of
// referenced types too.
func (s *Schema) InlineTags() []schema.TaggedEntity {
	var tagged []schema.TaggedEntity
	s.walk(func(t *node) {
		if t.kind != kindRecord {
			return
		}
		if tags := tagsIn(t.props); len(tags) > 0 {
			tagged = append(tagged, schema.TaggedEntity{Path: t.name.full, IsRecord: true, Tags: tags})
		}
	}, func(record *node, f *field) {
		if tags := tagsIn(f.props); len(tags) > 0 {
			tagged = append(tagged, schema.TaggedEntity{Path: record.name.full + "." + f.name, Tags: tags})
		}
	})
	return tagged
}

const tagsKeyword = "confluent:tags"

func tagsIn(props properties) []string {
	list := props.get(tagsKeyword)
	if !list.Is(jsontree.Array) {
		return nil
	}
	var tags []string
	for _, tag := range list.Items {
		if tag.Kind != jsontree.Array && tag.Kind != jsontree.Object {
			tags = append(tags, tag.Text)
		}
	}
	return distinct(tags)
}

// walk visits each type and field once, in order of first use. It keeps its
// own stack, since named types can chain to any depth.
func (s *Schema) walk(visitType func(*node), visitField func(record *node, f *field)) {
	type frame struct {
		*node
		next int
	}
	seen := make([]bool, s.namedTypes)
	var stack []frame
	enter := func(t *node) {
		if t.kind.isNamed() {
			if seen[t.ordinal] {
				return
			}
			seen[t.ordinal] = true
		}
		visitType(t)
		stack = append(stack, frame{node: t})
	}
	for enter(s.root.node); len(stack) > 0; {
		top := &stack[len(stack)-1]
		if top.next == top.childCount() {
			stack = stack[:len(stack)-1]
			continue
		}
		top.next++
		if top.kind == kindRecord && visitField != nil {
			visitField(top.node, &top.fields[top.next-1])
		}
		enter(top.child(top.next - 1).node)
	}
}
