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

// reading is one pass of a candidate over a history. It holds no version that shows no
// new difference, so its memory does not grow with the history.
type reading struct {
	candidate Schema
	history   History
	options   Options

	found                []located
	covered, comparisons int
}

func compare(candidate Schema, history History, options Options) []located {
	if len(options.Level.Directions()) == 0 {
		return nil
	}
	r := reading{candidate: candidate, history: history, options: options}
	if lineage, ok := candidate.(Lineage); ok {
		var earlier History
		if !options.Level.Transitive() {
			earlier = r.beyond
		}
		for _, d := range lineage.CompareLineage(r.compareCovered, earlier) {
			r.found = append(r.found, located{d.Difference, d.Old, NewReadsOld, r.comparisons + 1})
		}
	} else {
		r.compareCovered(func(Version) bool { return true })
	}
	return onceEach(r.found)
}

// compareCovered compares the versions that the level covers, and yields those of
// the candidate's format.
func (r *reading) compareCovered(yield func(Version) bool) {
	short := shortcut{candidate: r.candidate, directions: r.options.Level.Directions()}
	isError := func(d located) bool { return d.Rule.Severity(r.options.Policy) == Error }
	sinceError, kept := 0, 0
	for old := range r.history {
		if sinceError > versionsAfterAnError {
			r.found[slices.IndexFunc(r.found, isError)].Message += fmt.Sprintf(" The check stopped before %s: that and older versions were not compared.", old)
			return
		}
		r.covered++
		before := len(r.found)
		if !short.clears(old) {
			old = old.Parsed()
			r.compareWith(old, short.directions)
		}
		if sinceError > 0 || slices.ContainsFunc(r.found[before:], isError) {
			sinceError++
		}
		// A warning that recurs would hold on to every version that shows it.
		if len(r.found) > 2*kept {
			r.found = onceEach(r.found)
			kept = len(r.found)
		}
		if old.format() == r.candidate.Format() && !yield(old) || !r.options.Level.Transitive() {
			return
		}
	}
}

func (r *reading) compareWith(old Version, directions []Direction) {
	if old.format() != r.candidate.Format() {
		r.comparisons++
		r.found = append(r.found, located{formatChanged(r.candidate, old), old, directions[0], r.comparisons})
		return
	}
	for _, direction := range directions {
		r.comparisons++
		for _, d := range r.candidate.Compare(Comparison{Old: old, Direction: direction, Policy: r.options.Policy}) {
			r.found = append(r.found, located{d, old, direction, r.comparisons})
		}
	}
}

// beyond yields the versions of the candidate's format that the level does not cover.
func (r *reading) beyond(yield func(Version) bool) {
	seen := 0
	for old := range r.history {
		if seen++; seen > r.covered && old.format() == r.candidate.Format() && !yield(old) {
			return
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
