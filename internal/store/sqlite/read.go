package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/stempel-registry/stempel/internal/store"
)

const (
	selectHead    = `SELECT revision, token FROM commits ORDER BY revision DESC LIMIT 1`
	selectEntries = `SELECT revision, key, value FROM entries `
	noLimit       = -1
)

// reader is the pool of connections that read the file.
type reader struct {
	db *sql.DB

	head, floor, isState, from, between, below, after *sql.Stmt
}

func (r *reader) open(ctx context.Context, source string) (err error) {
	if r.db, err = sql.Open("sqlite", source); err != nil {
		return err
	}
	r.db.SetMaxOpenConns(maxReaders)
	for statement, query := range map[**sql.Stmt]string{
		&r.head:    selectHead,
		&r.floor:   `SELECT revision FROM floor`,
		&r.isState: `SELECT EXISTS (SELECT 1 FROM commits WHERE revision = ? AND token = ?)`,
		&r.from:    selectEntries + `WHERE key >= ? AND value IS NOT NULL ORDER BY key`,
		&r.between: selectEntries + `WHERE key >= ? AND key < ? AND value IS NOT NULL ORDER BY key`,
		&r.below:   selectEntries + `NOT INDEXED WHERE key < ? AND value IS NOT NULL ORDER BY revision`,
		&r.after:   selectEntries + `WHERE revision > ? ORDER BY revision LIMIT ?`,
	} {
		if *statement, err = r.db.PrepareContext(ctx, query); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) close() error {
	if r.db == nil {
		return nil
	}
	return r.db.Close()
}

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, keys store.Range, visit store.Visitor) (store.Head, error) {
	return s.view(ctx, visit, func(tx *sql.Tx, _ store.Head) (*sql.Rows, error) {
		if keys.To == "" {
			return tx.Stmt(s.reader.from).Query([]byte(keys.From))
		}
		return tx.Stmt(s.reader.between).Query([]byte(keys.From), []byte(keys.To))
	})
}

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, below string, visit store.Visitor) (store.Head, error) {
	return s.view(ctx, visit, func(tx *sql.Tx, _ store.Head) (*sql.Rows, error) {
		return tx.Stmt(s.reader.below).Query([]byte(below))
	})
}

// Changes implements [store.Store].
func (s *Store) Changes(ctx context.Context, since store.Head, visit store.Visitor) (store.Head, error) {
	return s.view(ctx, visit, func(tx *sql.Tx, _ store.Head) (*sql.Rows, error) {
		var known bool
		if err := tx.Stmt(s.reader.isState).QueryRow(since.Revision, since.Token).Scan(&known); err != nil {
			return nil, err
		}
		if !known {
			return nil, store.ErrCannotFollow
		}
		return tx.Stmt(s.reader.after).Query(since.Revision, noLimit)
	})
}

// Page implements [store.Store].
func (s *Store) Page(ctx context.Context, after int64, limit int, visit store.Visitor) (extent store.Extent, err error) {
	_, err = s.view(ctx, visit, func(tx *sql.Tx, head store.Head) (*sql.Rows, error) {
		extent.Head = head
		if err := tx.Stmt(s.reader.floor).QueryRow().Scan(&extent.Floor); err != nil {
			return nil, err
		}
		if !extent.Holds(after) {
			return nil, store.ErrCannotFollow
		}
		return tx.Stmt(s.reader.after).Query(after, max(limit, 0))
	})
	return extent, err
}

// view visits the rows of a query, and returns the head of the same moment.
//
// The transaction is not tied to ctx, which is checked between rows instead:
// database/sql would roll it back in the background, where Close cannot wait for it.
func (s *Store) view(ctx context.Context, visit store.Visitor, query func(*sql.Tx, store.Head) (*sql.Rows, error)) (store.Head, error) {
	if err := s.admit(); err != nil {
		return store.Head{}, err
	}
	defer s.calls.Done()
	conn, err := s.reader.db.Conn(ctx)
	if err != nil {
		return store.Head{}, s.readError(err)
	}
	defer conn.Close()
	tx, err := conn.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return store.Head{}, s.readError(err)
	}
	defer tx.Rollback()

	var head store.Head
	if err := tx.Stmt(s.reader.head).QueryRow().Scan(&head.Revision, &head.Token); err != nil {
		return store.Head{}, s.readError(err)
	}
	rows, err := query(tx, head)
	if err != nil {
		return store.Head{}, s.readError(err)
	}
	defer rows.Close()
	if err := s.visitRows(ctx, rows, visit); err != nil {
		return store.Head{}, err
	}
	return head, nil
}

func (s *Store) visitRows(ctx context.Context, rows *sql.Rows, visit store.Visitor) error {
	var entry store.Entry
	columns := []any{&entry.Revision, &entry.Key, (*sql.RawBytes)(&entry.Value)}
	for rows.Next() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := rows.Scan(columns...); err != nil {
			return s.readError(err)
		}
		if err := visit(entry); err != nil {
			return err
		}
	}
	return s.readError(rows.Err())
}

func (s *Store) readError(err error) error {
	if err == nil || errors.Is(err, store.ErrCannotFollow) {
		return err
	}
	return fmt.Errorf("cannot read store %s: %w", s.path, err)
}
