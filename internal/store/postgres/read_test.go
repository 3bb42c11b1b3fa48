package postgres

import (
	"slices"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// pg_restore --jobs fills the small tables first, and makes indexes last.
func TestAHalfLoadedDumpIsNotRead(t *testing.T) {
	t.Parallel()
	address := postgrestest.URL(t)
	s := open(t, address)
	empty := headOf(t, s)
	write(t, s, filler("a", 1))
	conn, err := pgx.Connect(t.Context(), address)
	must(t, err)
	defer conn.Close(t.Context())
	schema := query[string](t, address, `SELECT relnamespace::regnamespace::text FROM pg_class WHERE relname = 'stempel_entries' AND relowner = current_user::regrole`)
	_, err = conn.Exec(t.Context(), `SET search_path = `+schema+`;
		CREATE TABLE dumped AS TABLE stempel_entries; DROP INDEX stempel_entries_key; TRUNCATE stempel_entries`)
	must(t, err)

	_, err = s.Read(t.Context(), store.Range{}, ignore)
	wantError(t, err, store.ErrNotAStore)
	_, err = s.Load(t.Context(), "z", ignore)
	wantError(t, err, store.ErrNotAStore)
	_, err = s.Changes(t.Context(), empty, ignore)
	wantError(t, err, store.ErrNotAStore)
	_, err = s.Page(t.Context(), 0, 10, ignore)
	wantError(t, err, store.ErrNotAStore)

	_, err = conn.Exec(t.Context(), `INSERT INTO stempel_entries TABLE dumped;
		CREATE UNIQUE INDEX stempel_entries_key ON stempel_entries (key, (CASE key_rest WHEN '' THEN key_rest ELSE sha256(key_rest) END))`)
	must(t, err)
	if entries := count(t, s); entries != 1 {
		t.Errorf("got %d entries, want 1", entries)
	}
}

// A restore leaves all the records that are not loaded in one run.
func TestALoadHearsFromTheServerAmidKeysThatItPassesOver(t *testing.T) {
	t.Parallel()
	s := open(t, postgrestest.URL(t))
	changes := []store.Change{{Key: "A", Value: []byte{}}}
	for i := range 10 * revisionsPerBeat {
		changes = append(changes, store.Change{Key: "t" + strconv.Itoa(i), Value: []byte("text")})
	}
	_, err := s.Commit(t.Context(), headOf(t, s), changes)
	must(t, err)

	rows := 0
	must(t, exchangeOnce(t.Context(), s.scans, readSilence, statement{s.sql.below, []argument{bytea("a")}, func(row) error { rows++; return nil }}))
	var loaded []string
	_, err = s.Load(t.Context(), "a", func(entry store.Entry) error {
		loaded = append(loaded, entry.Key)
		return nil
	})
	must(t, err)
	if rows != 11 || !slices.Equal(loaded, []string{"A"}) {
		t.Errorf("the server sent %d rows, and %q were loaded; want 11 and A", rows, loaded)
	}
}
