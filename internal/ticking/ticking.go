// Package ticking has the loop of the jobs that run in the background.
package ticking

import (
	"context"
	"time"
)

// Every calls do after each interval, and returns when ctx ends.
func Every(ctx context.Context, interval time.Duration, do func()) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ticks:
			do()
		case <-ctx.Done():
			return
		}
	}
}
