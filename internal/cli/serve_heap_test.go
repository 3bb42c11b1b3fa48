package cli

import "testing"

func TestTheHeapGrowsLessTheLargerItIs(t *testing.T) {
	for live, want := range map[int64]int{0: 100, 3: 100, 6: 100, 20: 375, 32: 400, 96: 100, 190: 12, 360: 43, 1800: 78} {
		if got := gcPercent(live << 20); got != want {
			t.Errorf("with %d MiB live: got %d%%, want %d%%", live, got, want)
		}
	}
}
