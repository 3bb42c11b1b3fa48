package registry

import (
	"iter"
	"slices"
)

// Contexts yields the names of the contexts in order, the default one first.
func (s *Snapshot) Contexts() iter.Seq[string] {
	return func(yield func(string) bool) {
		if yield(DefaultContext) {
			s.contexts.under("")(yield)
		}
	}
}

// subjectsUnder yields subjects in the order of their qualified names, from one on.
func (s *Snapshot) subjectsUnder(p prefix, from string) iter.Seq2[string, *subject] {
	return covered(s.subjects, "", p, from, nameInKey)
}

func nameInKey[V any](key string, _ V) Name { return ParseName(key) }

// subjectsIn yields the subjects that a config or mode scope covers.
func (s *Snapshot) subjectsIn(scope Name) iter.Seq[*subject] {
	return func(yield func(*subject) bool) {
		if scope.isContext() {
			s.subjectsUnder(prefix{scope, scope == globalScope}, "")(func(_ string, held *subject) bool { return yield(held) })
		} else if held := s.subject(scope); held != nil {
			yield(held)
		}
	}
}

// namesakes yields, for a name in the default context, the subjects of that
// name in the others.
func (s *Snapshot) namesakes(name Name) iter.Seq[*subject] {
	return func(yield func(*subject) bool) {
		if name.Context != DefaultContext || s.byBareName.Len() == 0 {
			return
		}
		for context := range s.byBareName.under(name.Subject + separator) {
			if held := s.subject(Name{context, name.Subject}); held != nil && !yield(held) {
				return
			}
		}
	}
}

// indexBareName notes a subject that has come or gone, for [Snapshot.namesakes].
func (s *Snapshot) indexBareName(name Name) {
	if name.Context != DefaultContext {
		s.byBareName.put(name.Subject+separator+name.Context, name.Context, s.subject(name) != nil)
	}
}

// indexLiveness follows a change of a subject, in which a version gave way to another.
// Either may be nil.
func (s *Snapshot) indexLiveness(owned *subject, before, after *Version) {
	if before != nil && !before.Deleted {
		owned.live--
	}
	if after != nil && !after.Deleted {
		owned.live++
	}
	if deleted := owned.live == 0 && len(owned.versions) > 0; deleted || s.deleted.Len() > 0 {
		s.deleted.put(owned.name.String(), struct{}{}, deleted)
	}
}

// Subjects yields the sorted qualified names that start with a prefix, which
// may itself be qualified or start with [EveryContext].
func (s *Snapshot) Subjects(start string, visibility Visibility) iter.Seq[string] {
	return s.subjectNames(start, visibility, "")
}

func (s *Snapshot) subjectNames(start string, visibility Visibility, from string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if visibility == DeletedOnly {
			covered(s.deleted, "", parsePrefix(start), from, nameInKey)(func(key string, _ struct{}) bool { return yield(key) })
			return
		}
		takesAll := visibility == WithDeleted || s.deleted.Len() == 0
		for key, held := range s.subjectsUnder(parsePrefix(start), from) {
			if (takesAll || held.live > 0) && !yield(key) {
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
