package cli

import "testing"

func TestTheCollectorGetsAFixedAllowanceWithinBounds(t *testing.T) {
	for live, want := range map[uint64]int{0: 400, 10 << 20: 400, 96 << 20: 200, 192 << 20: 100, 4 << 30: 50} {
		if got := gcPercent(live); got != want {
			t.Errorf("with %d bytes live: got %d%%, want %d%%", live, got, want)
		}
	}
}
