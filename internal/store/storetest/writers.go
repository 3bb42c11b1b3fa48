package storetest

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
)

// streamOf yields changes from one reused buffer, and then the error, if any.
func streamOf(failure error, changes ...store.Change) iter.Seq2[store.Change, error] {
	return func(yield func(store.Change, error) bool) {
		buffer := []byte{}
		for _, change := range changes {
			if change.Value != nil {
				buffer = append(buffer[:0], change.Value...)
				change.Value = buffer
			}
			if !yield(change, nil) {
				return
			}
		}
		if failure != nil {
			yield(store.Change{}, failure)
		}
	}
}

func deciding(changes ...store.Change) store.Decider {
	return func(store.Head) ([]store.Change, error) { return changes, nil }
}

// bulk is more than a backend sends at once.
func bulk() (changes []store.Change) {
	for i := range 100 {
		changes = append(changes, set(fmt.Sprintf("%03d", i), strings.Repeat(fmt.Sprintf("%03d", i), 20_000)))
	}
	return changes
}

func testStream(l *log) {
	before := l.commit(set("a", "1"))
	_, err := l.store.CommitStream(l.Context(), store.Head{}, streamOf(nil, set("a", "2")))
	l.wantError(err, store.ErrStale)
	head, err := l.store.CommitStream(l.Context(), before, streamOf(nil))
	l.must(err)
	l.compare(head, nil, nil)

	changes := append(bulk(), remove("a"), set("000", ""))
	l.head, err = l.store.CommitStream(l.Context(), before, func(yield func(store.Change, error) bool) {
		streamOf(nil, changes...)(yield)
		l.wantRead(everything, at(1, set("a", "1")))
		l.wantHead()
	})
	l.must(err)
	var want []store.Entry
	for i, change := range changes {
		want = append(want, at(int64(i)+2, change))
	}
	l.reopen()
	l.wantChanges(before, want[1:]...)
}

func testFailedStream(l *log) {
	l.commit(set("000", "1"))
	cut := errors.New("cut short")
	_, err := l.store.CommitStream(l.Context(), l.head, streamOf(cut, bulk()...))
	l.wantError(err, cut)
	l.wantChanges(store.Head{}, at(1, set("000", "1")))
	l.commit(set("b", "1"))
}

func testLocked(l *log) {
	first := l.commit(set("a", "1"))
	l.commit(remove("a"), set("b", "1"))
	var missed []store.Entry
	head, err := l.store.CommitLocked(l.Context(), first, collect(&missed), func(head store.Head) ([]store.Change, error) {
		l.compare(head, missed, []store.Entry{at(2, remove("a")), at(3, set("b", "1"))})
		return []store.Change{set("c", "1")}, nil
	})
	l.must(err)
	l.head = head

	head, err = l.store.CommitLocked(l.Context(), first, ignore, deciding())
	l.must(err)
	l.compare(head, nil, nil)
	refusal := errors.New("no")
	_, err = l.store.CommitLocked(l.Context(), first, ignore, func(store.Head) ([]store.Change, error) { return []store.Change{set("d", "1")}, refusal })
	l.wantError(err, refusal)
	_, err = l.store.CommitLocked(l.Context(), first, func(store.Entry) error { return refusal }, deciding(set("d", "1")))
	l.wantError(err, refusal)
	_, err = l.store.CommitLocked(l.Context(), store.Head{Revision: first.Revision}, ignore, deciding(set("d", "1")))
	l.wantError(err, store.ErrCannotFollow)

	l.commit(set("e", "1"))
	l.wantRead(everything, at(3, set("b", "1")), at(4, set("c", "1")), at(5, set("e", "1")))
}

func testLockedWritersNeverLose(l *log) {
	const writers, each = 8, 10
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			var head store.Head
			var tally string
			for range each {
				var err error
				head, err = l.store.CommitLocked(l.Context(), head,
					func(entry store.Entry) error { tally = string(entry.Value); return nil },
					func(store.Head) ([]store.Change, error) {
						tally += "|"
						return []store.Change{set("tally", tally)}, nil
					})
				if err != nil {
					l.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	var err error
	l.head, err = l.store.Head(l.Context())
	l.must(err)
	l.wantRead(everything, at(writers*each, set("tally", strings.Repeat("|", writers*each))))
}

func testWait(l *log) {
	known := l.commit(set("a", "1"))
	for _, other := range []store.Head{{}, {Revision: known.Revision}, {Revision: 100}} {
		head, err := l.store.Wait(l.Context(), other)
		l.must(err)
		l.compare(head, nil, nil)
	}

	var woken store.Head
	ended := make(chan error)
	go func() {
		var err error
		woken, err = l.store.Wait(l.Context(), known)
		ended <- err
	}()
	brief, cancel := context.WithTimeout(l.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := l.store.Wait(brief, known)
	l.wantError(err, context.DeadlineExceeded)
	l.commit(set("a", "2"))
	l.must(<-ended)
	l.compare(woken, nil, nil)
}
