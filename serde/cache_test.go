package serde

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// source is a loader that takes a second.
type source struct {
	calls int
	err   error
}

func (s *source) load(ctx context.Context) (*int, error) {
	s.calls++
	time.Sleep(time.Second)
	return new(s.calls), errors.Join(s.err, ctx.Err())
}

func TestAMissIsFetchedOnceThoughTheFirstCallerLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, s := newCache[string, int](limits{size: 1}), new(source)
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := c.fill(impatient, "a", s.load); !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
		var waiters sync.WaitGroup
		for range 50 {
			waiters.Go(func() {
				if value, err := c.fill(t.Context(), "a", s.load); err != nil || *value != 1 {
					t.Error(value, err)
				}
			})
		}
		if waiters.Wait(); s.calls != 1 {
			t.Errorf("%d calls", s.calls)
		}
	})
}

func TestFailuresAreRememberedBrieflyAndEvictNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, bad := newCache[int, int](limits{size: 4, failureTTL: time.Second}), &source{err: errors.New("down")}
		_, _ = c.fill(t.Context(), -1, new(source).load)
		for key := range 20 {
			for range 3 {
				if _, err := c.fill(t.Context(), key, bad.load); !errors.Is(err, bad.err) {
					t.Fatal(err)
				}
			}
		}
		if bad.calls != 20 || len(c.failures) > 4 || c.get(-1) == nil {
			t.Errorf("%d calls, %d failures kept", bad.calls, len(c.failures))
		}
		time.Sleep(time.Second)
		if _, err := c.fill(t.Context(), 19, new(source).load); err != nil {
			t.Error(err)
		}
	})
}

func TestTheCacheIsBoundedAndKeepsWhatIsUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache[int, int](limits{size: 8})
		for key := range 100 {
			_, _ = c.fill(t.Context(), key, new(source).load)
			if c.get(0) == nil || c.newest().key != key || len(c.current.Load().entries) > 8 {
				t.Fatalf("after key %d: %v", key, c.current.Load().entries)
			}
		}
	})
}

func TestARefreshSurvivesAnOutageButNotAMisfit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, s := newCache[string, int](limits{size: 1, refreshAfter: time.Minute}), new(source)
		_, _ = c.fill(t.Context(), "a", s.load)
		refreshed := func(err error) *int {
			time.Sleep(2 * time.Minute)
			synctest.Wait()
			s.err = err
			if c.get("a") == nil {
				t.Fatal("a stale value was not served")
			}
			time.Sleep(2 * time.Second)
			return c.get("a")
		}
		if got := *refreshed(errors.New("down")); got != 1 {
			t.Errorf("in an outage: %d", got)
		}
		if got := *refreshed(nil); got != 3 {
			t.Errorf("after the outage: %d", got)
		}
		if refreshed(ErrRule) != nil {
			t.Error("a new rule is passed over")
		}
	})
}
