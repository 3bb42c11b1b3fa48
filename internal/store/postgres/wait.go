package postgres

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/stempel-registry/stempel/internal/store"
)

const (
	pollInterval = 250 * time.Millisecond
	// The listener tries again after relistenDelay, and checks a quiet connection
	// after quietLimit.
	relistenDelay = time.Second
	quietLimit    = 30 * time.Second
)

// Wait implements [store.Store]. It polls, and a notification only makes it look
// sooner.
func (s *Store) Wait(ctx context.Context, known store.Head) (store.Head, error) {
	for {
		hint := s.listener.nextHint()
		if head, err := s.Head(ctx); err != nil || head != known {
			return head, err
		}
		select {
		case <-hint:
		case <-time.After(pollInterval):
		case <-ctx.Done():
		}
	}
}

// listener turns notifications into hints, from the first time that one is wanted.
type listener struct {
	hint  atomic.Pointer[chan struct{}]
	start func()
	close func()
}

func newListener(config *pgconn.Config, listen string) *listener {
	ctx, cancel := context.WithCancel(context.Background())
	l := &listener{close: cancel}
	l.hint.Store(new(make(chan struct{})))
	config.OnNotification = func(*pgconn.PgConn, *pgconn.Notification) { close(*l.hint.Swap(new(make(chan struct{})))) }
	l.start = sync.OnceFunc(func() {
		go func() {
			for ctx.Err() == nil && listenOnce(ctx, config, listen) != nil {
				time.Sleep(relistenDelay)
			}
		}()
	})
	return l
}

func (l *listener) nextHint() <-chan struct{} {
	l.start()
	return *l.hint.Load()
}

// listenOnce listens until its connection fails. It returns nil behind a pooler,
// where LISTEN would stay on a connection that goes to other clients.
func listenOnce(ctx context.Context, config *pgconn.Config, listen string) error {
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	run := func(sql string) ([]*pgconn.Result, error) {
		limited, cancel := context.WithTimeout(ctx, readSilence)
		defer cancel()
		return conn.Exec(limited, sql).ReadAll()
	}
	// A pooler greets its clients with a process id that it has made up.
	results, err := run(`SELECT pg_backend_pid()`)
	if err != nil || string(results[0].Rows[0][0]) != strconv.FormatUint(uint64(conn.PID()), 10) {
		return err
	}
	for {
		if _, err := run(listen); err != nil {
			return err
		}
		quiet, cancel := context.WithTimeout(ctx, quietLimit)
		for conn.WaitForNotification(quiet) == nil {
			continue
		}
		cancel()
	}
}
