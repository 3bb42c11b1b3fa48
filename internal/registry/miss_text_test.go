package registry

import (
	"strings"
	"testing"
)

func TestWordDistanceCountsWholeWords(t *testing.T) {
	same := strings.Repeat("één twee, ", 9)
	for pair, want := range map[[2]string]int{
		{"a", "a"}: 0, {"a b", "b a"}: 0, {"ab", "abb"}: 2, {"xab", "yab"}: 2, {"a", "a a a"}: 2, {"", "a"}: 1, {"é", "è"}: 2, {"ab", "a b"}: 3,
	} {
		for _, around := range []string{"", same} {
			gap := wordGap{text: around + pair[0] + " " + around, surplus: map[string]int{}}
			gap.moveTo(around + "a detour " + around)
			if got := gap.moveTo(around + pair[1] + " " + around); got != want {
				t.Errorf("%q: got %d, want %d", pair, got, want)
			}
		}
	}
}
