package report

import (
	"fmt"
	"unicode/utf8"
)

// AppendPlainJSON appends compact JSON, with the characters that would steer a
// terminal written as escapes. JSON's own rules cover only those below a space.
func AppendPlainJSON(dst, compact []byte) []byte {
	const del = 0x7f
	copied := 0
	for i := 0; i < len(compact); {
		if compact[i] < del {
			i++
			continue
		}
		r, size := utf8.DecodeRune(compact[i:])
		if steersTerminal(r) || r == utf8.RuneError && size == 1 {
			dst = fmt.Appendf(append(dst, compact[copied:i]...), `\u%04x`, r)
			copied = i + size
		}
		i += size
	}
	return append(dst, compact[copied:]...)
}
