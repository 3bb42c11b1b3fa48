package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/stempel-registry/stempel/internal/store"
)

// Commit implements [store.Store], in one round trip unless it is very large.
// Once begun it is not cancelled, so that the caller learns the outcome.
func (s *Store) Commit(ctx context.Context, expected store.Head, changes []store.Change) (store.Head, error) {
	if len(changes) == 0 {
		head, err := s.Head(ctx)
		if err == nil && head != expected {
			return store.Head{}, store.ErrStale
		}
		return head, err
	}
	if weight(changes...) > chunkWeight {
		return s.CommitStream(ctx, expected, stream(changes))
	}
	if err := ctx.Err(); err != nil {
		return store.Head{}, err
	}
	ctx = context.WithoutCancel(ctx)
	c := s.newCommit(expected, expected, changes)
	err := s.send(ctx, c, c.write)
	if isBroken(err) {
		// The first try may still be on its way, so only a second one settles it. They
		// share a token, and at most one of them finds the expected head.
		err = s.settle(ctx, c, err, c.write)
	}
	if err == nil && !c.stored {
		err = store.ErrStale
	}
	if err != nil {
		return store.Head{}, s.failed("write to", err)
	}
	return c.next, nil
}

// commit is the last step of a transaction, which moves the head.
type commit struct {
	next   store.Head
	write  statement
	before state
	stored bool
}

// newCommit numbers changes on from written, which is past the expected head by
// what the transaction has put already.
func (s *Store) newCommit(expected, written store.Head, changes []store.Change) *commit {
	c := &commit{next: store.Head{Revision: written.Revision + int64(len(changes)), Token: rand.Int64()}}
	c.write = statement{s.sql.commit, slices.Concat(columns(written, changes), headArguments(expected), headArguments(c.next)), c.markStored}
	return c
}

func (c *commit) markStored(row) error {
	c.stored = true
	return nil
}

func columns(onto store.Head, changes []store.Change) []argument {
	revisions := make([]int64, 0, len(changes))
	keys, values := make([][]byte, 0, len(changes)), make([][]byte, 0, len(changes))
	for entry := range store.Compacted(onto, changes) {
		revisions, keys, values = append(revisions, entry.Revision), append(keys, []byte(entry.Key)), append(values, entry.Value)
	}
	return []argument{{pgtype.Int8ArrayOID, revisions}, {pgtype.ByteaArrayOID, keys}, {pgtype.ByteaArrayOID, values}}
}

// send runs statements as a whole transaction under the lock.
func (s *Store) send(ctx context.Context, c *commit, statements ...statement) error {
	c.stored = false
	l, err := s.awaitLock(ctx, slices.Concat([]statement{s.readState(&c.before)}, statements, []statement{{sql: "COMMIT"}}))
	if err != nil {
		return err
	}
	l.release()
	return c.before.check(nil)
}

// settle finds out what became of a commit whose connection was lost, and sets
// c.stored. Getting the lock proves that the commit is no longer running.
func (s *Store) settle(ctx context.Context, c *commit, lost error, again ...statement) error {
	err := s.send(ctx, c, append([]statement{{s.sql.claim, headArguments(c.next), c.markStored}}, again...)...)
	if err == nil && !c.stored && c.before.Floor > c.next.Revision {
		err = errors.New("its trace would have been purged")
	}
	if err != nil {
		return fmt.Errorf("%w: %w, and then: %w", store.ErrUnknownOutcome, lost, err)
	}
	return nil
}
