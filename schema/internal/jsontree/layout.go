package jsontree

import "strings"

// GapBefore returns the white space that ends at an offset, from its last line end if it has one.
func GapBefore(text string, offset int) string {
	gap := text[len(strings.TrimRight(text[:offset], " \t\r\n")):offset]
	if end := strings.LastIndexByte(gap, '\n'); end >= 0 {
		return gap[len(strings.TrimSuffix(gap[:end], "\r")):]
	}
	return gap
}
