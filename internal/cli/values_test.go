package cli

import (
	"testing"
	"time"
)

func TestMonthsAreNotTakenForMinutes(t *testing.T) {
	now := time.Now()
	for text, want := range map[string]time.Duration{"6M": 0, "1d 6M": 0, "P6M": 0, "6m": 6 * time.Minute, "PT6M": 6 * time.Minute, "2D": 48 * time.Hour} {
		var retention time.Duration
		if err := spanValue(&retention).Set(text); retention != want || (err == nil) != (want > 0) {
			t.Errorf("a retention of %q is %v, %v", text, retention, err)
		}
		if end, err := parseExpiry(text, now); (err == nil) != (want > 0) || err == nil && end.Sub(now) != want {
			t.Errorf("a key for %q ends at %v, %v", text, end, err)
		}
	}
}
