package storetest

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/stempel-registry/stempel/internal/store"
)

// A read that is under way neither holds a commit up nor sees it.
func testReadSeesOneMoment(l *log) {
	before := l.commit(set("a", "1"), set("b", "1"), set("c", "1"))
	var got []store.Entry
	head, err := l.store.Read(l.Context(), everything, func(entry store.Entry) error {
		l.commit(remove("b"), set("c", "2"), set("d", "2"))
		return collect(&got)(entry)
	})
	l.must(err)
	l.head = before
	l.compare(head, got, []store.Entry{at(1, set("a", "1")), at(2, set("b", "1")), at(3, set("c", "1"))})
}

func testRacingWriters(l *log) {
	const writers, each = 8, 10
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for done := 0; done < each; {
				switch err := l.increment(); {
				case err == nil:
					done++
				case !errors.Is(err, store.ErrStale):
					l.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	var got []store.Entry
	_, err := l.store.Read(l.Context(), everything, collect(&got))
	l.must(err)
	if len(got) != 1 || len(got[0].Value) != writers*each {
		l.Fatalf("got %v, want one tally of %d", got, writers*each)
	}
}

// increment adds a stroke to a tally.
func (l *log) increment() error {
	var tally string
	head, err := l.store.Read(l.Context(), everything, func(entry store.Entry) error {
		tally = string(entry.Value)
		return nil
	})
	if err != nil {
		return err
	}
	_, err = l.store.Commit(l.Context(), head, []store.Change{set("tally", tally+"|")})
	return err
}

// testAgainstModel plays a random history on the store and on a map.
func testAgainstModel(l *log) {
	random := rand.New(rand.NewPCG(1, 2))
	model := map[string]store.Entry{}
	heads, floor := []store.Head{{}}, int64(0)
	for range 200 {
		switch random.IntN(20) {
		case 0:
			l.reopen()
		case 1:
			upTo := random.Int64N(l.head.Revision + 1)
			l.must(l.store.Purge(l.Context(), upTo))
			floor = max(floor, upTo)
		default:
			changes := randomChanges(random)
			for i, change := range changes {
				model[change.Key] = at(l.head.Revision+int64(i)+1, change)
			}
			heads = append(heads, l.commit(changes...))
		}
		live := slices.SortedFunc(maps.Values(model), func(a, b store.Entry) int { return cmp.Compare(a.Key, b.Key) })
		l.wantRead(everything, slices.DeleteFunc(live, func(e store.Entry) bool { return e.Value == nil })...)
		inOrder := slices.SortedFunc(maps.Values(model), func(a, b store.Entry) int { return cmp.Compare(a.Revision, b.Revision) })
		l.wantLoad("3", slices.DeleteFunc(slices.Clone(inOrder), func(e store.Entry) bool { return e.Value == nil || e.Key >= "3" })...)

		since := heads[random.IntN(len(heads))]
		if since.Revision < floor {
			l.wantCannotFollow(since)
			continue
		}
		l.wantChanges(since, slices.DeleteFunc(inOrder, func(e store.Entry) bool { return e.Revision <= since.Revision })...)
	}
}

func randomChanges(random *rand.Rand) []store.Change {
	changes := make([]store.Change, 1+random.IntN(8))
	for i := range changes {
		key := strconv.Itoa(random.IntN(40))
		changes[i] = remove(key)
		if random.IntN(4) > 0 {
			changes[i] = set(key, strings.Repeat(key, random.IntN(3000)))
		}
	}
	return changes
}
