package registry

import "github.com/stempel-registry/stempel/schema"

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

// unreadable tells the failure to parse an imported schema, which checks pass over,
// since it would otherwise block its subject for good.
func unreadable(err error) bool { return IsKind(err, InvalidSchema) }
