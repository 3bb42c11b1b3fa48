package postgres

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// connectLimit is for each host of a URL, and leaves time to try a second.
	connectLimit = 2 * time.Second
	// readSilence and writeSilence are how long the server may say nothing.
	readSilence  = 3 * time.Second
	writeSilence = 5 * time.Second
	// drainLimit is how long unwanted rows are skipped to save their connection.
	drainLimit = 50 * time.Millisecond
)

var errSilent = errors.New("the database does not answer")

// brokenError means that the connection was lost, so that it is not known how
// much of an exchange the server has done.
type brokenError struct{ error }

func (e brokenError) Unwrap() error { return e.error }

func isBroken(err error) bool {
	_, broken := errors.AsType[brokenError](err)
	return broken
}

func hasCode(err error, code string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == code
}

// statement is SQL with its arguments, and what to do with each row.
type statement struct {
	sql       string
	arguments []argument
	each      func(row) error
}

// argument carries its type, which saves the round trip that would ask for it.
type argument struct {
	oid   uint32
	value any
}

func bigint(n int64) argument { return argument{pgtype.Int8OID, n} }
func bytea(s string) argument { return argument{pgtype.ByteaOID, []byte(s)} }
func text(s string) argument  { return argument{pgtype.TextOID, s} }

// row holds columns in binary format, until the next row is read. NULL is nil.
type row [][]byte

func (r row) bigint(column int) int64 { return int64(binary.BigEndian.Uint64(r[column])) }
func (r row) boolean(column int) bool { return r[column][0] != 0 }

var allBinary = []int16{pgtype.BinaryFormatCode}

// link is a connection on loan from a pool.
type link struct {
	pool    *pgxpool.Pool
	conn    *pgxpool.Conn
	silence time.Duration
}

func acquire(ctx context.Context, pool *pgxpool.Pool, silence time.Duration) (*link, error) {
	limited, cancel := context.WithTimeout(ctx, readSilence)
	defer cancel()
	conn, err := pool.Acquire(limited)
	if err != nil {
		if pgconn.Timeout(err) || limited.Err() != nil {
			err = errSilent
		}
		return nil, cmp.Or(ctx.Err(), err)
	}
	return &link{pool, conn, silence}, nil
}

// release rolls back what is unfinished, and gives the connection back.
func (l *link) release() {
	conn := l.conn.Conn().PgConn()
	if !conn.IsClosed() && !conn.IsBusy() && conn.TxStatus() != 'I' {
		_ = l.exchange(context.Background(), statement{sql: "ROLLBACK"}) // or else the connection is closed
	}
	if conn.IsClosed() {
		// The pool would keep its place taken while it waits for a polite goodbye.
		l.conn.Hijack()
		go conn.Conn().Close()
		return
	}
	l.conn.Release()
}

// exchange runs statements in one round trip, and streams their rows.
func (l *link) exchange(ctx context.Context, statements ...statement) error {
	batch, err := l.encode(statements)
	if err != nil {
		return err
	}
	watched, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(l.silence, cancel)
	defer watchdog.Stop()

	conn := l.conn.Conn().PgConn()
	results := conn.ExecBatch(watched, batch)
	refusal := l.deliver(results, statements, watchdog)
	if refusal != nil {
		watchdog.Reset(drainLimit)
	}
	err = results.Close()
	switch {
	case refusal != nil:
		if errors.Is(refusal, ErrStandby) {
			l.pool.Reset() // new connections may lead to the primary
		}
		return refusal
	case err == nil || !conn.IsClosed():
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case watched.Err() != nil:
		err = errSilent
	}
	l.pool.Reset() // its other connections have most likely gone the same way
	return brokenError{err}
}

func (l *link) encode(statements []statement) (*pgconn.Batch, error) {
	batch, types := &pgconn.Batch{}, l.conn.Conn().TypeMap()
	for _, s := range statements {
		values, oids := make([][]byte, len(s.arguments)), make([]uint32, len(s.arguments))
		for i, a := range s.arguments {
			value, err := types.Encode(a.oid, pgtype.BinaryFormatCode, a.value, []byte{})
			if err != nil {
				return nil, err
			}
			values[i], oids[i] = value, a.oid
		}
		batch.ExecParams(s.sql, values, oids, allBinary, allBinary)
	}
	return batch, nil
}

// deliver hands rows to their statements until one refuses. The time that takes
// does not count as the server's silence.
func (l *link) deliver(results *pgconn.MultiResultReader, statements []statement, watchdog *time.Timer) error {
	for i := 0; results.NextResult(); i++ {
		rows := results.ResultReader()
		for rows.NextRow() {
			if each := statements[i].each; each != nil {
				watchdog.Stop()
				if err := each(rows.Values()); err != nil {
					return err
				}
				watchdog.Reset(l.silence)
			}
		}
		if _, err := rows.Close(); err != nil {
			break // the results keep it
		}
	}
	return nil
}

// exchangeOnce borrows a connection for one exchange.
func exchangeOnce(ctx context.Context, pool *pgxpool.Pool, silence time.Duration, statements ...statement) error {
	l, err := acquire(ctx, pool, silence)
	if err != nil {
		return err
	}
	defer l.release()
	return l.exchange(ctx, statements...)
}

// wasCut reports whether a call is worth repeating at once on a new connection.
func wasCut(err error) bool { return isBroken(err) && !errors.Is(err, errSilent) }
