package report

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func steersTerminal(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Plain spells out the characters that would steer a terminal, but for those in kept.
func Plain(text, kept string) string {
	var plain strings.Builder
	for _, r := range text {
		if steersTerminal(r) && !strings.ContainsRune(kept, r) {
			plain.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

// clipped returns a text as one plain line of bounded length.
func clipped(text string) string {
	const mostBytes = 2000
	if len(text) > mostBytes {
		text = strings.ToValidUTF8(text[:mostBytes], "") + "... (--format json has it all)"
	}
	return Plain(text, "")
}
