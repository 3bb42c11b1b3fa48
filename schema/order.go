package schema

import "cmp"

// CompareUTF16 orders strings by UTF-16 code unit, as Java does. Normalized
// texts and GUIDs depend on that order.
func CompareUTF16(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return cmp.Compare(utf16Rank(a[i]), utf16Rank(b[i]))
		}
	}
	return cmp.Compare(len(a), len(b))
}

// utf16Rank moves the UTF-8 lead bytes of U+E000 to U+FFFF behind those of
// the characters that UTF-16 writes as surrogates. All else sorts alike.
func utf16Rank(b byte) int {
	if b == 0xEE || b == 0xEF {
		return int(b) + 0x100
	}
	return int(b)
}
