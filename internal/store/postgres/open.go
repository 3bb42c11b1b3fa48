// Package postgres keeps the log in three tables of a PostgreSQL schema, which
// any number of processes share.
//
// Nothing outlives a transaction: no prepared statement, setting or lock. So it
// works through a pooler that gives each transaction another connection.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/stempel-registry/stempel/internal/store"
)

// ErrStandby refuses a replica, which takes no writes and may be behind.
var ErrStandby = errors.New("the server is a standby, and Stempel needs the primary")

// poolSize bounds each of the two pools, unless the URL has pool_max_conns.
const poolSize = 6

// Store is a [store.Store] in PostgreSQL. Reads and commits do not wait for each
// other.
type Store struct {
	name string
	sql  *queries
	// A read lasts as long as its visitor likes. In a pool of their own, reads cannot
	// keep a node from writing or following.
	pool, scans *pgxpool.Pool
	listener    *listener
	closeOnce   sync.Once
}

var _ store.Store = (*Store)(nil)

// Open opens the store at a postgres:// URL, and creates its tables if there are
// none. It refuses a standby, a stranger's tables and a newer format.
func Open(ctx context.Context, address string) (*Store, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, fmt.Errorf("cannot open store: %w", err)
	}
	s := &Store{name: describe(config.ConnConfig)}
	if err := s.connect(ctx, config); err != nil {
		_ = s.Close()
		return nil, s.failed("open", err)
	}
	return s, nil
}

func (s *Store) connect(ctx context.Context, config *pgxpool.Config) (err error) {
	// A pooler would refuse this as a parameter of the connection.
	searchPath := config.ConnConfig.RuntimeParams["search_path"]
	delete(config.ConnConfig.RuntimeParams, "search_path")
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "stempel"
	}
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectLimit
	}
	config.ConnConfig.ValidateConnect = refuseStandby
	// Without this, others' notifications that a pooler passes on would pile up.
	config.ConnConfig.OnNotification = func(*pgconn.PgConn, *pgconn.Notification) {}
	// A connection that died while idle is found by using it, and the call repeated.
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	if !strings.Contains(config.ConnString(), "pool_max_conns=") {
		config.MaxConns = poolSize
	}

	if s.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return err
	}
	if s.scans, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config.Copy()); err != nil {
		return err
	}
	// The first connection may take all the time that the URL allows.
	if err := s.pool.AcquireFunc(ctx, func(*pgxpool.Conn) error { return nil }); err != nil {
		return err
	}
	if err := s.setUp(ctx, searchPath); err != nil {
		return err
	}
	s.listener = newListener(config.ConnConfig.Config.Copy(), s.sql.listen)
	return nil
}

// refuseStandby makes a URL with several hosts lead to the primary.
func refuseStandby(ctx context.Context, conn *pgconn.PgConn) error {
	err := pgconn.ValidateConnectTargetSessionAttrsPrimary(ctx, conn)
	if errors.Is(err, pgconn.ErrStandbyConnection) {
		return ErrStandby
	}
	return err
}

// String names the store without its password.
func (s *Store) String() string { return s.name }

// Shared implements [store.Store].
func (*Store) Shared() bool { return true }

// failed names the store in an error, unless that is an answer of the log or the
// caller's own.
func (s *Store) failed(action string, err error) error {
	if own, ok := errors.AsType[callerError](err); ok {
		return own.error
	}
	if err == nil || errors.Is(err, store.ErrStale) || errors.Is(err, store.ErrCannotFollow) {
		return err
	}
	return fmt.Errorf("cannot %s store %s: %w", action, s.name, err)
}

// callerError comes from a visitor, a decider or a stream of changes.
type callerError struct{ error }

// Close waits for the calls under way, and closes the connections.
func (s *Store) Close() error {
	s.closeOnce.Do(func() {
		for _, pool := range []*pgxpool.Pool{s.pool, s.scans} {
			if pool != nil {
				pool.Close()
			}
		}
		if s.listener != nil {
			s.listener.close()
		}
	})
	return nil
}
