package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// located is a difference and the comparison that showed it.
type located struct {
	Difference
	old       Version
	direction Direction
	// comparison counts the calls of the checker.
	comparison int
}

// onceEach drops the causes that an earlier comparison showed: one change often
// breaks with several versions, or in both directions.
func onceEach(found []located) []located {
	type cause struct {
		rule       Rule
		offset     int
		path, what string
	}
	if len(found) == 0 || found[0].comparison == found[len(found)-1].comparison {
		return found
	}
	shownBy := make(map[cause]int, len(found))
	return slices.DeleteFunc(found, func(d located) bool {
		key := cause{d.Rule, d.Offset, d.Path, cmp.Or(d.Cause, strings.ReplaceAll(d.Advice, d.old.String(), ""))}
		if first, shown := shownBy[key]; shown {
			return first != d.comparison
		}
		shownBy[key] = d.comparison
		return false
	})
}

// versionsAfterAnError is how much further a check reads once its verdict is settled.
const versionsAfterAnError = 32

func compare(candidate Schema, history History, options Options) []located {
	directions := options.Level.Directions()
	if len(directions) == 0 {
		return nil
	}
	var found []located
	var compared []Version
	lineage, hasLineage := candidate.(Lineage)
	covered, comparisons, sinceError := 0, 0, 0
	for old := range history {
		covered++
		before := len(found)
		if old.Schema.Format() != candidate.Format() {
			comparisons++
			found = append(found, located{formatChanged(candidate, old), old, directions[0], comparisons})
		} else {
			if hasLineage {
				compared = append(compared, old)
			}
			for _, direction := range directions {
				comparisons++
				for _, d := range candidate.Compare(Comparison{Old: old, Direction: direction, Policy: options.Policy}) {
					found = append(found, located{d, old, direction, comparisons})
				}
			}
		}
		if sinceError > 0 || slices.ContainsFunc(found[before:], func(d located) bool { return d.Rule.Severity(options.Policy) == Error }) {
			sinceError++
		}
		if !options.Level.Transitive() || sinceError > versionsAfterAnError {
			break
		}
	}
	if len(compared) > 0 {
		if options.Level.Transitive() {
			history = Versions()
		}
		for _, d := range lineage.CompareLineage(compared, beyond(history, covered, candidate.Format())) {
			found = append(found, located{d.Difference, d.Old, NewReadsOld, comparisons + 1})
		}
	}
	return onceEach(found)
}

// beyond yields the versions of one format after the first skipped of history.
func beyond(history History, skipped int, format Format) History {
	return func(yield func(Version) bool) {
		seen := 0
		for old := range history {
			if seen++; seen > skipped && old.Schema.Format() == format && !yield(old) {
				return
			}
		}
	}
}

func formatChanged(candidate Schema, old Version) Difference {
	return Difference{
		Rule:    FormatChanged,
		Message: fmt.Sprintf("Incompatible because of different schema type: %s is %s and the new schema is %s.", old, old.Schema.Format(), candidate.Format()),
		Advice:  "Register it under a new subject.",
	}
}
