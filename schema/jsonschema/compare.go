package jsonschema

import (
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/compat"
)

// Compare reports the values that the writer accepts and the reader refuses.
func (s *Schema) Compare(c schema.Comparison) []schema.Difference {
	var differences []schema.Difference
	for _, fault := range s.faults(c) {
		differences = append(differences, fault.Difference)
	}
	return differences
}

func (s *Schema) faults(c schema.Comparison) []compat.Fault {
	writer, reader := c.Old.Schema.(*Schema), s
	if c.Direction == schema.OldReadsNew {
		writer, reader = reader, writer
	}
	return compat.Compare(writer.graph, reader.graph, c)
}
