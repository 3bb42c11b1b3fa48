package registry

import (
	"container/list"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"
)

// A caller whose work once took costlyWork counts as costly for costlyFor. The
// size of a schema cannot tell: a small one may use up a checker's whole budget.
const (
	costlyWork = 50 * time.Millisecond
	costlyFor  = 10 * time.Second
)

// gate bounds the parsing and comparing that run at once, so that reads, which
// do not pass it, find a core. Waiting callers take turns. Costly ones share a few
// of the places, and no caller gets them all, so quick work need not wait for slow.
type gate struct {
	places, placesEach, costlyPlaces int

	mu                     sync.Mutex
	running, runningCostly int
	workers                map[string]*worker
	costlyUntil            map[string]time.Time
	// line has the workers that wait, with the one whose turn is next in front.
	line []*worker
}

// worker is a caller with work at the gate.
type worker struct {
	name    string
	running int
	waiting list.List // of *place
}

type place struct {
	worker *worker
	costly bool
	given  chan struct{}
}

// newGate takes 0 for half of the cores.
func newGate(costlyPlaces int) *gate {
	cores := runtime.GOMAXPROCS(0)
	if costlyPlaces == 0 {
		costlyPlaces = max(cores/2, 1)
	}
	each := max(cores, costlyPlaces)
	return &gate{places: each + 1, placesEach: each, costlyPlaces: costlyPlaces, workers: map[string]*worker{}, costlyUntil: map[string]time.Time{}}
}

// AnonymousName is that of every caller without credentials.
const AnonymousName = "(anonymous)"

type (
	pastGateKey struct{}
	ladenKey    struct{}
	clientKey   struct{}
)

// WithClient names where requests come from, which tells callers without a name
// apart when they take turns at expensive work.
func WithClient(ctx context.Context, address string) context.Context {
	return context.WithValue(ctx, clientKey{}, address)
}

// WorkerName tells apart those who share out the server: a caller by its name, or else by its address.
func WorkerName(ctx context.Context) string {
	if caller, _ := CallerOf(ctx); caller.Name != "" && caller.Name != AnonymousName {
		return "caller " + caller.Name
	}
	address, _ := ctx.Value(clientKey{}).(string)
	return address
}

// pastGate is for work that must not wait: it has a place, or holds the store's lock.
func pastGate(ctx context.Context) context.Context {
	return context.WithValue(ctx, pastGateKey{}, true)
}

// laden is for a request that holds much memory until it ends. It goes before the
// caller's others, which would all be parsed before the first of them is judged.
func laden(ctx context.Context) context.Context {
	return context.WithValue(ctx, ladenKey{}, true)
}

// enter waits for a place, and fails only if ctx ends. Work that may come to the
// gate again before it leaves must go on with [pastGate].
func (g *gate) enter(ctx context.Context) (leave func(), err error) {
	if ctx.Value(pastGateKey{}) != nil {
		return func() {}, nil
	}
	p, queued := g.ask(WorkerName(ctx), ctx.Value(ladenKey{}) != nil)
	if queued != nil {
		select {
		case <-p.given:
		case <-ctx.Done():
			g.withdraw(p, queued)
			return nil, ctx.Err()
		}
	}
	began := time.Now()
	return func() {
		took := time.Since(began)
		g.mu.Lock()
		defer g.mu.Unlock()
		g.free(p, took)
	}, nil
}

// Work waits until the caller may spend a core on something outside the registry,
// such as decoding a large request. It must leave before it calls the registry again.
func (r *Registry) Work(ctx context.Context) (leave func(), err error) {
	return r.parser.gate.enter(ctx)
}

// ask returns a place, with its spot in the caller's queue unless it is free now.
func (g *gate) ask(name string, goesFirst bool) (*place, *list.Element) {
	g.mu.Lock()
	defer g.mu.Unlock()
	w := g.workers[name]
	if w == nil {
		w = &worker{name: name}
		g.workers[name] = w
	}
	p := &place{worker: w}
	if w.waiting.Len() == 0 {
		if g.take(p) {
			return p, nil
		}
		g.line = append(g.line, w)
	}
	p.given = make(chan struct{})
	if goesFirst {
		return p, w.waiting.PushFront(p)
	}
	return p, w.waiting.PushBack(p)
}

func (g *gate) take(p *place) bool {
	until, known := g.costlyUntil[p.worker.name]
	p.costly = known && time.Now().Before(until)
	if g.running == g.places || p.worker.running == g.placesEach || p.costly && g.runningCostly == g.costlyPlaces {
		return false
	}
	g.count(p, +1)
	return true
}

func (g *gate) count(p *place, step int) {
	g.running += step
	p.worker.running += step
	if p.costly {
		g.runningCostly += step
	}
}

func (g *gate) free(p *place, took time.Duration) {
	g.count(p, -1)
	if took >= costlyWork {
		now := time.Now()
		g.forgetCostly(now)
		g.costlyUntil[p.worker.name] = now.Add(costlyFor)
	}
	g.forgetIfDone(p.worker)
	for i := 0; i < len(g.line) && g.running < g.places; {
		w := g.line[i]
		next := w.waiting.Front()
		if !g.take(next.Value.(*place)) {
			i++
			continue
		}
		close(w.waiting.Remove(next).(*place).given)
		if g.line = slices.Delete(g.line, i, i+1); w.waiting.Len() > 0 {
			g.line = append(g.line, w)
		}
	}
}

func (g *gate) withdraw(p *place, queued *list.Element) {
	g.mu.Lock()
	defer g.mu.Unlock()
	select {
	case <-p.given:
		g.free(p, 0)
	default:
		if p.worker.waiting.Remove(queued); p.worker.waiting.Len() == 0 {
			g.line = slices.DeleteFunc(g.line, func(w *worker) bool { return w == p.worker })
		}
		g.forgetIfDone(p.worker)
	}
}

func (g *gate) forgetIfDone(w *worker) {
	if w.running == 0 && w.waiting.Len() == 0 {
		delete(g.workers, w.name)
	}
}

// Strained reports whether any caller counts as costly.
func (r *Registry) Strained() bool {
	g := r.parser.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	g.forgetCostly(time.Now())
	return g.runningCostly > 0 || len(g.costlyUntil) > 0
}

func (g *gate) forgetCostly(now time.Time) {
	maps.DeleteFunc(g.costlyUntil, func(_ string, until time.Time) bool { return until.Before(now) })
}

func (g *gate) load() (running, waiting int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, w := range g.line {
		waiting += w.waiting.Len()
	}
	return g.running, waiting
}
