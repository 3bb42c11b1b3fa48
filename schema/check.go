package schema

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Version is a schema that came before the candidate.
type Version struct {
	Number int
	// Label is what findings call it, such as a file's name.
	Label  string
	Schema Schema
	// Ceiling, if set, may return one that holds for this version and all before
	// it, so that a check can often leave them unread.
	Ceiling func() Ceiling
}

// String returns the label, or else "version" and the number.
func (v Version) String() string {
	if v.Label != "" {
		return v.Label
	}
	return fmt.Sprintf("version %d", v.Number)
}

// History yields the versions before a candidate, newest first. A check reads
// only as far as it needs, so a History may parse them as it goes.
type History = iter.Seq[Version]

// Versions returns the history of schemas given oldest first, numbered from 1.
func Versions(oldestFirst ...Schema) History {
	return func(yield func(Version) bool) {
		for i, old := range slices.Backward(oldestFirst) {
			if !yield(Version{Number: i + 1, Schema: old}) {
				return
			}
		}
	}
}

// Options tunes a check. The zero value is BACKWARD under STANDARD.
type Options struct {
	Level  Level
	Policy Policy
	// Explain asks for witnesses and a suggestion if the change is refused.
	Explain bool
}

// Result is the verdict on a change.
type Result struct {
	Compatible bool
	// Findings holds the errors first and then the warnings.
	Findings []Finding
	// Suggestion is the candidate's text, mended so that it passes the same
	// check, or empty.
	Suggestion string
}

// Check tells whether candidate may follow the versions in history.
func Check(candidate Schema, history History, options Options) Result {
	options.Level = cmp.Or(options.Level, Backward)
	options.Policy = cmp.Or(options.Policy, Standard)
	found := compare(candidate, history, options)
	result := Result{Compatible: true}
	offsets := make([]int, len(found))
	for i, d := range found {
		offsets[i] = d.Offset
	}
	positions := positionsOf(candidate.Text(), offsets)
	for _, d := range found {
		severity := d.Rule.Severity(options.Policy)
		result.Compatible = result.Compatible && severity != Error
		result.Findings = append(result.Findings, Finding{
			Rule: d.Rule, Severity: severity, Direction: d.direction, Version: d.old.Number,
			Path: d.Path, Position: positions[d.Offset],
			Message: d.Message, Advice: d.Advice,
		})
	}
	if options.Explain && !result.Compatible {
		addWitnesses(result.Findings, found, candidate)
		result.Suggestion = suggest(candidate, history, options, found)
	}
	slices.SortStableFunc(result.Findings, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return result
}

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
		rule         Rule
		offset       int
		path, advice string
	}
	if len(found) == 0 || found[0].comparison == found[len(found)-1].comparison {
		return found
	}
	shownBy := make(map[cause]int, len(found))
	renamed := map[cause]int{}
	return slices.DeleteFunc(found, func(d located) bool {
		if d.Rule == AvroNameMismatch {
			// The advice differs by direction, and an alias is no help if old readers fail too.
			key := cause{d.Rule, d.Offset, d.Path, d.old.String()}
			if first, shown := renamed[key]; shown && first != d.comparison {
				return true
			}
			renamed[key] = d.comparison
		}
		key := cause{d.Rule, d.Offset, d.Path, strings.ReplaceAll(d.Advice, d.old.String(), "")}
		if first, shown := shownBy[key]; shown {
			return first != d.comparison
		}
		shownBy[key] = d.comparison
		return false
	})
}

func compare(candidate Schema, history History, options Options) []located {
	directions := options.Level.Directions()
	if len(directions) == 0 {
		return nil
	}
	var found []located
	var compared []Version
	covered, comparisons := 0, 0
	for old := range history {
		covered++
		if old.Schema.Format() != candidate.Format() {
			comparisons++
			found = append(found, located{formatChanged(candidate, old), old, directions[0], comparisons})
		} else {
			compared = append(compared, old)
			for _, direction := range directions {
				comparisons++
				for _, d := range candidate.Compare(Comparison{Old: old, Direction: direction, Policy: options.Policy}) {
					found = append(found, located{d, old, direction, comparisons})
				}
			}
		}
		if !options.Level.Transitive() {
			break
		}
	}
	if lineage, ok := candidate.(Lineage); ok && len(compared) > 0 {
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
