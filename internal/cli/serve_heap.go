package cli

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// The collector's work for each cycle is the live heap, and Go's default lets as
// much garbage gather between cycles. A fixed allowance suits a registry better:
// a small one collects less often, and a large one does not need twice its data.
const (
	garbageAllowance              = 192 << 20
	leastGCPercent, mostGCPercent = 50, 400
)

func gcPercent(liveBytes uint64) int {
	return int(min(max(100*garbageAllowance/max(liveBytes, 1), leastGCPercent), mostGCPercent))
}

// paceCollector follows the live heap until ctx ends.
func paceCollector(ctx context.Context) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticks := time.Tick(100 * time.Millisecond)
	for current := 0; ; {
		metrics.Read(live)
		if wanted := gcPercent(live[0].Value.Uint64()); wanted != current {
			current = wanted
			debug.SetGCPercent(wanted)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
