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

	// from is the key of a version before which nothing is chosen.
	from string
}

// Found is a version that a search chose.
type Found struct {
	*Version
	// Aliases are the covered names that stand for its subject.
	Aliases []string
}

// Search yields versions in the order of subject and number.
func (s *Snapshot) Search(search Search) iter.Seq[Found] {
	wanted := parsePrefix(search.Prefix)
	first, number, _ := splitNumberedKey(search.from)
	var aliases map[Name][]string
	if search.Aliases {
		aliases = s.aliasesUnder(wanted)
	}
	var outside []string
	for target := range aliases {
		if key := target.String(); !wanted.covers(target) && key >= first {
			outside = append(outside, key)
		}
	}
	slices.Sort(outside)
	hasType := func(rule schema.DataRule) bool { return rule.Type == search.RuleType }
	return func(yield func(Found) bool) {
		for key, held := range s.mergedWith(s.subjectsUnder(wanted, first), outside) {
			versions := held.all()
			if search.NewestOnly {
				versions = nil
				for v := range held.newestFirst(search.Visibility) {
					versions = []*Version{v}
					break
				}
			} else if key == first {
				start, _ := held.search(number)
				versions = versions[start:]
			}
			for _, v := range versions {
				chosen := search.Visibility.Shows(v.Deleted) && (search.RuleType == "" || slices.ContainsFunc(v.Schema.Rules.All(), hasType))
				if chosen && !yield(Found{v, aliases[v.Subject]}) {
					return
				}
			}
		}
	}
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
