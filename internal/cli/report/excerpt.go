package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/stempel-registry/stempel/schema"
)

// source quotes places in a text.
type source struct {
	lines []string
	// characters holds the lines quoted so far: one long line can have many findings.
	characters map[int][]rune
}

func newSource(text string) *source {
	return &source{lines: strings.Split(text, "\n"), characters: map[int][]rune{}}
}

// gutter is the blank margin that is as wide as a line's number.
func gutter(at schema.Position) string {
	return strings.Repeat(" ", 1+len(strconv.Itoa(at.Line)))
}

// excerpt returns a line, or the part of it around a position, with a caret under it.
func (s *source) excerpt(at schema.Position) string {
	const mostCharacters, leadIn = 120, 40
	if at.Line < 1 || at.Line > len(s.lines) {
		return ""
	}
	if s.characters[at.Line] == nil {
		s.characters[at.Line] = []rune(s.lines[at.Line-1])
	}
	line := s.characters[at.Line]
	caret := min(max(at.Column-1, 0), len(line))
	start := max(0, min(caret-leadIn, len(line)-mostCharacters))
	end := min(len(line), start+mostCharacters)
	before, after := shown(line[start:caret]), shown(line[caret:end])
	if start > 0 {
		before = "..." + before
	}
	if end < len(line) {
		after += "..."
	}
	return fmt.Sprintf(" %d | %s%s\n%s | %s^\n", at.Line, before, after, gutter(at), strings.Repeat(" ", uniseg.StringWidth(before)))
}

func shown(characters []rune) string {
	return Plain(strings.ReplaceAll(string(characters), "\t", "    "), "")
}

// Excerpt returns the line of a text at a position, with a caret under it.
func Excerpt(text string, at schema.Position) string { return newSource(text).excerpt(at) }
