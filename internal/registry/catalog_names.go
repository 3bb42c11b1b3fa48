package registry

import (
	"cmp"
	"iter"
	"slices"
)

// namesIn yields each name in a context that has a version of any kind, or a record.
func (s *Snapshot) namesIn(context string) iter.Seq[Name] {
	return s.namesAfter(context, "", s.subjects, s.customs)
}

func (s *Snapshot) namesAfter(context, after string, among ...index[*subject]) iter.Seq[Name] {
	return func(yield func(Name) bool) {
		// Each index is searched again only once its head is passed, as a search may cross much that is hidden.
		heads := make([]string, len(among)+1)
		for last := after; ; {
			for i, head := range heads {
				switch {
				case head > last:
				case i < len(among):
					heads[i] = headOf(among[i], context, last)
				default:
					heads[i] = headOf(s.subjectDetails, context, last)
				}
			}
			if last = slices.Min(heads); last == pastAll || !yield(ParseName(last)) {
				return
			}
		}
	}
}

func headOf[V any](names index[V], context, after string) string {
	if key, found := firstKeyIn(names, context, after); found {
		return key
	}
	return pastAll
}

// firstKeyIn returns the first qualified name after one, in a context or with "" in any.
func firstKeyIn[V any](names index[V], context, after string) (first string, found bool) {
	start := Name{Context: cmp.Or(context, DefaultContext)}.String()
	seek := func(from string) {
		first, found = "", false
		names.within(start, from, func(key string, _ V) bool {
			first, found = key, true
			return false
		})
	}
	if seek(max(after, start) + separator); context == DefaultContext && IsQualified(first) {
		seek(pastQualified)
	}
	return first, found
}
