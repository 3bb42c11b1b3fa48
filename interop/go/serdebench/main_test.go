package main

import (
	"strings"
	"testing"
	"time"
)

// The contests panic unless both clients read back each other's records.
func TestEveryContestRuns(t *testing.T) {
	var out strings.Builder
	run(timer{rounds: 1, length: time.Millisecond}, &out)
	const rows = 1 + 4*2*3 + 4
	if got := strings.Count(out.String(), "\n| "); got != rows {
		t.Errorf("got %d rows, want %d:\n%s", got, rows, &out)
	}
}
