package registry

import (
	"iter"
	"slices"
	"strings"
)

// Contexts yields the names of the contexts in order, the default one first.
func (s *Snapshot) Contexts() iter.Seq[string] {
	return func(yield func(string) bool) {
		if yield(DefaultContext) {
			s.contexts.under("")(yield)
		}
	}
}

// prefix is the start of the subject names in one context, or in all.
type prefix struct {
	Name
	everywhere bool
}

func parsePrefix(text string) prefix {
	if start, everywhere := strings.CutPrefix(text, EveryContext); everywhere {
		return prefix{Name{Subject: start}, true}
	}
	return prefix{Name: ParseName(text)}
}

func (p prefix) covers(name Name) bool {
	return (p.everywhere || name.Context == p.Context) && strings.HasPrefix(name.Subject, p.Subject)
}

// keys returns a start that the qualified names of all covered subjects share.
func (p prefix) keys() string {
	if p.everywhere {
		return ""
	}
	return p.String()
}

// subjectsUnder yields subjects in the order of their qualified names.
func (s *Snapshot) subjectsUnder(p prefix) iter.Seq[*subject] {
	return func(yield func(*subject) bool) {
		for held := range s.subjects.under(p.keys()) {
			if p.covers(held.name) && !yield(held) {
				return
			}
		}
	}
}

// subjectsIn yields the subjects that a config or mode scope covers.
func (s *Snapshot) subjectsIn(scope Name) iter.Seq[*subject] {
	if scope.isContext() {
		return s.subjectsUnder(prefix{scope, scope == globalScope})
	}
	return func(yield func(*subject) bool) {
		if held := s.subject(scope); held != nil {
			yield(held)
		}
	}
}

// namesakes yields, for a name in the default context, the subjects of that
// name in the others.
func (s *Snapshot) namesakes(name Name) iter.Seq[*subject] {
	return func(yield func(*subject) bool) {
		if name.Context != DefaultContext {
			return
		}
		for context := range s.contexts.under("") {
			if held := s.subject(Name{context, name.Subject}); held != nil && !yield(held) {
				return
			}
		}
	}
}

// Subjects yields the sorted qualified names that start with a prefix, which
// may itself be qualified or start with [EveryContext].
func (s *Snapshot) Subjects(start string, visibility Visibility) iter.Seq[string] {
	return func(yield func(string) bool) {
		for held := range s.subjectsUnder(parsePrefix(start)) {
			if held.visible(visibility) && !yield(held.name.String()) {
				return
			}
		}
	}
}

// Versions returns all stored versions of a subject, oldest first, provided
// that visibility shows the subject. The caller must not change the slice.
func (s *Snapshot) Versions(name Name, visibility Visibility) ([]*Version, error) {
	name = s.resolve(name)
	held := s.subject(name)
	if !held.visible(visibility) {
		return nil, subjectNotFound(name)
	}
	return held.versions, nil
}

// Version returns a version by its number, or the Latest. An unqualified
// subject that lacks it is also looked for in the other contexts.
func (s *Snapshot) Version(name Name, number int, visibility Visibility) (*Version, error) {
	name = s.resolve(name)
	held := s.subject(name)
	if v := held.visibleVersion(number, visibility); v != nil {
		return v, nil
	}
	for namesake := range s.namesakes(name) {
		if v := namesake.visibleVersion(number, visibility); v != nil {
			return v, nil
		}
	}
	if !held.visible(visibility) {
		return nil, subjectNotFound(name)
	}
	return nil, versionNotFound(number)
}

// LatestWith returns the newest version whose metadata has all the properties.
func (s *Snapshot) LatestWith(name Name, properties map[string]string, visibility Visibility) (*Version, error) {
	versions, err := s.Versions(name, visibility)
	if err != nil {
		return nil, err
	}
	for _, v := range slices.Backward(versions) {
		matches := visibility.Shows(v.Deleted) && v.Schema.Metadata != nil
		for key, wanted := range properties {
			value, present := v.Schema.Metadata.Property(key)
			matches = matches && present && value == wanted
		}
		if matches {
			return v, nil
		}
	}
	return nil, refuse(SchemaNotFound, "Schema not found")
}
