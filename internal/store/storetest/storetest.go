// Package storetest is the test suite that every store backend passes.
package storetest

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/stempel-registry/stempel/internal/store"
)

// Opener opens one and the same log each time that it is called. The suite closes
// a store before it opens the next.
type Opener func() (store.Store, error)

// Run tests a backend. newLog makes room for a new, empty log.
func Run(t *testing.T, newLog func(*testing.T) Opener) {
	for _, test := range []struct {
		name string
		run  func(*log)
	}{
		{"Empty", testEmpty},
		{"Ranges", testRanges},
		{"Values", testValues},
		{"Stale", testStale},
		{"Changes", testChanges},
		{"ForeignHead", testForeignHead},
		{"Purge", testPurge},
		{"Page", testPage},
		{"LongKeys", testLongKeys},
		{"Stream", testStream},
		{"FailedStream", testFailedStream},
		{"Locked", testLocked},
		{"LockedWritersNeverLose", testLockedWritersNeverLose},
		{"Wait", testWait},
		{"VisitorError", testVisitorError},
		{"Cancelled", testCancelled},
		{"Closed", testClosed},
		{"ReadSeesOneMoment", testReadSeesOneMoment},
		{"RacingWriters", testRacingWriters},
		{"AgainstModel", testAgainstModel},
	} {
		t.Run(test.name, func(t *testing.T) {
			l := &log{T: t, open: newLog(t)}
			l.reopen()
			t.Cleanup(func() { l.must(l.store.Close()) })
			test.run(l)
		})
	}
}

// log is a store under test, with the head that it should have.
type log struct {
	*testing.T
	open  Opener
	store store.Store
	head  store.Head
}

func (l *log) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *log) wantError(got, want error) {
	l.Helper()
	if !errors.Is(got, want) {
		l.Fatalf("got error %v, want %v", got, want)
	}
}

func (l *log) reopen() {
	l.Helper()
	if l.store != nil {
		l.must(l.store.Close())
	}
	opened, err := l.open()
	l.must(err)
	l.store = opened
}

func (l *log) commit(changes ...store.Change) store.Head {
	l.Helper()
	head, err := l.store.Commit(l.Context(), l.head, changes)
	l.must(err)
	if want := l.head.Revision + int64(len(changes)); head.Revision != want {
		l.Fatalf("revision %d after the commit, want %d", head.Revision, want)
	}
	l.head = head
	l.wantHead()
	return head
}

func (l *log) wantHead() {
	l.Helper()
	head, err := l.store.Head(l.Context())
	l.must(err)
	l.compare(head, nil, nil)
}

func (l *log) wantRead(keys store.Range, want ...store.Entry) {
	l.Helper()
	var got []store.Entry
	head, err := l.store.Read(l.Context(), keys, collect(&got))
	l.must(err)
	l.compare(head, got, want)
}

func (l *log) wantLoad(below string, want ...store.Entry) {
	l.Helper()
	var got []store.Entry
	head, err := l.store.Load(l.Context(), below, collect(&got))
	l.must(err)
	l.compare(head, got, want)
}

func (l *log) wantChanges(since store.Head, want ...store.Entry) {
	l.Helper()
	var got []store.Entry
	head, err := l.store.Changes(l.Context(), since, collect(&got))
	l.must(err)
	l.compare(head, got, want)
}

func (l *log) wantCannotFollow(since store.Head) {
	l.Helper()
	_, err := l.store.Changes(l.Context(), since, func(store.Entry) error { return errors.New("visited an entry") })
	l.wantError(err, store.ErrCannotFollow)
}

func (l *log) compare(head store.Head, got, want []store.Entry) {
	l.Helper()
	if head != l.head {
		l.Fatalf("got head %v, want %v", head, l.head)
	}
	if !slices.EqualFunc(got, want, sameEntry) {
		l.Fatalf("got entries\n%.40v\nwant\n%.40v", got, want)
	}
}

func sameEntry(a, b store.Entry) bool {
	return a.Key == b.Key && a.Revision == b.Revision &&
		bytes.Equal(a.Value, b.Value) && (a.Value == nil) == (b.Value == nil)
}

func collect(entries *[]store.Entry) store.Visitor {
	return func(entry store.Entry) error {
		entry.Value = bytes.Clone(entry.Value)
		*entries = append(*entries, entry)
		return nil
	}
}

func ignore(store.Entry) error { return nil }

func set(key, value string) store.Change { return store.Change{Key: key, Value: []byte(value)} }

func remove(key string) store.Change { return store.Change{Key: key} }

func at(revision int64, change store.Change) store.Entry {
	return store.Entry{Change: change, Revision: revision}
}
