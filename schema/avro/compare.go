package avro

import "github.com/stempel-registry/stempel/schema"

// Compare refuses every change as undecided.
func (s *Schema) Compare(schema.Comparison) []schema.Difference {
	return []schema.Difference{{Rule: schema.Undecided, Offset: schema.NoOffset, Message: "Avro schemas cannot be compared yet."}}
}
