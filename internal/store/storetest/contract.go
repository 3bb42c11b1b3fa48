package storetest

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/internal/store"
)

var everything = store.Range{}

func testEmpty(l *log) {
	l.wantRead(everything)
	l.wantChanges(store.Head{})
	l.must(l.store.Purge(l.Context(), 10))
	if head := l.commit(); head != (store.Head{}) {
		l.Fatalf("a commit of nothing moved the head to %v", head)
	}
	l.reopen()
	l.wantChanges(store.Head{})
}

func testRanges(l *log) {
	keys := []string{"", "\x00", "\x00\x00", "1", "10", "2", "A", "a", "a\x00", "a\x00b", "a ", "b", "é", "\xff", "\xff\xfe"}
	entries := make([]store.Entry, len(keys))
	for i := len(keys) - 1; i >= 0; i-- {
		change := set(keys[i], "of "+keys[i])
		entries[i] = at(l.commit(change).Revision, change)
	}
	for from, key := range keys {
		l.wantRead(store.Only(key), entries[from])
		l.wantRead(store.Range{From: key}, entries[from:]...)
		for to := 1; to < len(keys); to++ {
			l.wantRead(store.Range{From: key, To: keys[to]}, entries[from:max(from, to)]...)
		}
	}
	l.wantRead(store.Only("absent"))
}

// Keys that do not compress, and that differ only past what a B-tree can hold.
func testLongKeys(l *log) {
	noise := make([]byte, 20_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	var keys []string
	for _, length := range []int{1999, 2000, 2001, 2705, 9000, len(noise)} {
		for _, end := range []string{"", "\x00", "a", "\xff"} {
			keys = append(keys, string(noise[:length])+end)
		}
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	entries := make([]store.Entry, len(keys))
	for i, key := range slices.Backward(keys) {
		l.commit(set(key, "old"))
		entries[i] = at(l.commit(set(key, "new")).Revision, set(key, "new"))
	}
	for i, key := range keys {
		l.wantRead(store.Only(key), entries[i])
		l.wantRead(store.Range{From: key}, entries[i:]...)
		l.wantRead(store.Range{To: key}, entries[:i]...)
	}
}

func testPage(l *log) {
	l.commit(set("c", "1"), set("b", "1"), set("a", "1"))
	l.commit(remove("b"), set("d", "1"))
	wantPage := func(after int64, limit int, floor int64, wantErr error, want ...store.Entry) {
		l.Helper()
		var got []store.Entry
		extent, err := l.store.Page(l.Context(), after, limit, collect(&got))
		l.wantError(err, wantErr)
		l.compare(extent.Head, got, want)
		if extent.Floor != floor {
			l.Fatalf("got floor %d, want %d", extent.Floor, floor)
		}
	}
	wantPage(0, 2, 0, nil, at(1, set("c", "1")), at(3, set("a", "1")))
	wantPage(1, 2, 0, nil, at(3, set("a", "1")), at(4, remove("b")))
	wantPage(4, 2, 0, nil, at(5, set("d", "1")))
	wantPage(5, 2, 0, nil)
	wantPage(0, 0, 0, nil)
	wantPage(6, 2, 0, store.ErrCannotFollow)
	l.must(l.store.Purge(l.Context(), 4))
	wantPage(3, 2, 4, store.ErrCannotFollow)
	wantPage(4, 2, 4, nil, at(5, set("d", "1")))
}

func testValues(l *log) {
	binary, empty := set("binary", "\x00\xff\x00"), set("empty", "")
	large, long := set("large", strings.Repeat("0123456789abcdef", 1<<20)), set(strings.Repeat("long", 512), "key")
	l.commit(binary, empty, large, long, remove("gone"))
	l.reopen()
	l.wantRead(everything, at(1, binary), at(2, empty), at(3, large), at(4, long))
	l.wantChanges(store.Head{}, at(1, binary), at(2, empty), at(3, large), at(4, long), at(5, remove("gone")))
	l.must(l.store.Purge(l.Context(), 5))
	l.wantRead(store.Only("empty"), at(2, empty))
}

func testStale(l *log) {
	first := l.commit(set("a", "1"))
	second := l.commit(set("a", "2"))
	for _, expected := range []store.Head{
		{}, first,
		{Revision: second.Revision, Token: first.Token},
		{Revision: second.Revision + 1, Token: second.Token},
	} {
		for _, changes := range [][]store.Change{nil, {set("a", "3"), set("b", "3")}} {
			_, err := l.store.Commit(l.Context(), expected, changes)
			l.wantError(err, store.ErrStale)
		}
	}
	l.wantRead(everything, at(2, set("a", "2")))
}

func testChanges(l *log) {
	first := l.commit(set("c", "1"), set("b", "1"), set("a", "1"))
	second := l.commit(set("b", "2"), remove("a"), set("d", "1"), set("b", "3"))
	l.wantChanges(second)
	l.wantChanges(first, at(5, remove("a")), at(6, set("d", "1")), at(7, set("b", "3")))
	l.wantChanges(store.Head{}, at(1, set("c", "1")), at(5, remove("a")), at(6, set("d", "1")), at(7, set("b", "3")))
	l.wantRead(everything, at(7, set("b", "3")), at(1, set("c", "1")), at(6, set("d", "1")))
}

func testForeignHead(l *log) {
	first := l.commit(set("a", "1"), set("b", "1"))
	second := l.commit(set("a", "2"))
	l.wantCannotFollow(store.Head{Revision: first.Revision, Token: second.Token})
	l.wantCannotFollow(store.Head{Revision: second.Revision, Token: first.Token})
	l.wantCannotFollow(store.Head{Revision: first.Revision - 1, Token: first.Token})
	l.wantCannotFollow(store.Head{Revision: second.Revision + 1, Token: second.Token})
}

func testPurge(l *log) {
	first := l.commit(set("a", "1"), set("b", "1"), set("c", "1"))
	second := l.commit(remove("a"))
	third := l.commit(remove("b"))
	l.must(l.store.Purge(l.Context(), second.Revision))
	l.must(l.store.Purge(l.Context(), 0)) // the floor never sinks
	l.reopen()
	l.wantCannotFollow(store.Head{})
	l.wantCannotFollow(first)
	l.wantChanges(second, at(5, remove("b")))

	// Nor does it pass the head, whose revision is not given out again.
	l.must(l.store.Purge(l.Context(), 1000))
	l.reopen()
	l.wantCannotFollow(second)
	l.wantRead(everything, at(3, set("c", "1")))
	l.commit(set("a", "2"))
	l.wantChanges(third, at(6, set("a", "2")))
}

func testVisitorError(l *log) {
	l.commit(set("a", "1"), set("b", "1"))
	enough, visits := errors.New("enough"), 0
	stop := func(store.Entry) error { visits++; return enough }
	const rounds = 50 // more than a backend has connections to leak
	for range rounds {
		_, err := l.store.Read(l.Context(), everything, stop)
		l.wantError(err, enough)
		_, err = l.store.Changes(l.Context(), store.Head{}, stop)
		l.wantError(err, enough)
	}
	if visits != 2*rounds {
		l.Fatalf("%d visits, want %d", visits, 2*rounds)
	}
}

func testCancelled(l *log) {
	l.commit(set("a", "1"))
	ctx, cancel := context.WithCancel(l.Context())
	cancel()
	_, err := l.store.Commit(ctx, l.head, []store.Change{set("a", "2")})
	l.wantError(err, context.Canceled)
	_, err = l.store.Read(ctx, everything, ignore)
	l.wantError(err, context.Canceled)
	_, err = l.store.Changes(ctx, store.Head{}, ignore)
	l.wantError(err, context.Canceled)
	_, err = l.store.Head(ctx)
	l.wantError(err, context.Canceled)
	_, err = l.store.Page(ctx, 0, 1, ignore)
	l.wantError(err, context.Canceled)
	_, err = l.store.CommitStream(ctx, l.head, streamOf(nil, set("a", "2")))
	l.wantError(err, context.Canceled)
	_, err = l.store.CommitLocked(ctx, l.head, ignore, deciding(set("a", "2")))
	l.wantError(err, context.Canceled)
	l.wantError(l.store.Purge(ctx, 1), context.Canceled)
	l.wantChanges(store.Head{}, at(1, set("a", "1")))
}

func testClosed(l *log) {
	l.must(l.store.Close())
	if _, err := l.store.Commit(l.Context(), l.head, []store.Change{set("a", "1")}); err == nil {
		l.Error("a closed store took a commit")
	}
	if _, err := l.store.Read(l.Context(), everything, ignore); err == nil {
		l.Error("a closed store was read")
	}
	if _, err := l.store.Wait(l.Context(), l.head); err == nil {
		l.Error("a closed store was waited for")
	}
	l.reopen()
	l.wantRead(everything)
}
