// Package linediff compares texts by line, for the command line and the web pages.
package linediff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
)

// mostComparedLines bounds all rounds of one comparison together.
const mostComparedLines = 5_000_000

// Changes compares each replaced block again, since the library stops after
// some hundred edits and calls all that lies between them replaced.
func Changes(old, now []string) (changes []lcs.Diff) {
	budget := mostComparedLines
	var refine func(block lcs.Diff)
	refine = func(block lcs.Diff) {
		budget -= block.End - block.Start + block.ReplEnd - block.ReplStart
		for _, d := range lcs.DiffLines(old[block.Start:block.End], now[block.ReplStart:block.ReplEnd]) {
			d = lcs.Diff{Start: block.Start + d.Start, End: block.Start + d.End, ReplStart: block.ReplStart + d.ReplStart, ReplEnd: block.ReplStart + d.ReplEnd}
			if d != block && d.Start < d.End && d.ReplStart < d.ReplEnd && budget > 0 {
				refine(d)
			} else {
				changes = append(changes, d)
			}
		}
	}
	refine(lcs.Diff{End: len(old), ReplEnd: len(now)})
	return changes
}

// Edits are in order, and turn before into after.
func Edits(before, after string) (edits []udiff.Edit) {
	old, now := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	offsets := make([]int, len(old)+1)
	for i, line := range old {
		offsets[i+1] = offsets[i] + len(line)
	}
	for _, d := range Changes(old, now) {
		edits = append(edits, udiff.Edit{Start: offsets[d.Start], End: offsets[d.End], New: strings.Join(now[d.ReplStart:d.ReplEnd], "")})
	}
	return edits
}

// Unified is empty for equal texts.
func Unified(beforeLabel, afterLabel, before, after string) string {
	// It fails only on edits that overlap or lie outside the text.
	unified, _ := udiff.ToUnified(beforeLabel, afterLabel, before, Edits(before, after), udiff.DefaultContextLines)
	return unified
}
