package schema

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
)

// Version is a schema that came before the candidate.
type Version struct {
	Number int
	// Label is what findings call it, such as a file's name.
	Label  string
	Schema Schema
	// Sketch and Parse, if both are set, stand in for Schema. A check calls Parse only
	// if the sketch does not settle the comparison, and may call it more than once.
	// A Parse that fails may return the candidate, provided that the result is dropped.
	Sketch *Sketch
	Parse  func() Schema
	// Peek, if set, takes the place of Parse where later checks will not need the schema.
	Peek func() Schema
	// Ceiling, if set, may return one that holds for this version and all before
	// it, so that a check can often leave them unread.
	Ceiling func() Ceiling
}

// Parsed returns the version with its Schema set.
func (v Version) Parsed() Version {
	if v.Schema == nil {
		v.Schema = v.Parse()
	}
	return v
}

func (v Version) peeked() Schema {
	if v.Peek != nil {
		v.Parse = v.Peek
	}
	return v.Parsed().Schema
}

func (v Version) format() Format {
	if v.Schema == nil {
		return v.Sketch.format
	}
	return v.Schema.Format()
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
	shown := listed(found, options.Policy)
	result := Result{Findings: findingsOf(shown, candidate.Text(), options.Policy)}
	result.Compatible = !slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Severity == Error })
	if options.Explain && !result.Compatible {
		addWitnesses(result.Findings, shown, candidate)
		result.Suggestion = suggest(candidate, history, options, found)
	}
	slices.SortStableFunc(result.Findings, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return result
}

// listed leaves out what follows the first [MostListed] of each severity in each
// comparison, and counts that on the last which stays. The rest still get their mends.
func listed(found []located, policy Policy) []located {
	if len(found) <= MostListed {
		return found
	}
	type list struct {
		comparison int
		severity   Severity
	}
	var shown []located
	counts, last := map[list]int{}, map[list]int{}
	for _, d := range found {
		in := list{d.comparison, d.Rule.Severity(policy)}
		if counts[in]++; counts[in] <= MostListed || d.Rule == Undecided {
			shown, last[in] = append(shown, d), len(shown)
		} else {
			shown[last[in]].Unlisted++
		}
	}
	return shown
}

func findingsOf(shown []located, text string, policy Policy) (findings []Finding) {
	offsets := make([]int, len(shown))
	for i, d := range shown {
		offsets[i] = d.Offset
	}
	positions := positionsOf(text, offsets)
	for _, d := range shown {
		severity := d.Rule.Severity(policy)
		if d.Unlisted == Uncounted {
			d.Message += " There may be more findings than are listed."
		} else if d.Unlisted > 0 {
			d.Message += fmt.Sprintf(" Further %ss, not listed: %d.", severity, d.Unlisted)
		}
		findings = append(findings, Finding{
			Rule: d.Rule, Severity: severity, Direction: d.direction, Version: d.old.Number,
			Path: d.Path, Position: positions[d.Offset],
			Message: d.Message, Advice: d.Advice,
		})
	}
	return findings
}
