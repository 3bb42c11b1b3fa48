package jsontree

import "bytes"

// blankComments overwrites comments with spaces, so that offsets stay true.
// A block comment that never ends is left for the JSON parser to refuse.
func blankComments(text []byte) {
	inString := false
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case text[i] == '"':
			inString = !inString
		case inString && text[i] == '\\':
			i++
		case inString || text[i] != '/':
		case bytes.HasPrefix(rest, []byte("//")):
			line, _, _ := bytes.Cut(rest, []byte("\n"))
			blank(line)
		case bytes.HasPrefix(rest, []byte("/*")):
			length := bytes.Index(rest[2:], []byte("*/"))
			if length < 0 {
				return
			}
			blank(rest[:length+len("/**/")])
		}
	}
}

func blank(text []byte) {
	for i := range text {
		text[i] = ' '
	}
}
