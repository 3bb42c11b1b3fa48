package schema

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// A witness can be as large as its schemas, so their number is bounded by
	// the text that they stand for: a check's time stays linear in its input.
	witnessBudgetBytes = 2 << 20
	leastWitnesses     = 3
	// One mend can bring another fault to light, as can each further version.
	mostMends = 8
	// A round mends only the errors that a checker has listed, and then parses the
	// whole text again. This bounds the text that is parsed for such rounds.
	partMendBudgetBytes = 2 << 20
)

// addWitnesses gives the errors among findings, which mirror found, their witnesses.
func addWitnesses(findings []Finding, found []located, candidate Schema) {
	spent, tried := 0, 0
	for i, d := range found {
		if findings[i].Severity != Error || d.Witness == nil {
			continue
		}
		if spent += len(candidate.Text()) + len(d.old.Schema.Text()); spent > witnessBudgetBytes && tried >= leastWitnesses {
			return
		}
		findings[i].Witness = d.Witness()
		tried++
	}
}

// suggest mends the candidate until it passes the check, or returns "".
func suggest(candidate Schema, history History, options Options, found []located) string {
	compared := map[Schema]bool{}
	spent := 0
	for round := range mostMends {
		if rounds := partRounds(found, options.Policy); rounds > 0 {
			if round+rounds >= mostMends || spent+rounds*len(candidate.Text()) > partMendBudgetBytes {
				return ""
			}
			spent += len(candidate.Text())
		}
		edits := mends(found, options.Policy)
		if len(edits) == 0 {
			return ""
		}
		for _, d := range found {
			compared[d.old.Schema] = true
		}
		var err error
		if candidate, err = candidate.Revise(applyEdits(candidate.Text(), edits)); err != nil {
			return ""
		}
		found = compare(candidate, history, options)
		if slices.ContainsFunc(found, func(d located) bool { return d.needsMend(options.Policy) }) {
			continue
		}
		for old := range compared {
			if old.Normalized() == candidate.Normalized() {
				return ""
			}
		}
		return candidate.Text()
	}
	return ""
}

// partRounds is the least number of rounds that will leave errors unlisted, and so unmended.
func partRounds(found []located, policy Policy) (rounds int) {
	for _, d := range found {
		if d.Unlisted != 0 && d.needsMend(policy) {
			rounds = max(rounds, 1, (d.Unlisted+MostListed-1)/MostListed)
		}
	}
	return rounds
}

// needsMend holds a suggestion to more than a candidate: a fresh number that it
// takes must be new to the subject's whole history.
func (d located) needsMend(policy Policy) bool {
	return d.Rule.Severity(policy) == Error || d.Rule == EarlierNumberReused && d.Fix != nil
}

// mends returns the edits of the first comparison that can mend an error.
// Those of two comparisons might clash, as by taking one fresh number.
func mends(found []located, policy Policy) []Edit {
	for len(found) > 0 {
		first := found[0]
		end := slices.IndexFunc(found, func(d located) bool { return d.comparison != first.comparison })
		if end < 0 {
			end = len(found)
		}
		var fixes [][]Edit
		mendsError := false
		for _, d := range found[:end] {
			if d.Fix == nil {
				continue
			}
			if fix := d.Fix(); len(fix) > 0 {
				fixes, mendsError = append(fixes, fix), mendsError || d.needsMend(policy)
			}
		}
		if mendsError {
			return slices.Concat(fixes...)
		}
		found = found[end:]
	}
	return nil
}

// applyEdits makes each edit once, and leaves out one that overlaps an earlier
// one: the next check shows whether it is still needed.
func applyEdits(text string, edits []Edit) string {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	var edited strings.Builder
	made, reached := make(map[Edit]bool, len(edits)), 0
	for _, edit := range edits {
		if edit.Start < reached || made[edit] {
			continue
		}
		edited.WriteString(text[reached:edit.Start])
		edited.WriteString(edit.Text)
		made[edit], reached = true, edit.End
	}
	edited.WriteString(text[reached:])
	return edited.String()
}
