package registry

import (
	"iter"
	"slices"
	"strings"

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
func (s *Snapshot) Search(search Search) iter.Seq[Found] {
	covered := parsePrefix(search.Prefix)
	subjects := s.subjectsUnder(covered)
	var aliases map[Name][]string
	if search.Aliases {
		aliases = s.aliasesUnder(covered)
		all := slices.Collect(subjects)
		for target := range aliases {
			if held := s.subject(target); held != nil && !covered.covers(target) {
				all = append(all, held)
			}
		}
		slices.SortFunc(all, func(a, b *subject) int { return strings.Compare(a.name.String(), b.name.String()) })
		subjects = slices.Values(all)
	}
	hasType := func(rule schema.DataRule) bool { return rule.Type == search.RuleType }
	return func(yield func(Found) bool) {
		for held := range subjects {
			versions := slices.Values(held.versions)
			if search.NewestOnly {
				versions = held.newestFirst(search.Visibility)
			}
			for v := range versions {
				chosen := search.Visibility.Shows(v.Deleted) && (search.RuleType == "" || slices.ContainsFunc(v.Schema.Rules.All(), hasType))
				if chosen && !yield(Found{v, aliases[held.name]}) {
					return
				}
				if search.NewestOnly {
					break
				}
			}
		}
	}
}

// aliasesUnder maps each target to the covered names that stand for it.
func (s *Snapshot) aliasesUnder(covered prefix) map[Name][]string {
	aliases := map[Name][]string{}
	s.configs.Scan(func(key string, record *Config) bool {
		if name := ParseName(key); record.Alias != "" && covered.covers(name) {
			target := s.resolve(name)
			aliases[target] = append(aliases[target], key)
		}
		return true
	})
	return aliases
}
