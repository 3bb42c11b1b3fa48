package registry

import (
	"context"
	"errors"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
)

const (
	// tidyInterval is short so that each turn is little work, and the store keeps one size.
	tidyInterval = time.Minute
	// tombstoneAge is how long a reader may lag and still follow the log.
	tombstoneAge = 10 * time.Minute
	// prunedAtOnce bounds the audit records that one commit removes.
	prunedAtOnce = 2000
)

// tidy removes from the store what has outlived its time, until ctx ends.
func (r *Registry) tidy(ctx context.Context) {
	// revisions has one for each past turn within tombstoneAge, oldest first.
	revisions, epoch, purged := []int64{r.snapshot().head.Revision}, r.snapshot().epoch, int64(0)
	for {
		select {
		case <-time.After(tidyInterval):
		case <-ctx.Done():
			return
		}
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
		if retention := r.settings.AuditRetention; retention > 0 && !r.StoreIsAway() {
			if err := r.pruneAudit(ctx, time.Now().Add(-retention)); err != nil && ctx.Err() == nil {
				r.log.Error("removing old audit entries failed", "error", err)
			}
		}
	}
}

func (r *Registry) purgeTombstones(ctx context.Context, upTo int64) bool {
	if r.StoreIsAway() {
		return false
	}
	limited, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	err := r.store.Purge(limited, upTo)
	if err != nil && ctx.Err() == nil {
		r.log.Error("purging tombstones failed", "error", err)
	}
	return err == nil
}

// pruneAudit removes the oldest entries, up to the first that is not before a time.
func (r *Registry) pruneAudit(ctx context.Context, before time.Time) error {
	for {
		s := r.snapshot()
		removals, last, err := r.auditBefore(ctx, s.counters, before)
		if err != nil || len(removals) == 0 {
			return err
		}
		err = r.enqueue(&pendingWrite{decide: func(draft *Snapshot) ([]change, error) {
			if draft.epoch != s.epoch || draft.counters.pruned != s.counters.pruned {
				return nil, errStale
			}
			counted := draft.counters
			counted.pruned = last
			return append(removals, setCounters(counted)), nil
		}})
		if errors.Is(err, errStale) {
			return nil // another node is at it, or the store was put back
		} else if err != nil {
			return err
		}
	}
}

// auditBefore returns the removal of some of the oldest records, and the last number in them.
func (r *Registry) auditBefore(ctx context.Context, counted counters, before time.Time) (removals []change, last int64, err error) {
	enough := errors.New("enough")
	last = counted.pruned
	_, err = r.store.Read(ctx, store.Range{From: auditKey(last + 1), To: auditKey(counted.audited + 1)}, func(record store.Entry) error {
		var newest AuditEntry
		if err := decodeAudit(record.Change, func(entry AuditEntry) { newest = entry }); err != nil {
			return err
		}
		if newest.Time >= before.UnixMilli() || len(removals) == prunedAtOnce {
			return enough
		}
		removals, last = append(removals, removeAudit(record.Key)), newest.Number
		return nil
	})
	if errors.Is(err, enough) {
		err = nil
	}
	return removals, last, err
}

// removeAudit is the key of an audit record.
type removeAudit string

func (removeAudit) applyTo(*Snapshot) {}

func (removeAudit) audit(*Snapshot) (AuditEntry, bool) { return AuditEntry{}, false }

func (c removeAudit) encode() store.Change { return store.Change{Key: string(c)} }
