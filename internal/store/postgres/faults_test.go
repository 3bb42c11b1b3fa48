package postgres

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

type committer func(t *testing.T, s *Store, change store.Change) (store.Head, error)

// committers each write one change to an empty store.
var committers = map[string]committer{
	"Commit": func(t *testing.T, s *Store, change store.Change) (store.Head, error) {
		return s.Commit(t.Context(), store.Head{}, []store.Change{change})
	},
	"CommitLocked": func(t *testing.T, s *Store, change store.Change) (store.Head, error) {
		return s.CommitLocked(t.Context(), store.Head{}, ignore, deciding(change))
	},
	"CommitStream": func(t *testing.T, s *Store, change store.Change) (store.Head, error) {
		return s.CommitStream(t.Context(), store.Head{}, stream([]store.Change{change}))
	},
}

func TestRoundTrips(t *testing.T) {
	p := newProxy(t, postgrestest.URL(t))
	s := open(t, p.URL)
	head := store.Head{}
	want := func(name string, trips int64, call func() (store.Head, error)) {
		t.Helper()
		p.requests.Store(0)
		var err error
		head, err = call()
		must(t, err)
		if got := p.requests.Load(); got != trips {
			t.Errorf("%s takes %d round trips, want %d", name, got, trips)
		}
	}
	want("Head", 1, func() (store.Head, error) { return s.Head(t.Context()) })
	want("Commit", 1, func() (store.Head, error) { return s.Commit(t.Context(), head, []store.Change{filler("a", 1)}) })
	want("Changes", 1, func() (store.Head, error) { return s.Changes(t.Context(), store.Head{}, ignore) })
	want("CommitLocked", 2, func() (store.Head, error) {
		return s.CommitLocked(t.Context(), store.Head{}, ignore, deciding(filler("a", 1)))
	})
}

func TestCutCommit(t *testing.T) {
	for name, commit := range committers {
		t.Run(name+"/lost answer", func(t *testing.T) {
			p := newProxy(t, postgrestest.URL(t))
			s := open(t, p.URL)
			p.set(loseAnswer)
			head, err := commit(t, s, filler(bait, 1))
			must(t, err)
			if head.Revision != 1 || head != headOf(t, s) || p.trap.Load() != nil {
				t.Errorf("got head %v, and the store has %v", head, headOf(t, s))
			}
		})
		t.Run(name+"/lost request", func(t *testing.T) {
			p := newProxy(t, postgrestest.URL(t))
			s := open(t, p.URL)
			p.set(loseRequest)
			_, err := commit(t, s, filler(bait, 1))
			if stored := count(t, s) == 1; stored != (err == nil) || stored != (name == "Commit") || errors.Is(err, store.ErrUnknownOutcome) {
				t.Errorf("got error %v, and stored is %v", err, stored)
			}
		})
		t.Run(name+"/lost answer and database", func(t *testing.T) {
			p := newProxy(t, postgrestest.URL(t))
			s := open(t, p.URL)
			p.refusing.Store(true)
			p.set(loseAnswer)
			_, err := commit(t, s, filler(bait, 1))
			wantError(t, err, store.ErrUnknownOutcome)
			if _, err = commit(t, s, filler("unsent", 1)); err == nil || errors.Is(err, store.ErrUnknownOutcome) {
				t.Errorf("got error %v for a commit that was never sent", err)
			}
			p.refusing.Store(false)
			if got := count(t, s); got != 1 {
				t.Errorf("%d entries, want 1", got)
			}
		})
	}
}

// The head has moved on by the time that the writer asks what became of its commit.
func TestCutCommitIsOvertaken(t *testing.T) {
	for arrived, want := range map[bool]error{true: nil, false: store.ErrStale} {
		address := postgrestest.URL(t)
		p := newProxy(t, address)
		s, other := open(t, p.URL), open(t, address)
		p.set(func(c *proxied, request []byte) {
			defer c.server.Close()
			c.mute.Store(true)
			if arrived {
				_, _ = c.server.Write(request)
				_, _ = other.Wait(t.Context(), store.Head{})
			}
			_, _ = other.CommitLocked(t.Context(), store.Head{}, ignore, deciding(filler("other", 1)))
		})
		_, err := s.Commit(t.Context(), store.Head{}, []store.Change{filler(bait, 1)})
		wantError(t, err, want)
		if revision := headOf(t, s).Revision; (revision == 2) != arrived {
			t.Errorf("revision %d, where arrived is %v", revision, arrived)
		}
	}
}

// Each of these waits for a timeout, so they all run at once.
func TestStalls(t *testing.T) {
	t.Parallel()
	var group sync.WaitGroup
	defer group.Wait()
	for name, test := range map[string]func(*testing.T, string){
		"paused while deciding": testPausedWhileDeciding,
		"cut off in a request":  testCutOffInRequest,
		"paused in an answer":   testPausedInAnswer,
		"slow stream":           testSlowStream,
		"slow visitor":          testSlowVisitor,
		"silent database":       testSilentDatabase,
	} {
		group.Go(func() { t.Run(name, func(t *testing.T) { test(t, postgrestest.URL(t)) }) })
		group.Go(func() {
			t.Run(name+" through PgBouncer", func(t *testing.T) { test(t, postgrestest.Bouncer(t, postgrestest.URL(t))) })
		})
	}
}

// wantOvertaken has another node write while a writer stalls with the lock.
func wantOvertaken(t *testing.T, other *Store, stalling func(stall func()) error) {
	stalled, resume, ended := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	go func() { ended <- stalling(sync.OnceFunc(func() { close(stalled); <-resume })) }()
	<-stalled
	head, err := other.Commit(t.Context(), headOf(t, other), []store.Change{filler("other", 1)})
	close(resume)
	must(t, err)
	if err := <-ended; err == nil || errors.Is(err, store.ErrUnknownOutcome) || headOf(t, other) != head {
		t.Errorf("the stalled writer got error %v, and the head is %v, want %v", err, headOf(t, other), head)
	}
}

func testPausedWhileDeciding(t *testing.T, address string) {
	s := open(t, address)
	wantOvertaken(t, open(t, address), func(stall func()) error {
		_, err := s.CommitLocked(t.Context(), store.Head{}, ignore, func(store.Head) ([]store.Change, error) {
			stall()
			return []store.Change{filler("late", 1)}, nil
		})
		return err
	})
}

func testCutOffInRequest(t *testing.T, address string) {
	p := newProxy(t, address)
	s, other := open(t, p.URL), open(t, address)
	wantOvertaken(t, other, func(stall func()) error {
		p.set(func(c *proxied, request []byte) {
			part, _, _ := bytes.Cut(request, []byte(bait))
			_, _ = c.server.Write(part)
			time.Sleep(lockAttempt / 2) // for the server to take the lock
			stall()
			_ = c.server.Close()
		})
		_, err := s.Commit(t.Context(), store.Head{}, []store.Change{filler(bait, 1)})
		return err
	})
}

// The answer is more than the network holds, so the server is stuck sending it.
func testPausedInAnswer(t *testing.T, address string) {
	s := open(t, address)
	for i := range 8 {
		write(t, s, filler(fmt.Sprint(i), 4<<20))
	}
	wantOvertaken(t, open(t, address), func(stall func()) error {
		_, err := s.CommitLocked(t.Context(), store.Head{}, func(store.Entry) error { stall(); return nil }, deciding(filler("late", 1)))
		return err
	})
}

func testSlowStream(t *testing.T, address string) {
	s, other := open(t, address), open(t, address)
	_, err := s.CommitStream(t.Context(), store.Head{}, func(yield func(store.Change, error) bool) {
		_, err := other.Commit(t.Context(), store.Head{}, []store.Change{filler("other", 1)})
		wantError(t, err, errBusy)
		count(t, open(t, address))
		yield(filler("slow", 1), nil)
	})
	must(t, err)
}

func testSlowVisitor(t *testing.T, address string) {
	s := open(t, address)
	write(t, s, filler("a", 1), filler("b", 1<<20))
	pause := sync.OnceFunc(func() { time.Sleep(readSilence + time.Second) })
	_, err := s.Read(t.Context(), store.Range{}, func(store.Entry) error { pause(); return nil })
	must(t, err)
}

func testSilentDatabase(t *testing.T, address string) {
	p := newProxy(t, address)
	reader, writer := open(t, p.URL), open(t, p.URL)
	count(t, reader)
	p.deaf.Store(true)
	var group sync.WaitGroup
	for i, call := range []func() (store.Head, error){
		func() (store.Head, error) { return reader.Head(t.Context()) },
		func() (store.Head, error) { return reader.Wait(t.Context(), store.Head{}) },
		func() (store.Head, error) { return reader.Read(t.Context(), store.Range{}, ignore) },
		func() (store.Head, error) { return committers["CommitLocked"](t, writer, filler("a", 1)) },
	} {
		group.Go(func() {
			if _, err := call(); !errors.Is(err, errSilent) {
				t.Errorf("call %d got error %v", i, err)
			}
		})
	}
	group.Wait()
	p.deaf.Store(false)
	write(t, writer, filler("a", 1))
	count(t, reader)
}

// One cluster goes through all that can befall a server.
func TestServerFaults(t *testing.T) {
	t.Parallel()
	// Left to itself, this server would hold commits in memory for ten seconds.
	cluster := postgrestest.New(t, "synchronous_commit=off", "wal_writer_delay=10s")
	address := cluster.URL(t)
	postgrestest.Exec(t, address, `ALTER ROLE CURRENT_USER SET synchronous_commit = off;
		ALTER ROLE CURRENT_USER SET default_transaction_isolation = 'repeatable read'`)
	s := open(t, address)

	t.Run("crash", func(t *testing.T) {
		head := write(t, s, filler("a", 1))
		count(t, s)
		cluster.Crash(t)
		cluster.Start(t)
		// No call notices that its connection has died.
		if count(t, s) != 1 || headOf(t, s) != head {
			t.Errorf("the head is %v, want %v", headOf(t, s), head)
		}
	})
	t.Run("put back", func(t *testing.T) {
		putBack := cluster.Save(t)
		lost := write(t, s, filler("b", 1))
		putBack()
		_, err := s.Commit(t.Context(), lost, []store.Change{filler("c", 1)})
		wantError(t, err, store.ErrStale)
		write(t, s, filler("b", 1))
		_, err = s.Changes(t.Context(), lost, ignore)
		wantError(t, err, store.ErrCannotFollow)
	})
	t.Run("full disk", func(t *testing.T) {
		large := store.Change{Key: "large", Value: make([]byte, 3<<20)}
		_, _ = rand.Read(large.Value)
		limitFiles(t, cluster.PID(), 2<<20)
		s := open(t, address)
		head := headOf(t, s)
		_, err := s.Commit(t.Context(), head, []store.Change{{Key: "a"}, large})
		if err == nil || errors.Is(err, store.ErrUnknownOutcome) || headOf(t, s) != head || count(t, s) != 2 {
			t.Fatalf("got error %v, and %d entries", err, count(t, s))
		}
		write(t, s, filler("b", 2))
	})
	t.Run("failover", func(t *testing.T) {
		next := cluster.Standby(t)
		_, err := Open(t.Context(), postgrestest.Via(t, address, next.Addr()))
		wantError(t, err, ErrStandby)
		both := open(t, postgrestest.Via(t, address, next.Addr()+","+cluster.Addr()))
		bounced := open(t, postgrestest.Bouncer(t, address))
		head := write(t, both, filler("c", 1))

		cluster.Demote(t)
		next.Promote(t)
		for _, old := range []*Store{s, bounced} {
			_, err = old.Head(t.Context())
			wantError(t, err, ErrStandby)
			_, err = old.Read(t.Context(), store.Range{}, ignore)
			wantError(t, err, ErrStandby)
			_, err = old.Commit(t.Context(), head, []store.Change{filler("d", 1)})
			wantError(t, err, ErrStandby)
		}
		_, err = both.Commit(t.Context(), head, []store.Change{filler("d", 1)})
		must(t, err)
	})
}
