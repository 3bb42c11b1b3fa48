package jsonschema

import (
	"sync"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/compat"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/mend"
)

// Compare reports the values that the writer accepts and the reader refuses.
func (s *Schema) Compare(c schema.Comparison) []schema.Difference {
	faults := s.faults(c)
	differences := make([]schema.Difference, len(faults))
	var shown *witnesses
	var fixes func() [][]schema.Edit
	for i := range faults {
		fault := &faults[i]
		differences[i] = fault.Difference
		if fault.Example == nil || fault.Rule.Severity(c.Policy) != schema.Error {
			continue
		}
		if shown == nil {
			shown, fixes = s.explainers(c, faults)
		}
		shown, fixes := shown, fixes
		differences[i].Witness = func() *schema.Witness { return shown.of(fault) }
		differences[i].Fix = func() []schema.Edit { return fixes()[i] }
	}
	return differences
}

// Includes is for [schema.Check]. It reports whether s is proven to take every value
// of another JSON Schema, with no assumption.
func (s *Schema) Includes(writer schema.Schema) bool {
	return compat.Includes(writer.(*Schema).graph, s.graph)
}

func (s *Schema) explainers(c schema.Comparison, faults []compat.Fault) (*witnesses, func() [][]schema.Edit) {
	writer, reader := s.sides(c)
	return &witnesses{writer: writer, reader: reader}, sync.OnceValue(func() [][]schema.Edit {
		return mend.Plan(s.Text(), s.tree, c, faults)
	})
}

func (s *Schema) sides(c schema.Comparison) (writer, reader *Schema) {
	if c.Direction == schema.OldReadsNew {
		return s, c.Old.Schema.(*Schema)
	}
	return c.Old.Schema.(*Schema), s
}

func (s *Schema) faults(c schema.Comparison) []compat.Fault {
	writer, reader := s.sides(c)
	return compat.Compare(writer.graph, reader.graph, c)
}
