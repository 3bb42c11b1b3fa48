package postgres

import (
	"bytes"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
	"github.com/stempel-registry/stempel/internal/store/storetest"
)

// Each test's user owns one schema and nothing else.
func TestSuite(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) storetest.Opener { return opener(t, postgrestest.URL(t)) })
}

func TestSuiteThroughPgBouncer(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) storetest.Opener { return opener(t, postgrestest.Bouncer(t, postgrestest.URL(t))) })
}

func opener(t *testing.T, address string) storetest.Opener {
	return func() (store.Store, error) { return Open(t.Context(), address) }
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func open(t testing.TB, address string) *Store {
	t.Helper()
	s, err := Open(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func headOf(t testing.TB, s *Store) store.Head {
	t.Helper()
	head, err := s.Head(t.Context())
	must(t, err)
	return head
}

func write(t testing.TB, s *Store, changes ...store.Change) store.Head {
	t.Helper()
	head, err := s.Commit(t.Context(), headOf(t, s), changes)
	must(t, err)
	return head
}

func count(t testing.TB, s *Store) (entries int) {
	t.Helper()
	_, err := s.Read(t.Context(), store.Range{}, func(store.Entry) error { entries++; return nil })
	must(t, err)
	return entries
}

func filler(key string, size int) store.Change {
	return store.Change{Key: key, Value: bytes.Repeat([]byte("x"), size)}
}

func ignore(store.Entry) error { return nil }

func deciding(changes ...store.Change) store.Decider {
	return func(store.Head) ([]store.Change, error) { return changes, nil }
}

func query[T any](t testing.TB, address, sql string) (value T) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	must(t, err)
	defer conn.Close(t.Context())
	must(t, conn.QueryRow(t.Context(), sql).Scan(&value))
	return value
}
