package registry

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
)

// sharedStore is one node's way to a store. It hears of no change unless it asks.
type sharedStore struct {
	store.Store
	heads atomic.Int32
	// gate holds up each look at the head, after it was taken.
	gate sync.RWMutex
}

func (*sharedStore) Shared() bool { return true }

func (s *sharedStore) Head(ctx context.Context) (store.Head, error) {
	head, err := s.Store.Head(ctx)
	s.heads.Add(1)
	s.gate.RLock()
	defer s.gate.RUnlock()
	return head, err
}

func (*sharedStore) Wait(ctx context.Context, _ store.Head) (store.Head, error) {
	<-ctx.Done()
	return store.Head{}, ctx.Err()
}

func TestRequestsShareACheckThatBeganAfterThem(t *testing.T) {
	data := openStore(t)
	link := &sharedStore{Store: data}
	writer, reader := openRegistry(t, data), openRegistry(t, link)
	link.gate.Lock()
	for link.heads.Load() == 0 {
		signal(reader.checker.wanted)
		time.Sleep(time.Millisecond)
	}
	wantID(t, writer, registration("a", `"int"`), 1)

	const requests = 200
	var started, ended sync.WaitGroup
	started.Add(requests)
	for range requests {
		ended.Go(func() {
			started.Done()
			if s, err := reader.Fresh(t.Context()); err != nil || s.subject(ParseName("a")) == nil {
				t.Errorf("the check that was under way was taken as fresh: %v", err)
			}
		})
	}
	started.Wait()
	link.gate.Unlock()
	ended.Wait()
	if heads := link.heads.Load(); heads > requests/10 {
		t.Errorf("%d requests made %d checks", requests, heads)
	}
}

// overtakenStore has another node write before each of this node's commits.
type overtakenStore struct {
	sharedStore
	overtake func()
}

func (s *overtakenStore) Commit(ctx context.Context, expected store.Head, changes []store.Change) (store.Head, error) {
	s.overtake()
	return s.Store.Commit(ctx, expected, changes)
}

func (s *overtakenStore) CommitLocked(ctx context.Context, since store.Head, visit store.Visitor, decide store.Decider) (store.Head, error) {
	s.overtake()
	return s.Store.CommitLocked(ctx, since, visit, decide)
}

func TestOtherNodesCannotOvertakeARequestForEver(t *testing.T) {
	const forEver = 100
	for subject, mostWrites := range map[string]int{"another": 2, "same": 2*(mostLosses+1) + 1} {
		data := openStore(t)
		quick, writes := openRegistry(t, data), 0
		slow := openRegistry(t, &overtakenStore{sharedStore{Store: data}, func() {
			if writes < forEver {
				writes++
				text := fmt.Sprintf(`{"type":"record","name":"R","fields":[{"name":"f%d","type":"int","default":0}]}`, writes)
				if _, err := quick.Register(t.Context(), registration(subject, text)); err != nil {
					t.Error(err)
				}
			}
		}})
		got, err := slow.Register(t.Context(), registration("same", `{"type":"record","name":"R","fields":[]}`))
		if err != nil || writes > mostWrites || got.Schema.ID != writes+1 {
			t.Errorf("got %+v, %v after %d writes to %s subject", got.Version, err, writes, subject)
		}
	}
}

func TestAKnownIDAndAStoreOfOnesOwnNeedNoCheck(t *testing.T) {
	link := &sharedStore{Store: openStore(t)}
	r := openRegistry(t, link)
	wantID(t, r, registration("a", `"int"`), 1)
	link.gate.Lock()
	defer link.gate.Unlock()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if view, _, err := r.ViewOfID(ctx, 1, ParseName("a")); err != nil || view.doubt != nil {
		t.Errorf("a known id was checked: %v, %v", err, view.doubt)
	}
	if _, _, err := r.ViewOfID(ctx, 2, defaultScope); !errors.Is(err, context.Canceled) {
		t.Errorf("an unknown id was not checked: %v", err)
	}
	if _, err := openRegistry(t, link.Store).Fresh(ctx); err != nil {
		t.Errorf("a store that is not shared was checked: %v", err)
	}
}
