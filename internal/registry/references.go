package registry

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/stempel-registry/stempel/schema"
)

// target returns the version that a schema in context refers to.
func (s *Snapshot) target(context string, reference schema.Reference) (*Version, error) {
	if reference.Name == "" || reference.Subject == "" || reference.Version == 0 {
		return nil, refuse(InvalidSchema, "Invalid reference %q: it needs a name, a subject and a version.", reference.Name)
	}
	name := parseNameIn(context, reference.Subject)
	if v := s.subject(name).version(reference.Version); v != nil {
		return v, nil
	}
	return nil, refuse(InvalidSchema, "Invalid reference %q: subject '%s' has no version %d.", reference.Name, name, reference.Version)
}

// pinReferences replaces Latest by a number, and normalizes the list if asked.
func (s *Snapshot) pinReferences(context string, references []schema.Reference, normalize bool) ([]schema.Reference, error) {
	if limit := s.settings.Limits.References; len(references) > limit {
		return nil, tooManyReferences(limit)
	}
	var pinned []schema.Reference
	for _, reference := range references {
		v, err := s.target(context, reference)
		if err != nil {
			return nil, err
		}
		reference.Version = v.Number
		pinned = append(pinned, reference)
	}
	if normalize {
		slices.SortFunc(pinned, func(a, b schema.Reference) int {
			return cmp.Or(schema.CompareUTF16(a.Name, b.Name), schema.CompareUTF16(a.Subject, b.Subject), cmp.Compare(a.Version, b.Version))
		})
		pinned = slices.Compact(pinned)
	}
	return pinned, s.requireVisibleReferences(&Schema{Context: context, References: pinned})
}

func tooManyReferences(limit int) error {
	return refuse(InvalidSchema, "The schema refers, directly or not, to more than the limit of %d others (max-references).", limit)
}

// closureOf digests a text's digest with all that its pinned references stand for.
func (s *Snapshot) closureOf(context string, format schema.Format, text digest, pinned []schema.Reference) digest {
	parts := make(digester, 0, 128).closure(format, text)
	for _, reference := range pinned {
		v := s.subject(parseNameIn(context, reference.Subject)).version(reference.Version)
		parts = parts.text(reference.Name).digest(v.Schema.closure)
	}
	return parts.sum()
}

func (s *Snapshot) requireLiveTargets(context string, references []schema.Reference) error {
	for _, reference := range references {
		v, err := s.target(context, reference)
		if err != nil {
			return err
		}
		if v.Deleted {
			return refuse(InvalidSchema, "Invalid reference %q: version %d of subject '%s' is deleted.", reference.Name, v.Number, v.Subject)
		}
	}
	return nil
}

// Source returns a stored schema's text with the texts of all that it refers to.
func (s *Snapshot) Source(stored *Schema) (schema.Source, error) {
	if err := s.requireVisibleReferences(stored); err != nil {
		return schema.Source{}, err
	}
	imports, err := s.importsOf(stored.Context, stored.References, s.settings.Limits)
	return schema.Source{Text: stored.Text(), Imports: imports}, err
}

// importsOf gathers the texts behind references, each after its own. Of two
// references with one name, the first that is met counts.
func (s *Snapshot) importsOf(context string, references []schema.Reference, limits Limits) ([]schema.Import, error) {
	if len(references) == 0 {
		return nil, nil
	}
	var imports []schema.Import
	seen, size := map[string]bool{}, 0
	var gather func(context string, references []schema.Reference) error
	gather = func(context string, references []schema.Reference) error {
		for _, reference := range references {
			if seen[reference.Name] {
				continue
			}
			seen[reference.Name] = true
			v, err := s.target(context, reference)
			if err != nil {
				return err
			}
			if len(seen) > limits.References {
				return tooManyReferences(limits.References)
			}
			if size += v.Schema.TextBytes(); size > limits.ClosureBytes {
				return refuse(SchemaTooLarge, "The schemas that this one refers to exceed the limit of %d bytes (max-references-size).", limits.ClosureBytes)
			}
			if err := gather(v.Subject.Context, v.Schema.References); err != nil {
				return err
			}
			imports = append(imports, schema.Import{Name: reference.Name, Text: v.Schema.Text()})
		}
		return nil
	}
	err := gather(context, references)
	return imports, err
}

// QualifiedReferences returns a schema's references with qualified subjects.
func (s *Schema) QualifiedReferences() []schema.Reference {
	qualified := slices.Clone(s.References)
	for i, reference := range qualified {
		if !IsQualified(reference.Subject) {
			qualified[i].Subject = Name{s.Context, reference.Subject}.String()
		}
	}
	return qualified
}

// ReferrerIDs yields the ids of the schemas that refer directly to v, ordered
// by context and id.
func (s *Snapshot) ReferrerIDs(v *Version, visibility Visibility) iter.Seq[int] {
	return func(yield func(int) bool) {
		var last *Schema
		for referrer := range s.referrers.under(v.key()) {
			if visibility.Shows(referrer.Deleted) && referrer.Schema != last {
				if last = referrer.Schema; !yield(last.ID) {
					return
				}
			}
		}
	}
}

// requireUnreferenced refuses to let versions go while one that stays, and that
// visibility takes in, refers to any of them.
func (s *Snapshot) requireUnreferenced(going []*Version, visibility Visibility) error {
	goes := setOf(going)
	for _, v := range going {
		for referrer := range s.referrers.under(v.key()) {
			if visibility.Shows(referrer.Deleted) && !goes[referrer] {
				used := fmt.Sprintf("One or more references exist to the schema: version %d of subject '%s' is used by", v.Number, v.Subject)
				return &Error{
					Kind: Referenced, Message: fmt.Sprintf("%s version %d of subject '%s'.", used, referrer.Number, referrer.Subject),
					mentions: referrer.Subject, discreet: used + " a subject outside your grants.",
				}
			}
		}
	}
	return nil
}

func setOf[T comparable](members []T) map[T]bool {
	set := make(map[T]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}
