package cli

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Each collection costs as much as the live heap, so the garbage that may gather
// between two is what trades memory for speed. Go's default, as much again, has
// a small registry collect too often, and a large one take twice its data.
const (
	// idleHeap is about what a server holds before it has any schema.
	idleHeap = 3 << 20
	// roomyHeap is how far the heap may grow for the sake of speed alone.
	roomyHeap = 192 << 20
	// largeHeap is what 100,000 versions and full caches take. What is live beyond
	// it may nearly double, so that a huge registry collects seldom enough.
	largeHeap = 180 << 20
)

func gcPercent(live int64) int {
	live = max(live, idleHeap)
	forSpeed := min(max(live, 5*(live-idleHeap)), roomyHeap-live)
	return int(100 * max(forSpeed, live/8, (live-largeHeap)*7/8) / live)
}

// paceCollector follows the live heap until ctx ends.
func paceCollector(ctx context.Context) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticks := time.Tick(100 * time.Millisecond)
	for current := 100; ; {
		metrics.Read(live)
		if wanted := gcPercent(int64(live[0].Value.Uint64())); wanted != current {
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
