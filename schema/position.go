package schema

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Position is a place in a text. Both numbers start at 1, and a column counts
// characters. The zero value stands for no particular place.
type Position struct {
	Line   int `json:"line,omitzero"`
	Column int `json:"column,omitzero"`
}

// NoOffset is the offset of something that has no place in the text.
const NoOffset = -1

// PositionOf turns a byte offset in text into a line and a column.
func PositionOf(text string, offset int) Position {
	if offset < 0 {
		return Position{}
	}
	return Position{Line: 1, Column: 1}.after(text[:min(offset, len(text))])
}

// positionsOf is PositionOf for many offsets, in one pass over the text.
func positionsOf(text string, offsets []int) map[int]Position {
	positions := make(map[int]Position, len(offsets))
	reached, position := 0, Position{Line: 1, Column: 1}
	for _, offset := range slices.Sorted(slices.Values(offsets)) {
		if offset >= 0 && offset <= len(text) {
			position, reached = position.after(text[reached:offset]), offset
			positions[offset] = position
		}
	}
	return positions
}

// after returns the position that is reached by reading text from p.
func (p Position) after(text string) Position {
	if lastBreak := strings.LastIndexByte(text, '\n'); lastBreak >= 0 {
		p = Position{Line: p.Line + strings.Count(text, "\n"), Column: 1}
		text = text[lastBreak+1:]
	}
	p.Column += utf8.RuneCountInString(text)
	return p
}

// ParseError says where and why a text is not a schema.
type ParseError struct {
	// Import names the import that holds the fault, if the text itself does not.
	Import string
	Position
	Cause string
}

// ErrorAt returns a ParseError for a byte offset in text.
func ErrorAt(text string, offset int, cause string) *ParseError {
	return &ParseError{Position: PositionOf(text, offset), Cause: cause}
}

func (e *ParseError) Error() string {
	message := e.Cause
	if e.Line > 0 {
		message = fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, message)
	}
	if e.Import != "" {
		message = fmt.Sprintf("in reference %q: %s", e.Import, message)
	}
	return message
}
