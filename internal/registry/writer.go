package registry

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
)

const (
	largestBatch = 256
	// tombstoneAge is how long a reader may lag and still follow the log.
	tombstoneAge = 10 * time.Minute
)

// decision is a write as a pure function. It gets all slow work from the
// workbench, which does it in the caller's goroutine and only recalls it in
// the writer's.
type decision[Answer any] func(s *Snapshot, work *workbench) (Answer, []change, error)

type pendingWrite struct {
	decide func(draft *Snapshot) ([]change, error)
	err    error
	done   chan struct{}
}

// write decides a request against the published snapshot and, if it changes
// anything, has the writer decide it again and commit it.
func write[Answer any](ctx context.Context, r *Registry, subject Name, decide decision[Answer]) (Answer, error) {
	work := r.newWorkbench(ctx)
	var answer Answer
	for hasTurn := false; ; {
		work.recallOnly = false
		var changes []change
		var err error
		if answer, changes, err = decide(r.Snapshot(), work); err != nil || len(changes) == 0 {
			return answer, err
		}
		if hasTurn || !r.turns.contended(subject) {
			work.recallOnly = true
			err = r.submit(func(draft *Snapshot) (changes []change, err error) {
				answer, changes, err = decide(draft, work)
				return changes, err
			})
			if !errors.Is(err, errStale) {
				return answer, err
			}
		}
		if err := ctx.Err(); err != nil {
			return answer, err
		}
		if !hasTurn {
			hasTurn = true
			defer r.turns.take(subject)()
		}
	}
}

// submit waits for the outcome even if the client has left, since a write
// cannot be called back.
func (r *Registry) submit(decide func(*Snapshot) ([]change, error)) error {
	pending := &pendingWrite{decide: decide, done: make(chan struct{})}
	select {
	case r.queue <- pending:
		<-pending.done
		return pending.err
	case <-r.closing:
		return refuse(Unavailable, "The registry is shutting down.")
	}
}

func (r *Registry) runWriter() {
	defer close(r.closed)
	ctx := context.Background()
	purges := time.NewTicker(tombstoneAge)
	defer purges.Stop()
	agedRevision := r.Snapshot().head.Revision
	for {
		select {
		case first := <-r.queue:
			r.answer(ctx, r.batchFrom(first))
		case <-purges.C:
			if err := r.store.Purge(ctx, agedRevision); err != nil {
				r.log.Error("purging tombstones failed", "error", err)
			}
			agedRevision = r.Snapshot().head.Revision
		case <-r.closing:
			return
		}
	}
}

func (r *Registry) batchFrom(first *pendingWrite) []*pendingWrite {
	// On one core, callers that are ready only get to queue if the writer yields.
	runtime.Gosched()
	batch := []*pendingWrite{first}
	for len(batch) < largestBatch {
		select {
		case next := <-r.queue:
			batch = append(batch, next)
		default:
			return batch
		}
	}
	return batch
}

// answer commits a batch before it answers any of it: a refusal, too, may rest
// on an earlier write of the same batch.
func (r *Registry) answer(ctx context.Context, batch []*pendingWrite) {
	err := r.commit(ctx, batch)
	for errors.Is(err, store.ErrStale) {
		if err = r.catchUp(ctx); err == nil {
			err = r.commit(ctx, batch)
		}
	}
	if err != nil {
		r.log.Error("a write to the store failed", "error", err)
	}
	for _, pending := range batch {
		if err != nil {
			pending.err = refuse(Unavailable, "The write could not be stored; the registry's log has the cause.")
		}
		close(pending.done)
	}
}

func (r *Registry) commit(ctx context.Context, batch []*pendingWrite) (err error) {
	draft := r.Snapshot().fork()
	counted := draft.counters
	var encoded []store.Change
	for _, pending := range batch {
		var changes []change
		if changes, pending.err = pending.decide(draft); pending.err != nil {
			continue
		}
		for _, c := range changes {
			c.applyTo(draft)
			if _, isCounters := c.(setCounters); !isCounters {
				encoded = append(encoded, c.encode())
			}
		}
	}
	if draft.counters != counted {
		// Once for the batch, since only the last value would last.
		encoded = append(encoded, setCounters(draft.counters).encode())
	}
	if len(encoded) == 0 {
		return nil
	}
	if draft.head, err = r.store.Commit(ctx, draft.head, encoded); err != nil {
		return err
	}
	r.publish(draft)
	return nil
}
