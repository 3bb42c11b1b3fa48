package postgres

import (
	"context"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/stempel-registry/stempel/internal/store"
)

var errNoHead = fmt.Errorf("%w: its tables have been emptied", store.ErrNotAStore)

// state is where the log stands.
type state struct {
	store.Extent
	found bool
}

// readState is part of every call, because a failover or a newer node may have
// made the store unfit since it was opened.
func (s *Store) readState(into *state) statement {
	return statement{sql: s.sql.state, each: func(r row) error {
		*into = state{store.Extent{Head: store.Head{Revision: r.bigint(0), Token: r.bigint(1)}, Floor: r.bigint(2)}, true}
		if r.boolean(4) {
			return ErrStandby
		}
		return store.CheckFormat(r.bigint(3))
	}}
}

// check fails if readState gave no row, which must not pass for an empty log.
func (st *state) check(err error) error {
	if err == nil && !st.found {
		return errNoHead
	}
	return err
}

// Head implements [store.Store].
func (s *Store) Head(ctx context.Context) (store.Head, error) {
	head, err := s.head(ctx)
	return head, s.failed("read", err)
}

func (s *Store) head(ctx context.Context) (store.Head, error) {
	var now state
	err := exchangeOnce(ctx, s.pool, readSilence, s.readState(&now))
	if wasCut(err) {
		err = exchangeOnce(ctx, s.pool, readSilence, s.readState(&now))
	}
	return now.Head, now.check(err)
}

// scan is a read under way.
type scan struct {
	state
	visited bool
}

func (sc *scan) visiting(ctx context.Context, visit store.Visitor) func(row) error {
	return func(r row) error {
		if err := sc.check(ctx.Err()); err != nil {
			return err
		}
		sc.visited = true
		if err := visit(store.Entry{Revision: r.bigint(0), Change: store.Change{Key: string(r[1]), Value: r[2]}}); err != nil {
			return callerError{err}
		}
		return nil
	}
}

// requireWhole refuses tables that a dump is still being loaded into, where the head
// may arrive before the entries. An index is made only after its table's rows.
func (s *Store) requireWhole() statement {
	const indexExists = `SELECT EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass($1))`
	return statement{indexExists, []argument{text(s.sql.keyIndex)}, func(r row) error {
		if !r.boolean(0) {
			return fmt.Errorf("%w: index %s is missing, as it is until a dump has been loaded in full", store.ErrNotAStore, s.sql.keyIndex)
		}
		return nil
	}}
}

// view runs statements at one moment, in one round trip.
func (s *Store) view(ctx context.Context, pool *pgxpool.Pool, sc *scan, statements ...statement) error {
	statements = append([]statement{{sql: beginRead}, {sql: scanSettings}, s.requireWhole()}, append(statements, statement{sql: "COMMIT"})...)
	err := exchangeOnce(ctx, pool, readSilence, statements...)
	if wasCut(err) && !sc.visited {
		err = exchangeOnce(ctx, pool, readSilence, statements...)
	}
	return s.failed("read", sc.check(err))
}

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, keys store.Range, visit store.Visitor) (store.Head, error) {
	var sc scan
	entries := statement{s.sql.from, []argument{bytea(keys.From)}, sc.visiting(ctx, visit)}
	if keys.To != "" {
		entries.sql, entries.arguments = s.sql.between, append(entries.arguments, bytea(keys.To))
	}
	if err := s.view(ctx, s.scans, &sc, s.readState(&sc.state), entries); err != nil {
		return store.Head{}, err
	}
	return sc.Head, nil
}

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, below string, visit store.Visitor) (store.Head, error) {
	var sc scan
	entries := statement{s.sql.below, []argument{bytea(below)}, sc.visiting(ctx, func(entry store.Entry) error {
		if entry.Value == nil {
			return nil
		}
		return visit(entry)
	})}
	if err := s.view(ctx, s.scans, &sc, s.readState(&sc.state), entries); err != nil {
		return store.Head{}, err
	}
	return sc.Head, nil
}

// Changes implements [store.Store].
func (s *Store) Changes(ctx context.Context, since store.Head, visit store.Visitor) (store.Head, error) {
	var sc scan
	if err := s.view(ctx, s.pool, &sc, s.follow(ctx, &sc, since, visit)...); err != nil {
		return store.Head{}, err
	}
	return sc.Head, nil
}

func (s *Store) follow(ctx context.Context, sc *scan, since store.Head, visit store.Visitor) []statement {
	return []statement{
		s.readState(&sc.state),
		{s.sql.isState, headArguments(since), func(r row) error {
			if !r.boolean(0) {
				return store.ErrCannotFollow
			}
			return nil
		}},
		{s.sql.after, []argument{bigint(since.Revision), bigint(math.MaxInt64)}, sc.visiting(ctx, visit)},
	}
}

// Page implements [store.Store].
func (s *Store) Page(ctx context.Context, after int64, limit int, visit store.Visitor) (store.Extent, error) {
	var sc scan
	readState := s.readState(&sc.state)
	err := s.view(ctx, s.scans, &sc,
		statement{sql: readState.sql, each: func(r row) error {
			if err := readState.each(r); err != nil || sc.Holds(after) {
				return err
			}
			return store.ErrCannotFollow
		}},
		statement{s.sql.after, []argument{bigint(after), bigint(int64(max(limit, 0)))}, sc.visiting(ctx, visit)})
	return sc.Extent, err
}

func headArguments(head store.Head) []argument {
	return []argument{bigint(head.Revision), bigint(head.Token)}
}
