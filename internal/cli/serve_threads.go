package cli

import (
	"context"
	"runtime"
	"time"

	"github.com/stempel-registry/stempel/internal/ticking"
)

// spareThread gives a server on one core a second thread while it is strained,
// until ctx ends. Go lets slow work hold its only thread for 10 ms at a time, and
// the collector as long again, where the system would put a waking read first.
// At other times the second thread only makes the slowest answers slower.
func spareThread(ctx context.Context, strained func() bool) {
	spared := false
	ticking.Every(ctx, 50*time.Millisecond, func() {
		switch wanted := strained(); {
		case wanted && !spared && runtime.GOMAXPROCS(0) == 1:
			spared = true
			runtime.GOMAXPROCS(2)
		case !wanted && spared:
			spared = false
			runtime.SetDefaultGOMAXPROCS()
		}
	})
}
