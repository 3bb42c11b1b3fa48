package jsonschema

import "github.com/stempel-registry/stempel/schema"

// Compare reports the values that the writer accepts and the reader refuses.
func (s *Schema) Compare(c schema.Comparison) []schema.Difference {
	if s.Normalized() == c.Old.Schema.Normalized() {
		return nil
	}
	return []schema.Difference{{Rule: schema.Undecided, Path: "#", Message: "The schemas differ, and could not be compared."}}
}
