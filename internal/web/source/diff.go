package source

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	contextLines = 3
	// mostDiffLines bounds a page; the rest are counted.
	mostDiffLines = 10_000
	// mostComparedLines bounds all rounds of one comparison together.
	mostComparedLines = 5_000_000
)

// diffLine has the number 0 on the side that lacks it.
type diffLine struct {
	before, after int
	text          string
}

type lineDiff struct {
	hunks          [][]diffLine
	added, removed int
	leftOut        int
}

// changesOf compares each replaced block again, since the library stops after
// some hundred edits and calls all that lies between them replaced.
func changesOf(old, now []string) (changes []lcs.Diff) {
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

func diffOf(before, after string) lineDiff {
	old, now := slices.Collect(strings.Lines(tidy(before))), slices.Collect(strings.Lines(tidy(after)))
	var diff lineDiff
	var hunk []diffLine
	shown := 0
	add := func(before, after int, text string) {
		if shown++; shown > mostDiffLines {
			diff.leftOut++
			return
		}
		hunk = append(hunk, diffLine{before, after, strings.TrimSuffix(text, "\n")})
	}
	keep := func(from, to int) {
		for i := from; i < to; i++ {
			add(i+1, i+1+diff.added-diff.removed, old[i])
		}
	}
	changes := changesOf(old, now)
	done := 0
	for n, change := range changes {
		keep(max(done, change.Start-contextLines), change.Start)
		for i := change.Start; i < change.End; i++ {
			add(i+1, 0, old[i])
		}
		for i := change.ReplStart; i < change.ReplEnd; i++ {
			add(0, i+1, now[i])
		}
		diff.removed, diff.added = diff.removed+change.End-change.Start, diff.added+change.ReplEnd-change.ReplStart
		done = change.End
		if n+1 < len(changes) && changes[n+1].Start-done <= 2*contextLines {
			keep(done, changes[n+1].Start)
			done = changes[n+1].Start
			continue
		}
		keep(done, min(done+contextLines, len(old)))
		if hunk != nil {
			diff.hunks, hunk = append(diff.hunks, hunk), nil
		}
	}
	return diff
}
