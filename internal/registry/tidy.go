package registry

import (
	"context"
	"time"

	"github.com/stempel-registry/stempel/internal/ticking"
)

const (
	// tidyInterval is short so that each turn is little work, and the store keeps one size.
	tidyInterval = time.Minute
	// tombstoneAge is how long a reader may lag and still follow the log.
	tombstoneAge = 10 * time.Minute
)

// tidy removes from the store what has outlived its time, and packs the history
// that stays, until ctx ends.
func (r *Registry) tidy(ctx context.Context) {
	// revisions has one for each past turn within tombstoneAge, oldest first.
	revisions, epoch, purged := []int64{r.snapshot().head.Revision}, r.snapshot().epoch, int64(0)
	ticking.Every(ctx, tidyInterval, func() {
		if now := r.snapshot().epoch; now != epoch {
			revisions, epoch = nil, now // they may be those of a store that was put back
		}
		if len(revisions) == int(tombstoneAge/tidyInterval) {
			if aged := revisions[0]; aged != purged && r.purgeTombstones(ctx, aged) {
				purged = aged
			}
			revisions = revisions[1:]
		}
		revisions = append(revisions, r.snapshot().head.Revision)
		if r.StoreIsAway() {
			return
		}
		if retention := r.settings.AuditRetention; retention > 0 {
			r.logTidying(ctx, "removing old audit entries failed", r.pruneAudit(ctx, time.Now().Add(-retention)))
		}
		r.logTidying(ctx, "folding audit entries failed", r.foldAudit(ctx))
	})
}

func (r *Registry) logTidying(ctx context.Context, message string, err error) {
	if err != nil && ctx.Err() == nil {
		r.log.Error(message, "error", err)
	}
}

func (r *Registry) purgeTombstones(ctx context.Context, upTo int64) bool {
	if r.StoreIsAway() {
		return false
	}
	limited, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	err := r.store.Purge(limited, upTo)
	r.logTidying(ctx, "purging tombstones failed", err)
	return err == nil
}
