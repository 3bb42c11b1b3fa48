package cli

import "testing"

func TestTheHeapGrowsLessTheLargerItIs(t *testing.T) {
	for live, want := range map[int64]int{0: 100, 3: 100, 6: 250, 30: 450, 75: 200, 150: 50, 200: 17, 260: 25, 1300: 45} {
		if got := gcPercent(live << 20); got != want {
			t.Errorf("with %d MiB live: got %d%%, want %d%%", live, got, want)
		}
	}
}
