package postgres

import (
	"context"
	"errors"
	"time"
)

const (
	// stallLimit is how long the server waits for a client that holds the lock.
	stallLimit = 3 * time.Second
	// A writer waits for the lock in attempts, for lockPatience in all.
	lockAttempt  = time.Second
	lockPatience = 5 * time.Second

	lockNotAvailable = "55P03"
)

var errBusy = errors.New("another writer has held the lock for too long, as a restore may")

// lock begins a transaction, takes the writers' lock and runs statements, all in
// one round trip. The caller releases the link.
func (s *Store) lock(ctx context.Context, statements ...statement) (*link, error) {
	l, err := s.awaitLock(ctx, statements)
	if _, repeatable := errors.AsType[beforeLockError](err); repeatable && wasCut(err) {
		return s.awaitLock(ctx, statements)
	}
	return l, err
}

// beforeLockError came before any row of the caller's statements.
type beforeLockError struct{ error }

func (e beforeLockError) Unwrap() error { return e.error }

func (s *Store) awaitLock(ctx context.Context, statements []statement) (*link, error) {
	locked := false
	statements = append([]statement{
		{sql: beginWrite}, {sql: writeSettings},
		{sql: s.sql.lock, each: func(row) error { locked = true; return nil }},
	}, statements...)
	for deadline := time.Now().Add(lockPatience); time.Now().Before(deadline); {
		l, err := acquire(ctx, s.pool, writeSilence)
		if err != nil {
			return nil, err
		}
		if err = l.exchange(ctx, statements...); err == nil {
			return l, nil
		}
		l.release()
		if locked {
			return nil, err
		}
		if !hasCode(err, lockNotAvailable) {
			return nil, beforeLockError{err}
		}
		// The server's own timeout covers only a client that stalls between exchanges.
		// One that stalls in the middle of one has to be thrown out.
		_ = exchangeOnce(ctx, s.pool, readSilence, statement{sql: s.sql.evict}) // the next attempt tells
	}
	return nil, errBusy
}
