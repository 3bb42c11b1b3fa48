package schema

import (
	"iter"
	"slices"
	"strings"
)

// Structure describes the fields of a schema in the same terms for all formats.
// Uses of a type share one [Type], so it is a graph that may have cycles.
type Structure struct {
	// Roots holds the one root type; for Protobuf, every message of the file,
	// each before those declared inside it.
	Roots []*Type
}

// Kind is a class of types, under the name that a CEL_FIELD rule sees as typeName.
type Kind string

// The kinds. Protobuf's 32-bit integers and JSON's integer are KindInt, and
// JSON's number is KindDouble.
const (
	KindRecord  Kind = "RECORD"
	KindEnum    Kind = "ENUM"
	KindArray   Kind = "ARRAY"
	KindMap     Kind = "MAP"
	KindUnion   Kind = "COMBINED"
	KindFixed   Kind = "FIXED"
	KindString  Kind = "STRING"
	KindBytes   Kind = "BYTES"
	KindInt     Kind = "INT"
	KindLong    Kind = "LONG"
	KindFloat   Kind = "FLOAT"
	KindDouble  Kind = "DOUBLE"
	KindBoolean Kind = "BOOLEAN"
	KindNull    Kind = "NULL"
	// KindAny is a JSON Schema that does not say which type it takes.
	KindAny Kind = "ANY"
)

// Type is the type of a field or of a whole message.
type Type struct {
	Kind Kind
	// Name is the full name of a named type, and otherwise the format's own word,
	// such as "long", "sint32" or "object".
	Name string
	// Logical is Avro's logical type or JSON Schema's format.
	Logical string
	Doc     string
	// Tags are the inline tags of a record. They do not pass to its fields.
	Tags []string
	// Fields belong to a record.
	Fields []*Field
	// Element is the type of an array's items or a map's values. A JSON record
	// has one if additionalProperties is a schema.
	Element *Type
	// Branches belong to a union. In JSON Schema they are all that may describe
	// the value: the types of a list, allOf, anyOf, oneOf, then, else and $ref.
	Branches []*Type
	// Symbols belong to an enum.
	Symbols []string
	// Open is set for a JSON record that takes properties that it does not list.
	Open bool
	// OpenByDefault is set if it takes them only because it says nothing of them,
	// while it lists properties or leaves that to its branches.
	OpenByDefault bool
	// Required holds the names that a JSON record requires, listed or not.
	Required []string
}

// Field is a field of a record, or a property of an object.
type Field struct {
	Name string
	// Record is the full name of the Avro record or Protobuf message that has the
	// field. It is empty in JSON Schema.
	Record string
	Type   *Type
	Doc    string
	// Number is a Protobuf field's, and 0 in the other formats.
	Number int
	// Default is the default's text, or empty: JSON, except in Protobuf.
	Default string
	// Tags are the inline tags; see [Metadata.TagsOf] for all.
	Tags []string
	// Offset points into the schema's text; it is [NoOffset] for a field of an import.
	Offset int
}

// RootPath is the full name of a JSON message itself.
const RootPath = "$"

// FullName returns the name that rules and metadata tags know the field by:
// acme.Order.total in Avro and Protobuf, and $.order.total in JSON Schema. Only
// there does it depend on parent, the full name of the field above or [RootPath].
func (f *Field) FullName(parent string) string {
	if f.Record != "" {
		return f.Record + "." + f.Name
	}
	return parent + "." + f.Name
}

// Children lists the fields directly below a type, looking through arrays, maps
// and unions. Following them may never end: a type can contain itself.
func (t *Type) Children() []*Field {
	if t.Element == nil && t.Branches == nil {
		return t.Fields
	}
	var fields []*Field
	for record := range t.records(map[*Type]bool{}) {
		fields = append(fields, record.Fields...)
	}
	return fields
}

// records yields the unseen records that are no field away from t.
func (t *Type) records(seen map[*Type]bool) iter.Seq[*Type] {
	return func(yield func(*Type) bool) {
		for queue := []*Type{t}; len(queue) > 0; queue = queue[1:] {
			next := queue[0]
			if next == nil || next.Fields == nil && next.Element == nil && next.Branches == nil || seen[next] {
				continue
			}
			seen[next] = true
			if next.Kind == KindRecord && !yield(next) {
				return
			}
			queue = append(append(queue, next.Element), next.Branches...)
		}
	}
}

// Types yields each type once, the roots first.
func (s *Structure) Types() iter.Seq[*Type] {
	return func(yield func(*Type) bool) {
		seen := map[*Type]bool{nil: true}
		for queue := slices.Clone(s.Roots); len(queue) > 0; queue = queue[1:] {
			next := queue[0]
			if seen[next] {
				continue
			}
			if seen[next] = true; !yield(next) {
				return
			}
			queue = append(append(queue, next.Element), next.Branches...)
			for _, field := range next.Fields {
				queue = append(queue, field.Type)
			}
		}
	}
}

// maxFullName bounds JSON names, which repeat all the names above them.
const maxFullName = 4096

// Fields yields each field once with its full name, the shallowest first. A JSON
// definition that is used in several places goes by the first; so to learn the
// tags of a value, follow [Type.Children] along the value instead.
func (s *Structure) Fields() iter.Seq2[string, *Field] {
	type place struct {
		*Type
		path string
	}
	return func(yield func(string, *Field) bool) {
		var queue []place
		for _, root := range s.Roots {
			queue = append(queue, place{root, RootPath})
		}
		for seen := map[*Type]bool{}; len(queue) > 0; queue = queue[1:] {
			path := queue[0].path
			if len(path) > maxFullName {
				path = "…" + strings.ToValidUTF8(path[len(path)-maxFullName/2:], "")
			}
			for record := range queue[0].records(seen) {
				for _, field := range record.Fields {
					name := field.FullName(path)
					if !yield(name, field) {
						return
					}
					queue = append(queue, place{field.Type, name})
				}
			}
		}
	}
}

// String names the type for people: "array<acme.Line>", "null | string".
func (t *Type) String() string { return t.describe(3) }

func (t *Type) describe(depth int) string {
	const maxBranches = 8
	switch {
	case t.Logical != "":
		return t.Name + " (" + t.Logical + ")"
	case depth > 0 && t.Element != nil && t.Kind != KindRecord:
		return t.Name + "<" + t.Element.describe(depth-1) + ">"
	case depth > 0 && len(t.Branches) > 0:
		var names []string
		for _, branch := range t.Branches[:min(len(t.Branches), maxBranches)] {
			names = append(names, branch.describe(depth-1))
		}
		if len(t.Branches) > maxBranches {
			names = append(names, "…")
		}
		return strings.Join(names, " | ")
	}
	return t.Name
}
