package registry

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/stempel-registry/stempel/schema"
)

// A schema is loose if it has references and could not be read when it was imported.
// What they stand for is then not settled, so its closure is
// made from its own place and content, and shared with no other.

func (s *Schema) looseClosure() digest {
	return digester(nil).text("loose").text(s.key()).digest(s.sameness).sum()
}

func (s *Schema) loose() bool { return s.closure == s.looseClosure() }

// requirePinned refuses references that do not each name a stored version by its number.
func (s *Snapshot) requirePinned(context string, references []schema.Reference) error {
	for _, reference := range references {
		if reference.Version == Latest {
			return refuse(InvalidSchema, "Invalid reference %q: it names no version by number.", reference.Name)
		}
		if _, err := s.target(context, reference); err != nil {
			return err
		}
	}
	return nil
}

// linked reports whether a schema's references stand for what they did when it was stored.
func (s *Snapshot) linked(stored *Schema) bool {
	return s.requirePinned(stored.Context, stored.References) == nil &&
		s.closureOf(stored.Context, stored.Format, stored.prints.canonical, stored.References) == stored.closure
}

// unreadable tells the failure to parse an imported schema.
func unreadable(err error) bool { return IsKind(err, InvalidSchema) }

// uncompared has the numbers of the unreadable versions that a level asked for.
type uncompared map[int]bool

// weigh adds a finding for each: nobody knows whether their messages can be read.
func (u uncompared) weigh(result schema.Result, policy schema.Policy) schema.Result {
	severity := schema.Undecided.Severity(policy)
	for _, number := range slices.Sorted(maps.Keys(u)) {
		if severity == schema.Error {
			result.Compatible, result.Suggestion = false, ""
		}
		result.Findings = append(result.Findings, schema.Finding{
			Rule: schema.Undecided, Severity: severity, Version: number,
			Message: fmt.Sprintf("Version %d was imported and cannot be read as a schema, so nothing can be compared with it.", number),
			Advice:  "Import what it refers to, if that is missing. Otherwise soft-delete it, which keeps its id served, or use the policy LENIENT.",
		})
	}
	slices.SortStableFunc(result.Findings, func(a, b schema.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return result
}
