// Package sqlite keeps the log in one SQLite file, which one process owns.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	driver "modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"github.com/stempel-registry/stempel/internal/store"
)

// The revision is the row id, so new entries are appended and the key is the
// only index. A NULL value is a tombstone. The commits table has every head from
// the floor up, to tell a state of this log from a stranger's. There is no NOT
// NULL, because with it each REPLACE would keep a statement journal.
const tables = `
CREATE TABLE entries (revision INTEGER PRIMARY KEY, key BLOB UNIQUE, value BLOB);
CREATE TABLE commits (revision INTEGER PRIMARY KEY, token INTEGER);
CREATE TABLE floor (revision INTEGER);
INSERT INTO commits VALUES (0, 0);
INSERT INTO floor VALUES (0);`

// The write-ahead log is reused in place, which makes a sync cheaper, and is cut
// back only after it has grown well past the size that starts a checkpoint. Page
// caches are small, since the system has the file in its own.
const writerSettings = `
PRAGMA journal_mode = WAL;
PRAGMA wal_autocheckpoint = 2000;
PRAGMA journal_size_limit = 33554432;
PRAGMA cache_size = -2048;`

// maxReaders bounds the memory of concurrent reads: each has its own page cache.
const maxReaders = 16

// Store is a [store.Store] in a SQLite file. Reads and commits do not wait for
// each other.
type Store struct {
	path string
	file *claim

	// lifetime guards closed, so that no call is admitted once Close waits.
	lifetime sync.Mutex
	closed   bool
	closing  chan struct{}
	calls    sync.WaitGroup

	writer writer
	reader reader
	newest atomic.Pointer[published]
}

var _ store.Store = (*Store)(nil)

// tuneLibrary makes two process-wide choices, where the system has them: a sync
// that skips timestamps, and locks that survive another close of the same file.
var tuneLibrary = sync.OnceFunc(func() {
	_, _ = driver.Fdatasync(true)
	_, _ = driver.OFDLocking(true)
})

// Open opens the store at path, and creates it if the file is missing or empty.
// It refuses a file that is in use, is no store, or has a newer format.
func Open(ctx context.Context, path string) (*Store, error) {
	tuneLibrary()
	file, err := claimFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open store %s: %w", path, err)
	}
	s := &Store{path: path, file: file, closing: make(chan struct{})}
	if err := s.connect(ctx); err != nil {
		_ = s.Close()
		if isBusy(err) {
			err = ErrInUse
		}
		return nil, fmt.Errorf("cannot open store %s: %w", path, err)
	}
	return s, nil
}

func (s *Store) connect(ctx context.Context) error {
	// The writer has no busy timeout: only another process can be in its way.
	if err := s.writer.open(ctx, dataSource(s.file.path)); err != nil {
		return err
	}
	s.publish(s.writer.head)
	return s.reader.open(ctx, dataSource(s.file.path, "busy_timeout(5000)", "query_only(1)", "cache_size(-256)"))
}

// dataSource names the file as a URI, in which no character of its path is special.
func dataSource(absolutePath string, pragmas ...string) string {
	query := url.Values{
		"vfs": {vfs},
		// On macOS only fullfsync reaches the disk.
		"_pragma": append(pragmas, "synchronous(FULL)", "fullfsync(1)", "temp_store(MEMORY)"),
	}
	path := filepath.ToSlash(absolutePath)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path // a drive letter
	}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String()
}

// setUp creates the tables in an empty database, and checks any other.
func setUp(ctx context.Context, conn *sql.Conn) error {
	var pages, application, format int64
	err := conn.QueryRowContext(ctx, `SELECT * FROM pragma_page_count, pragma_application_id, pragma_user_version`).
		Scan(&pages, &application, &format)
	if err != nil {
		return err
	}
	if pages > 0 {
		err = checkIdentity(application, format)
	} else {
		// This comes before the switch to WAL, so that the marks are in the file's
		// own header from its first byte on.
		_, err = conn.ExecContext(ctx, fmt.Sprintf(
			"BEGIN IMMEDIATE; PRAGMA application_id = %d; PRAGMA user_version = %d; %s COMMIT;",
			applicationID, store.FormatVersion, tables))
	}
	if err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, writerSettings)
	return err
}

func isBusy(err error) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.Code()&0xff == sqlitelib.SQLITE_BUSY
}

// admit counts a call that Close must wait for. The caller ends it with calls.Done.
func (s *Store) admit() error {
	s.lifetime.Lock()
	defer s.lifetime.Unlock()
	if s.closed {
		return fmt.Errorf("store %s is closed", s.path)
	}
	s.calls.Add(1)
	return nil
}

// Close waits for the calls under way, folds the write-ahead log into the file,
// and gives the file up.
func (s *Store) Close() error {
	s.lifetime.Lock()
	wasClosed := s.closed
	s.closed = true
	s.lifetime.Unlock()
	if wasClosed {
		return nil
	}
	close(s.closing)
	s.calls.Wait()
	return errors.Join(s.reader.close(), s.writer.close(), s.file.release())
}
