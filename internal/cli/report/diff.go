package report

import (
	"strings"

	"github.com/stempel-registry/stempel/internal/linediff"
)

const longestDiffLine = 500

var lineBreaker = strings.NewReplacer(",", ",\n", ";", ";\n")

// diff shows the suggestion as a unified diff. Where that would bury the change
// in a long line, it compares the texts in shorter pieces.
func diff(path, before, after string) string {
	path = Plain(path, "")
	unified := linediff.Unified(path, path, before, after)
	if !hasLongLine(unified) {
		return Plain(unified, "\n\t")
	}
	var pieces strings.Builder
	pieces.WriteString("(lines are broken after commas and semicolons)\n")
	for line := range strings.Lines(linediff.Unified(path, path, lineBreaker.Replace(before+"\n"), lineBreaker.Replace(after+"\n"))) {
		pieces.WriteString(clipped(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")) + "\n")
	}
	return pieces.String()
}

func hasLongLine(text string) bool {
	for line := range strings.Lines(text) {
		if len(line) > longestDiffLine {
			return true
		}
	}
	return false
}
