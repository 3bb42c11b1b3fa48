package registry

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func twoCoreGate() *gate {
	g := newGate(1)
	g.places, g.placesEach = 3, 2
	return g
}

func workAt(t *testing.T, g *gate, caller string, length time.Duration, done func()) {
	go func() {
		leave, err := g.enter(WithCaller(t.Context(), Caller{Name: caller}))
		if err != nil {
			t.Error(err)
			return
		}
		time.Sleep(length)
		done()
		leave()
	}()
	synctest.Wait()
}

func expectLoad(t *testing.T, g *gate, running, waiting int) {
	t.Helper()
	synctest.Wait()
	if r, w := g.load(); r != running || w != waiting {
		t.Errorf("%d run and %d wait, want %d and %d", r, w, running, waiting)
	}
}

func TestAFloodKeepsToTheCostlyPlacesAndQuickWorkPassesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := twoCoreGate()
		for range 10 {
			workAt(t, g, "flood", time.Second, runtime.Gosched)
		}
		expectLoad(t, g, 2, 8)
		workAt(t, g, "quick", time.Millisecond, runtime.Gosched)
		expectLoad(t, g, 3, 8)
		time.Sleep(1500 * time.Millisecond)
		expectLoad(t, g, 1, 7)
		time.Sleep(time.Minute)
		for range 2 {
			workAt(t, g, "flood", time.Millisecond, runtime.Gosched)
		}
		expectLoad(t, g, 2, 0)
		time.Sleep(time.Second)
		expectLoad(t, g, 0, 0)
		if len(g.workers) > 0 {
			t.Errorf("workers are left: %v", g.workers)
		}
	})
}

func TestLadenRequestsEndBeforeMoreBegin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := twoCoreGate()
		var held, most atomic.Int64
		step := func(ctx context.Context, change int64) {
			leave, err := g.enter(ctx)
			if err != nil {
				t.Error(err)
				return
			}
			defer leave()
			time.Sleep(time.Second)
			most.Store(max(most.Load(), held.Add(change)))
		}
		for range 32 {
			go func() {
				step(t.Context(), +1)
				step(laden(t.Context()), -1)
			}()
		}
		time.Sleep(2 * time.Minute)
		if limit := int64(2 * g.placesEach); held.Load() != 0 || most.Load() > limit {
			t.Errorf("%d requests held a parsed schema at once, and %d still do; want at most %d", most.Load(), held.Load(), limit)
		}
	})
}

func TestCostlyCallersTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := twoCoreGate()
		workAt(t, g, "a", time.Second, runtime.Gosched)
		workAt(t, g, "b", time.Second, runtime.Gosched)
		time.Sleep(2 * time.Second)
		finished, callers := make(chan string), []string{"a", "a", "a", "a", "b", "b"}
		for _, caller := range callers {
			workAt(t, g, caller, time.Second, func() { finished <- caller })
		}
		var order []string
		for range callers {
			order = append(order, <-finished)
		}
		if want := []string{"a", "a", "b", "a", "b", "a"}; !slices.Equal(order, want) {
			t.Errorf("got %v, want %v", order, want)
		}
	})
}

func TestAClientThatLeavesGivesUpItsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := twoCoreGate()
		for _, caller := range []string{"a", "b", "c"} {
			workAt(t, g, caller, time.Second, runtime.Gosched)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := g.enter(pastGate(ctx)); err != nil {
			t.Errorf("work that has a place waited: %v", err)
		}
		if _, err := g.enter(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		expectLoad(t, g, 3, 0)
		time.Sleep(time.Minute)
		expectLoad(t, g, 0, 0)
	})
}
