package registry

import (
	"iter"
	"slices"

	"github.com/stempel-registry/stempel/schema"
)

// Search chooses versions across subjects.
type Search struct {
	// Prefix is as for [Snapshot.Subjects].
	Prefix     string
	Visibility Visibility
	// NewestOnly keeps each subject's newest visible version.
	NewestOnly bool
	// Aliases adds the targets of the aliases that the prefix covers.
	Aliases bool
	// RuleType, if set, keeps the versions that have a rule of that type.
	RuleType string
}

// Found is a version that a search chose.
type Found struct {
	*Version
	// Aliases are the covered names that stand for its subject.
	Aliases []string
}

// Search yields versions in the order of subject and number.
func (s *Snapshot) Search(search Search) iter.Seq[Found] { return s.searchFrom(search, "") }

func (s *Snapshot) searchFrom(search Search, first string) iter.Seq[Found] {
	subjects, aliases := s.searched(search, first)
	return func(yield func(Found) bool) {
		for _, held := range subjects {
			for _, v := range search.among(held) {
				if search.chooses(v) && !yield(Found{v, aliases[v.Subject]}) {
					return
				}
			}
		}
	}
}

// searched yields the subjects that a search looks at, from a name on.
func (s *Snapshot) searched(search Search, first string) (_ iter.Seq2[string, *subject], aliases map[Name][]string) {
	wanted := parsePrefix(search.Prefix)
	if !search.Aliases {
		return s.subjectsUnder(wanted, first), nil
	}
	aliases = s.aliasesUnder(wanted)
	var outside []string
	for target := range aliases {
		if key := target.String(); !wanted.covers(target) && key >= first {
			outside = append(outside, key)
		}
	}
	slices.Sort(outside)
	return s.mergedWith(s.subjectsUnder(wanted, first), outside), aliases
}

// among returns the versions of a subject from which the search chooses.
func (q Search) among(held *subject) []*Version {
	if !q.NewestOnly {
		return held.all()
	}
	for i, v := range slices.Backward(held.all()) {
		if q.Visibility.Shows(v.Deleted) {
			return held.versions[i : i+1]
		}
	}
	return nil
}

func (q Search) chooses(v *Version) bool {
	return q.Visibility.Shows(v.Deleted) &&
		(q.RuleType == "" || slices.ContainsFunc(v.Schema.Rules.All(), func(rule schema.DataRule) bool { return rule.Type == q.RuleType }))
}

// count is how many versions of a subject the search chooses. Mostly it reads none.
func (q Search) count(held *subject) (count int) {
	if held == nil || q.RuleType != "" {
		for _, v := range q.among(held) {
			if q.chooses(v) {
				count++
			}
		}
		return count
	}
	switch count = len(held.versions); q.Visibility {
	case LiveOnly:
		count = held.live
	case DeletedOnly:
		count -= held.live
	}
	if q.NewestOnly {
		return min(count, 1)
	}
	return count
}

// mergedWith yields subjects in order, with those of some sorted names among them.
// A name that has none comes with nil.
func (s *Snapshot) mergedWith(subjects iter.Seq2[string, *subject], names []string) iter.Seq2[string, *subject] {
	return func(yield func(string, *subject) bool) {
		left := names
		yieldBelow := func(key string) bool {
			for ; len(left) > 0 && left[0] < key; left = left[1:] {
				if !yield(left[0], s.subjects.get(left[0])) {
					return false
				}
			}
			return true
		}
		for key, held := range subjects {
			if !yieldBelow(key) || !yield(key, held) {
				return
			}
		}
		yieldBelow(pastAll)
	}
}

// aliasesUnder maps each target to the covered names that stand for it.
func (s *Snapshot) aliasesUnder(wanted prefix) map[Name][]string {
	aliases := map[Name][]string{}
	for key, record := range covered(s.configs, "", wanted, "", nameInKey) {
		if record.Alias != "" {
			target := s.resolve(ParseName(key))
			aliases[target] = append(aliases[target], key)
		}
	}
	return aliases
}
