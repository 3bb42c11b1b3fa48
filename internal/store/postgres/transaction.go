package postgres

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"sync"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/ticking"
)

const (
	// chunkWeight bounds one exchange, in memory and in time. A row costs the server
	// about as much as rowWeight bytes do.
	chunkWeight = 4 << 20
	rowWeight   = 1 << 10
)

func weight(changes ...store.Change) (sum int) {
	for _, change := range changes {
		sum += rowWeight + len(change.Key) + len(change.Value)
	}
	return sum
}

func stream(changes []store.Change) iter.Seq2[store.Change, error] {
	return func(yield func(store.Change, error) bool) {
		for _, change := range changes {
			if !yield(change, nil) {
				return
			}
		}
	}
}

// CommitStream implements [store.Store].
func (s *Store) CommitStream(ctx context.Context, expected store.Head, changes iter.Seq2[store.Change, error]) (store.Head, error) {
	var now state
	l, err := s.lock(ctx, s.readState(&now))
	if err != nil {
		return store.Head{}, s.failed("write to", err)
	}
	tx := &transaction{store: s, link: l, head: expected}
	defer tx.release()
	if now.Head != expected || !now.found {
		return store.Head{}, s.failed("write to", cmp.Or(now.check(nil), store.ErrStale))
	}
	defer tx.keepAlive()()
	head, err := tx.commit(ctx, changes)
	return head, s.failed("write to", err)
}

// CommitLocked implements [store.Store], in two round trips.
func (s *Store) CommitLocked(ctx context.Context, since store.Head, visit store.Visitor, decide store.Decider) (store.Head, error) {
	var sc scan
	l, err := s.lock(ctx, s.follow(ctx, &sc, since, visit)...)
	if err != nil {
		return store.Head{}, s.failed("write to", err)
	}
	tx := &transaction{store: s, link: l, head: sc.Head}
	defer tx.release()
	if err := sc.check(nil); err != nil {
		return store.Head{}, s.failed("write to", err)
	}
	changes, err := decide(sc.Head)
	if err != nil {
		return store.Head{}, err
	}
	head, err := tx.commit(ctx, stream(changes))
	return head, s.failed("write to", err)
}

// transaction holds the writers' lock over several exchanges.
type transaction struct {
	store *Store
	head  store.Head

	turn sync.Mutex // between the writer and keepAlive
	link *link      // nil once it is released
	err  error      // of the first exchange that failed
}

func (tx *transaction) exchange(ctx context.Context, statements ...statement) error {
	tx.turn.Lock()
	defer tx.turn.Unlock()
	if tx.err == nil && tx.link != nil {
		tx.err = tx.link.exchange(ctx, statements...)
	}
	return tx.err
}

func (tx *transaction) release() {
	tx.turn.Lock()
	defer tx.turn.Unlock()
	if tx.link != nil {
		tx.link.release()
		tx.link = nil
	}
}

// keepAlive shows the server that it is the stream that is slow, not this process.
func (tx *transaction) keepAlive() (stop func()) {
	alive, stop := context.WithCancel(context.Background())
	go ticking.Every(alive, stallLimit/4, func() {
		_ = tx.exchange(context.Background(), statement{sql: "SELECT"}) // the writer gets tx.err
	})
	return stop
}

// commit writes changes in chunks, the last of them together with the new head.
func (tx *transaction) commit(ctx context.Context, changes iter.Seq2[store.Change, error]) (store.Head, error) {
	var chunk []store.Change
	written, held := tx.head, 0
	for change, err := range changes {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return store.Head{}, callerError{err}
		}
		if held += weight(change); held > chunkWeight && len(chunk) > 0 {
			if err := tx.exchange(ctx, statement{sql: tx.store.sql.put, arguments: columns(written, chunk)}); err != nil {
				return store.Head{}, err
			}
			written.Revision += int64(len(chunk))
			chunk, held = chunk[:0], weight(change)
		}
		chunk = append(chunk, store.Change{Key: change.Key, Value: bytes.Clone(change.Value)})
	}
	if len(chunk) == 0 {
		return tx.head, nil
	}
	return tx.finish(context.WithoutCancel(ctx), tx.store.newCommit(tx.head, written, chunk))
}

func (tx *transaction) finish(ctx context.Context, c *commit) (store.Head, error) {
	err := tx.exchange(ctx, c.write, statement{sql: "COMMIT"})
	tx.release()
	if isBroken(err) {
		if unknown := tx.store.settle(ctx, c, err); unknown != nil || c.stored {
			err = unknown
		}
	}
	if err == nil && !c.stored {
		err = fmt.Errorf("%w: its head was moved without the writers' lock", store.ErrNotAStore)
	}
	if err != nil {
		return store.Head{}, err
	}
	return c.next, nil
}
