package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"sync"

	"github.com/stempel-registry/stempel/internal/store"
)

// writer is the one connection that changes the file.
type writer struct {
	sync.Mutex
	db   *sql.DB
	conn *sql.Conn
	head store.Head // never stale, since nobody else writes

	begin, put, mark, commit *sql.Stmt
}

func (w *writer) open(ctx context.Context, source string) (err error) {
	if w.db, err = sql.Open("sqlite", source); err != nil {
		return err
	}
	if w.conn, err = w.db.Conn(ctx); err != nil {
		return err
	}
	if err := setUp(ctx, w.conn); err != nil {
		return err
	}
	for statement, query := range w.statements() {
		if *statement, err = w.conn.PrepareContext(ctx, query); err != nil {
			return err
		}
	}
	return w.conn.QueryRowContext(ctx, selectHead).Scan(&w.head.Revision, &w.head.Token)
}

func (w *writer) statements() map[**sql.Stmt]string {
	return map[**sql.Stmt]string{
		&w.begin:  `BEGIN IMMEDIATE`,
		&w.put:    `REPLACE INTO entries VALUES (?, ?, ?)`,
		&w.mark:   `INSERT INTO commits VALUES (?, ?)`,
		&w.commit: `COMMIT`,
	}
}

func (w *writer) close() (err error) {
	for statement := range w.statements() {
		if *statement != nil {
			err = errors.Join(err, (*statement).Close())
		}
	}
	if w.conn != nil {
		err = errors.Join(err, w.conn.Close())
	}
	if w.db != nil {
		err = errors.Join(err, w.db.Close())
	}
	return err
}

// Commit implements [store.Store]. Once begun it is not cancelled, so that the
// caller always learns the outcome.
func (s *Store) Commit(ctx context.Context, expected store.Head, changes []store.Change) (store.Head, error) {
	return s.locked(func(w *writer) (store.Head, error) {
		if expected != w.head {
			return store.Head{}, store.ErrStale
		}
		return s.commitAll(ctx, changes)
	})
}

// CommitLocked implements [store.Store].
func (s *Store) CommitLocked(ctx context.Context, since store.Head, visit store.Visitor, decide store.Decider) (store.Head, error) {
	return s.locked(func(w *writer) (store.Head, error) {
		if _, err := s.Changes(ctx, since, visit); err != nil {
			return store.Head{}, err
		}
		changes, err := decide(w.head)
		if err != nil {
			return store.Head{}, err
		}
		return s.commitAll(ctx, changes)
	})
}

// CommitStream implements [store.Store].
func (s *Store) CommitStream(ctx context.Context, expected store.Head, changes iter.Seq2[store.Change, error]) (store.Head, error) {
	return s.locked(func(w *writer) (store.Head, error) {
		if expected != w.head {
			return store.Head{}, store.ErrStale
		}
		var sourceErr error
		head, err := s.commit(ctx, func(uncancelled context.Context) (int64, error) {
			revision := w.head.Revision
			for change, err := range changes {
				if sourceErr = cmp.Or(err, ctx.Err()); sourceErr != nil {
					return 0, sourceErr
				}
				revision++
				if _, err := w.put.ExecContext(uncancelled, revision, []byte(change.Key), change.Value); err != nil {
					return 0, err
				}
			}
			return revision, nil
		})
		return head, cmp.Or(sourceErr, err)
	})
}

// locked runs write as the only writer.
func (s *Store) locked(write func(*writer) (store.Head, error)) (store.Head, error) {
	if err := s.admit(); err != nil {
		return store.Head{}, err
	}
	defer s.calls.Done()
	s.writer.Lock()
	defer s.writer.Unlock()
	return write(&s.writer)
}

func (s *Store) commitAll(ctx context.Context, changes []store.Change) (store.Head, error) {
	w := &s.writer
	if len(changes) == 0 {
		return w.head, nil
	}
	return s.commit(ctx, func(ctx context.Context) (int64, error) {
		for entry := range store.Compacted(w.head, changes) {
			if _, err := w.put.ExecContext(ctx, entry.Revision, []byte(entry.Key), entry.Value); err != nil {
				return 0, err
			}
		}
		return w.head.Revision + int64(len(changes)), nil
	})
}

// commit moves the head to the last revision that put has written.
func (s *Store) commit(ctx context.Context, put func(context.Context) (last int64, err error)) (store.Head, error) {
	w := &s.writer
	next := w.head
	err := w.transact(ctx, func(ctx context.Context) error {
		last, err := put(ctx)
		if err != nil || last == w.head.Revision {
			return err
		}
		next = store.Head{Revision: last, Token: rand.Int64()}
		_, err = w.mark.ExecContext(ctx, next.Revision, next.Token)
		return err
	})
	if err != nil {
		return store.Head{}, fmt.Errorf("cannot write to store %s: %w", s.path, err)
	}
	w.head = next
	s.publish(next)
	return next, nil
}

// Purge implements [store.Store].
func (s *Store) Purge(ctx context.Context, upTo int64) error {
	_, err := s.locked(func(w *writer) (store.Head, error) {
		return w.head, w.transact(ctx, func(ctx context.Context) error {
			_, err := w.conn.ExecContext(ctx, `
				DELETE FROM entries WHERE revision > (SELECT revision FROM floor) AND revision <= ?1 AND value IS NULL;
				DELETE FROM commits WHERE revision < ?1;
				UPDATE floor SET revision = ?1 WHERE revision < ?1`, min(upTo, w.head.Revision))
			return err
		})
	})
	if err != nil {
		return fmt.Errorf("cannot purge store %s: %w", s.path, err)
	}
	return nil
}

// transact runs write in a transaction that ctx can prevent but not interrupt.
func (w *writer) transact(ctx context.Context, write func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	_, err := w.begin.ExecContext(ctx)
	if err == nil {
		err = write(ctx)
	}
	if err == nil {
		_, err = w.commit.ExecContext(ctx)
	}
	if err != nil {
		// This fails if SQLite has already rolled back, as it may on a full disk.
		_, _ = w.conn.ExecContext(ctx, `ROLLBACK`)
	}
	return err
}
