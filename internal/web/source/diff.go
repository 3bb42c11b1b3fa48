package source

import (
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/internal/linediff"
)

const (
	contextLines = 3
	// mostDiffLines bounds a page; the rest are counted.
	mostDiffLines = 10_000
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
	changes := linediff.Changes(old, now)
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
