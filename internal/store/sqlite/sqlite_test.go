package sqlite

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/storetest"
)

func TestSuite(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Opener {
		path := newPath(t)
		return func() (store.Store, error) { return Open(t.Context(), path) }
	})
}

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "stempel.db") }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func commit(t testing.TB, s *Store, changes ...store.Change) store.Head {
	t.Helper()
	head, err := s.Commit(t.Context(), s.writer.head, changes)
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

// files returns the name and content of each file in a folder.
func files(t *testing.T, folder string) map[string]string {
	t.Helper()
	found := map[string]string{}
	entries, _ := os.ReadDir(folder) // a missing folder has none
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(folder, entry.Name())) // a folder has none
		found[entry.Name()] = string(content)
	}
	return found
}

func execSQL(t *testing.T, path, statements string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	_, err = db.Exec(statements)
	must(t, err)
	return db
}

func wantRefusal(t *testing.T, path string, want error) {
	t.Helper()
	s, err := Open(t.Context(), path)
	if err == nil {
		must(t, s.Close())
	}
	if !errors.Is(err, want) || !strings.Contains(err.Error(), path) {
		t.Fatalf("got error %v, want %q and the path", err, want)
	}
}

func TestRefusedFilesStayUntouched(t *testing.T) {
	tuneLibrary()
	content := func(text string) func(*testing.T, string) {
		return func(t *testing.T, path string) { must(t, os.WriteFile(path, []byte(text), 0o600)) }
	}
	for name, test := range map[string]struct {
		make func(t *testing.T, path string)
		want error
	}{
		"one byte":   {content("x"), store.ErrNotAStore},
		"text":       {content(strings.Repeat("not a database\n", 1000)), store.ErrNotAStore},
		"zeros":      {content(strings.Repeat("\x00", 8192)), store.ErrNotAStore},
		"cut header": {content(headerMagic), store.ErrNotAStore},
		"folder":     {func(t *testing.T, path string) { must(t, os.Mkdir(path, 0o700)) }, store.ErrNotAStore},
		"other database": {func(t *testing.T, path string) {
			must(t, execSQL(t, path, `CREATE TABLE entries (x)`).Close())
		}, store.ErrNotAStore},
		"other database after a crash": {func(t *testing.T, path string) {
			live := newPath(t)
			execSQL(t, live, `PRAGMA journal_mode = WAL; CREATE TABLE notes (x)`)
			for _, suffix := range []string{"", "-wal"} {
				content(files(t, filepath.Dir(live))["stempel.db"+suffix])(t, path+suffix)
			}
		}, store.ErrNotAStore},
		"newer format": {func(t *testing.T, path string) {
			must(t, open(t, path).Close())
			must(t, execSQL(t, path, fmt.Sprint("PRAGMA user_version = ", store.FormatVersion+1)).Close())
		}, store.ErrNewerFormat},
		"missing folder": {func(t *testing.T, path string) { must(t, os.Remove(filepath.Dir(path))) }, os.ErrNotExist},
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			test.make(t, path)
			before := files(t, filepath.Dir(path))
			wantRefusal(t, path, test.want)
			if !maps.Equal(before, files(t, filepath.Dir(path))) {
				t.Error("the folder has changed")
			}
		})
	}
}

func TestOnePrivateFileOfAnyName(t *testing.T) {
	names := []string{"a b.db", "a#b.db", "a%20b%.db", "é&=+.db"}
	if runtime.GOOS != "windows" {
		names = append(names, "a?mode=memory", ":memory:", "file:a.db")
	}
	for _, name := range names {
		t.Chdir(t.TempDir())
		s := open(t, name)
		commit(t, s, filler("a", 1))
		for file := range files(t, ".") {
			info, err := os.Stat(file)
			must(t, err)
			if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
				t.Errorf("%s has mode %v", file, info.Mode())
			}
		}
		count(t, s)
		must(t, s.Close())
		if left := files(t, "."); len(left) != 1 || left[name] == "" {
			t.Errorf("%s: %d files are left, or it is empty", name, len(left))
		}
		if got := count(t, open(t, name)); got != 1 {
			t.Errorf("%s: %d entries, want 1", name, got)
		}
	}
}

func TestUnfinishedCreation(t *testing.T) {
	// A synced journal that says that the database had no pages: its magic, no
	// records, a nonce, the size before, the sector size and the page size.
	journal := "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7" + "\x00\x00\x00\x00" + "abcd" + "\x00\x00\x00\x00" +
		"\x00\x00\x02\x00" + "\x00\x00\x10\x00" + strings.Repeat("\x00", 484)
	whole := newPath(t)
	must(t, open(t, whole).Close())
	firstPage := files(t, filepath.Dir(whole))["stempel.db"][:4096]

	for name, left := range map[string]map[string]string{
		"empty file":      {"": ""},
		"only a journal":  {"": "", "-journal": journal},
		"first page":      {"": firstPage, "-journal": journal},
		"unwritten pages": {"": strings.Repeat("\x00", 8192), "-journal": journal},
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			for suffix, content := range left {
				must(t, os.WriteFile(path+suffix, []byte(content), 0o600))
			}
			s := open(t, path)
			commit(t, s, filler("a", 1))
			if got := count(t, s); got != 1 {
				t.Errorf("%d entries, want 1", got)
			}
		})
	}
}

func TestFileThatWasPutBack(t *testing.T) {
	path := newPath(t)
	must(t, open(t, path).Close())
	old, err := os.ReadFile(path)
	must(t, err)
	s := open(t, path)
	lost := commit(t, s, filler("a", 1))
	must(t, s.Close())

	must(t, os.WriteFile(path, old, 0o600))
	s = open(t, path)
	commit(t, s, filler("a", 1))
	if _, err := s.Changes(t.Context(), lost, nil); !errors.Is(err, store.ErrCannotFollow) {
		t.Errorf("got error %v, want %v", err, store.ErrCannotFollow)
	}
}

func TestSpaceIsReused(t *testing.T) {
	s := open(t, newPath(t))
	var first, pages int
	for round := range 20 {
		var added, removed []store.Change
		for i := range 300 {
			key := fmt.Sprint(round, "/", i)
			added, removed = append(added, filler(key, 1000)), append(removed, store.Change{Key: key})
		}
		commit(t, s, added...)
		must(t, s.Purge(t.Context(), commit(t, s, removed...).Revision))
		must(t, s.writer.conn.QueryRowContext(t.Context(), `PRAGMA page_count`).Scan(&pages))
		if round == 0 {
			first = pages
		}
	}
	if pages > first*11/10 {
		t.Errorf("the file grew from %d to %d pages", first, pages)
	}
}

func TestFullDatabase(t *testing.T) {
	testFailedCommit(t, func(s *Store) (lift func()) {
		limit := func(pages int) {
			_, err := s.writer.conn.ExecContext(t.Context(), fmt.Sprint("PRAGMA max_page_count = ", pages))
			must(t, err)
		}
		limit(256)
		return func() { limit(1 << 30) }
	})
}

// testFailedCommit checks a store whose room is limited to a megabyte.
func testFailedCommit(t *testing.T, limit func(*Store) (lift func())) {
	path := newPath(t)
	s := open(t, path)
	head := commit(t, s, filler("before", 10))
	tooMuch := []store.Change{{Key: "before"}, filler("small", 10), filler("large", 2<<20)}
	lift := limit(s)
	_, err := s.Commit(t.Context(), head, tooMuch)
	_, errSmall := s.Commit(t.Context(), head, []store.Change{filler("after", 10)})
	lift()
	if err == nil || !strings.Contains(err.Error(), path) {
		t.Fatalf("got error %v, want one that names the path", err)
	}
	must(t, errSmall)
	commit(t, s, filler("large", 2<<20))
	must(t, s.Close())
	if got := count(t, open(t, path)); got != 3 {
		t.Errorf("%d entries, want before, after and large", got)
	}
}
