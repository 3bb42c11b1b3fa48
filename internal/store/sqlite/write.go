package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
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
	if err := s.admit(); err != nil {
		return store.Head{}, err
	}
	defer s.calls.Done()
	w := &s.writer
	w.Lock()
	defer w.Unlock()
	if expected != w.head {
		return store.Head{}, store.ErrStale
	}
	if len(changes) == 0 {
		return w.head, nil
	}
	next := store.Head{Revision: w.head.Revision + int64(len(changes)), Token: rand.Int64()}
	err := w.transact(ctx, func(ctx context.Context) error {
		if err := w.append(ctx, changes); err != nil {
			return err
		}
		_, err := w.mark.ExecContext(ctx, next.Revision, next.Token)
		return err
	})
	if err != nil {
		return store.Head{}, fmt.Errorf("cannot write to store %s: %w", s.path, err)
	}
	w.head = next
	return next, nil
}

// append writes the last change to each key: nobody can see the earlier ones.
func (w *writer) append(ctx context.Context, changes []store.Change) error {
	last := make(map[string]int, len(changes))
	for i, change := range changes {
		last[change.Key] = i
	}
	for i, change := range changes {
		if last[change.Key] != i {
			continue
		}
		if _, err := w.put.ExecContext(ctx, w.head.Revision+int64(i)+1, []byte(change.Key), change.Value); err != nil {
			return err
		}
	}
	return nil
}

// Purge implements [store.Store].
func (s *Store) Purge(ctx context.Context, upTo int64) error {
	if err := s.admit(); err != nil {
		return err
	}
	defer s.calls.Done()
	w := &s.writer
	w.Lock()
	defer w.Unlock()
	err := w.transact(ctx, func(ctx context.Context) error {
		_, err := w.conn.ExecContext(ctx, `
			DELETE FROM entries WHERE revision > (SELECT revision FROM floor) AND revision <= ?1 AND value IS NULL;
			DELETE FROM commits WHERE revision < ?1;
			UPDATE floor SET revision = ?1 WHERE revision < ?1`, min(upTo, w.head.Revision))
		return err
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
