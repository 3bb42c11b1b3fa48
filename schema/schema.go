// Package schema holds what Avro, Protobuf and JSON Schema share: the parsed
// form of a schema, and the check that tells whether a change breaks a reader.
//
// Parse each version with the Parse function of the package avro, protobuf or
// jsonschema below this one, or with formats.Parse. Then call [Check] with the
// candidate, the [Versions] before it, and a [Level]. The [Result] has the verdict
// and each [Finding]; if asked, also a message that breaks, and a mended schema.
// None of this needs a registry, or reads a file.
//
// [Metadata], [RuleSet] and [Terms] are the rest of a data contract.
package schema

import "slices"

// Format is a schema language, under the name that Confluent's API gives it.
type Format string

// The formats.
const (
	Avro     Format = "AVRO"
	Protobuf Format = "PROTOBUF"
	JSON     Format = "JSON"
)

// Reference points from a schema to a registered version of another.
type Reference struct {
	// Name is how the text refers to it: an Avro full name, a Protobuf import
	// path, or the target of a $ref.
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// Source is the text of a schema and of everything that it refers to. A parser
// reads nothing else: no file and no URL.
type Source struct {
	Text string
	// Imports holds direct and indirect references, each name once, and each
	// after those that it depends on.
	Imports []Import
}

// Import is the text behind a reference.
type Import struct {
	Name string
	Text string
}

// Strictness says how much a parser demands of a text. Imports are always
// parsed as [Stored].
type Strictness int

const (
	// New is for a schema that is being registered or checked.
	New Strictness = iota
	// Stored is for a schema that some registry has accepted before: only what
	// cannot be understood is refused.
	Stored
	// Pedantic adds the checks of Confluent's validateFields setting to New.
	Pedantic
)

// DefaultMaxDepth is the nesting that a parser allows unless told otherwise.
const DefaultMaxDepth = 256

// ParseOptions tunes a parser. The zero value suits a new schema.
type ParseOptions struct {
	Strictness Strictness
	// MaxDepth limits the nesting of the text; 0 means DefaultMaxDepth.
	MaxDepth int
	// Memo may be nil. The parsed schema does not keep it.
	Memo *ImportMemo
}

// Kept returns the options for a parsed schema to keep.
func (o ParseOptions) Kept() ParseOptions {
	o.Memo = nil
	return o
}

// Depth returns the nesting limit in force.
func (o ParseOptions) Depth() int {
	if o.MaxDepth > 0 {
		return o.MaxDepth
	}
	return DefaultMaxDepth
}

// Style names a way to print a schema other than its canonical text.
type Style string

// The styles, under their names in Confluent's format parameter.
const (
	// Resolved is an Avro schema with referenced types written in place.
	Resolved Style = "resolved"
	// Serialized is a Protobuf FileDescriptorProto in base64.
	Serialized Style = "serialized"
	// IgnoreExtensions is Protobuf text without extensions and custom options.
	IgnoreExtensions Style = "ignore_extensions"
)

// AppliesTo reports whether the format has this style.
func (s Style) AppliesTo(format Format) bool {
	return format == Avro && s == Resolved || format == Protobuf && (s == Serialized || s == IgnoreExtensions)
}

// TaggedEntity is a record or field that carries tags in a schema's text.
type TaggedEntity struct {
	Path     string
	IsRecord bool
	Tags     []string
}

// HasAny reports whether the entity carries one of the tags; "*" stands for all.
func (e TaggedEntity) HasAny(tags []string) bool {
	return slices.ContainsFunc(tags, func(tag string) bool { return tag == "*" || slices.Contains(e.Tags, tag) })
}

// Schema is a parsed schema. It never changes and is safe for concurrent use.
type Schema interface {
	Format() Format
	// Text is the text as it was parsed. Offsets point into it.
	Text() string
	// Canonical is the text that Confluent's registry stores for this schema.
	Canonical() string
	// Normalized is the text that it stores when asked to normalize.
	Normalized() string
	// Identity is equal for two schemas that count as the same version of a
	// subject. It is the canonical text, except that Avro disregards the order
	// of properties and whether a type is referenced or written in place.
	Identity() string
	// Render prints the schema in a style; one that the format lacks gives the
	// canonical text.
	Render(Style) (string, error)
	// FieldNames lists the top-level fields or properties.
	FieldNames() []string
	// InlineTags lists what carries tags in the text, in order of appearance.
	InlineTags() []TaggedEntity
	// Structure describes the fields. Each call works it out anew.
	Structure() *Structure
	// Retag returns the text with its inline tags edited. Edits whose paths name
	// nothing in the text stay pending.
	Retag(*TagEdits) (string, error)
	// Revise parses another text with the same imports and options.
	Revise(text string) (Schema, error)
	// Compare reports how this schema, the candidate, differs from an older one
	// of the same format in ways that matter to a reader. Use [Check] rather
	// than calling it.
	Compare(Comparison) []Difference
}
