package cli

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/stempel-registry/stempel/internal/ticking"
)

// Each collection costs as much as the live heap, so the garbage that may gather
// between two is what trades memory for speed. Go's default, as much again, has
// a small registry collect too often, and a large one take twice its data.
const (
	// idleHeap is about what a server holds before it has any schema.
	idleHeap = 5 << 20
	// roomyHeap is how far the heap may grow for the sake of speed alone, and
	// roomyGarbage how much of that may be garbage.
	roomyHeap    = 192 << 20
	roomyGarbage = 128 << 20
	// largeHeap is what 100,000 versions and full caches take. What is live beyond
	// it may nearly double, so that a huge registry collects seldom enough.
	largeHeap = 180 << 20
)

func gcPercent(live int64) int {
	live = max(live, idleHeap)
	forSpeed := min(max(live, 5*(live-idleHeap)), roomyGarbage, roomyHeap-live)
	return int(100 * max(forSpeed, live/8, (live-largeHeap)*7/8) / live)
}

// paceCollector follows the live heap until ctx ends.
func paceCollector(ctx context.Context) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	current := 100
	ticking.Every(ctx, 100*time.Millisecond, func() {
		metrics.Read(live)
		if wanted := gcPercent(int64(live[0].Value.Uint64())); wanted != current {
			current = wanted
			debug.SetGCPercent(wanted)
		}
	})
}
