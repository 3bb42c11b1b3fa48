package report

import (
	"fmt"
	"unicode/utf8"
)

// AppendPlainJSON appends valid JSON, with the characters that would steer a
// terminal written as escapes. JSON's own rules cover only those below a space.
func AppendPlainJSON(dst, encoded []byte) []byte {
	const del = 0x7f
	copied := 0
	for i := 0; i < len(encoded); {
		if encoded[i] < del {
			i++
			continue
		}
		r, size := utf8.DecodeRune(encoded[i:])
		if steersTerminal(r) || r == utf8.RuneError && size == 1 {
			dst = fmt.Appendf(append(dst, encoded[copied:i]...), `\u%04x`, r)
			copied = i + size
		}
		i += size
	}
	return append(dst, encoded[copied:]...)
}
