package registry

import (
	"context"
	"errors"
	"slices"

	"github.com/stempel-registry/stempel/internal/store"
)

// answer commits a batch before it answers any of it: a refusal, too, may rest
// on an earlier write of the same batch.
func (r *Registry) answer(batch []*pendingWrite) {
	failure := errAway
	if !r.StoreIsAway() {
		failure = r.refusalFor(r.commit(batch))
	}
	for _, pending := range batch {
		if failure != nil {
			pending.err = failure
		}
		close(pending.done)
	}
}

func (r *Registry) refusalFor(err error) error {
	if err == nil {
		return nil
	}
	r.log.Error("a write to the store failed", "error", err)
	if errors.Is(err, store.ErrUnknownOutcome) {
		return errOutcomeUnknown
	}
	return refuse(Unavailable, "The write could not be stored; the registry's log has the cause.")
}

// commit publishes nothing unless the store has confirmed it. A commit whose answer
// was lost has moved the head if it took effect, and is then read like another node's.
func (r *Registry) commit(batch []*pendingWrite) error {
	ctx, cancel := r.writing()
	defer cancel()
	err := store.ErrStale
	if !slices.ContainsFunc(batch, func(p *pendingWrite) bool { return p.needsLock }) {
		err = r.commitOnSnapshot(ctx, batch)
	}
	if errors.Is(err, store.ErrStale) {
		err = r.commitLocked(ctx, batch)
	}
	for errors.Is(err, store.ErrCannotFollow) {
		if err = r.check(ctx); err == nil {
			err = r.commitLocked(ctx, batch)
		}
	}
	return err
}

func (r *Registry) commitOnSnapshot(ctx context.Context, batch []*pendingWrite) (err error) {
	draft := r.draft()
	encoded := r.decideAll(draft, batch)
	if len(encoded) == 0 {
		if r.shared {
			// No commit shows that these outcomes are current, so their callers must check.
			for _, pending := range batch {
				pending.err = errStale
			}
		}
		return nil
	}
	if draft.head, err = r.store.Commit(ctx, draft.head, encoded); err == nil {
		r.publish(draft)
	}
	return err
}

// commitLocked catches up and decides while no other node can write.
func (r *Registry) commitLocked(ctx context.Context, batch []*pendingWrite) (err error) {
	draft := r.draft()
	draft.head, err = r.store.CommitLocked(ctx, draft.head, draft.replay, func(store.Head) ([]store.Change, error) {
		return r.decideAll(draft, batch), nil
	})
	if err == nil {
		r.publish(draft)
	}
	return err
}

// decideAll applies a batch to a draft, and returns what the store must be told.
func (r *Registry) decideAll(draft *Snapshot, batch []*pendingWrite) (encoded []store.Change) {
	stored := draft.counters
	// A store that was put back must not make any node repeat an id.
	draft.counters.lastID = max(stored.lastID, r.highestID())
	trail := auditTrail{last: stored.audited}
	for _, pending := range batch {
		var changes []change
		if changes, pending.err = pending.decideUnlessLeft(draft); pending.err != nil {
			continue
		}
		for _, c := range changes {
			if entry, told := c.audit(draft); told {
				entry.Forced = pending.forced
				trail.add(pending.origin, entry)
			}
			c.applyTo(draft)
			if _, isCounters := c.(setCounters); !isCounters {
				encoded = append(encoded, c.encode())
			}
		}
	}
	encoded, draft.counters.audited = append(encoded, trail.records...), trail.last
	if draft.counters != stored {
		// Once for the batch, since only the last value would last.
		encoded = append(encoded, setCounters(draft.counters).encode())
	}
	return encoded
}
