package registry

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
)

const (
	// headTimeout is for one try. A store is away once two have run out.
	headTimeout = time.Second
	// probeInterval is the longest pause between checks, so that an idle node
	// notices an outage, and its end.
	probeInterval = 200 * time.Millisecond
)

// checker lets all requests that are waiting share one look at the store's head.
type checker struct {
	mu sync.Mutex
	// next has not begun, so its answer is good for whoever joins it now.
	next   *round
	wanted chan struct{}
	// contact ends when the store is found away, and takes the writes in hand with it.
	contact atomic.Pointer[contact]
	// confirmed is when the last round that succeeded began.
	confirmed atomic.Pointer[time.Time]
}

type round struct {
	done chan struct{}
	err  error
}

type contact struct {
	context.Context
	lose context.CancelFunc
}

func newContact() *contact {
	ctx, lose := context.WithCancel(context.Background())
	return &contact{ctx, lose}
}

// StoreIsAway reports whether the last check of a shared store failed.
func (r *Registry) StoreIsAway() bool { return r.checker.contact.Load().Err() != nil }

// Fresh returns a snapshot with every write that any node had acknowledged when
// the call began. It fails, as Unavailable, while the store is away; a read that
// can be served from memory then uses [Registry.View]. It is narrowed to the caller.
func (r *Registry) Fresh(ctx context.Context) (*Snapshot, error) {
	s, err := r.freshWhole(ctx)
	if err != nil {
		return nil, err
	}
	return s.For(ctx), nil
}

func (r *Registry) freshWhole(ctx context.Context) (*Snapshot, error) {
	if r.shared {
		if r.StoreIsAway() {
			return nil, errAway
		}
		if err := r.check(ctx); err != nil {
			return nil, err
		}
	}
	return r.snapshot(), nil
}

// check waits for a round that begins after the call.
func (r *Registry) check(ctx context.Context) error {
	c := &r.checker
	c.mu.Lock()
	if c.next == nil {
		c.next = &round{done: make(chan struct{})}
		signal(c.wanted)
	}
	joined := c.next
	c.mu.Unlock()
	select {
	case <-joined.done:
		return joined.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// signal wakes the reader of a channel with room for one.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (r *Registry) runChecker(ctx context.Context) {
	c := &r.checker
	probe := time.NewTimer(probeInterval)
	defer probe.Stop()
	if !r.shared {
		probe.Stop()
	}
	for {
		select {
		case <-c.wanted:
		case <-probe.C:
		case <-ctx.Done():
			closed := &round{done: make(chan struct{}), err: errClosing}
			close(closed.done)
			c.begin(closed).end(errClosing)
			return
		}
		// On one core, requests that are ready only get to join if the checker yields.
		runtime.Gosched()
		begun, began := c.begin(nil), time.Now()
		err := r.sync(ctx)
		if r.shared && ctx.Err() == nil {
			r.noteContact(err)
			probe.Reset(probeInterval)
		}
		if err != nil {
			begun.end(errAway)
			if r.shared {
				// Those who came meanwhile need not wait for a timeout of their own.
				c.begin(nil).end(errAway)
			}
			continue
		}
		c.confirmed.Store(&began)
		begun.end(nil)
		if r.snapshot().counters.lastID < r.highestID() {
			signal(r.counterBehind)
		}
	}
}

// begin takes the round that requests have joined, if any did.
func (c *checker) begin(next *round) (begun *round) {
	c.mu.Lock()
	defer c.mu.Unlock()
	begun, c.next = c.next, next
	select {
	case <-c.wanted:
	default:
	}
	return begun
}

func (r *round) end(err error) {
	if r != nil {
		r.err = err
		close(r.done)
	}
}

// sync brings the published snapshot up to the store's head. It tries again, since
// one dead connection, or a pause of this process, is no outage.
func (r *Registry) sync(ctx context.Context) (err error) {
	const mostTries, mostTimeouts = 4, 2
	for tries, timeouts := 0, 0; tries < mostTries && timeouts < mostTimeouts; tries++ {
		began, before := time.Now(), r.snapshot().head
		var head store.Head
		if head, err = r.head(ctx); err == nil && head != before && head != r.snapshot().head {
			err = r.catchUp(ctx)
		}
		if err == nil || errors.Is(ctx.Err(), context.Canceled) {
			break
		}
		if time.Since(began) >= headTimeout {
			timeouts++
		}
	}
	return err
}

func (r *Registry) head(ctx context.Context) (store.Head, error) {
	ctx, cancel := context.WithTimeout(ctx, headTimeout)
	defer cancel()
	return r.store.Head(ctx)
}

func (r *Registry) noteContact(err error) {
	switch wasAway := r.StoreIsAway(); {
	case err != nil && !wasAway:
		r.log.Error("the store is away: serving what is in memory, and refusing the rest", "error", err)
		r.checker.contact.Load().lose()
	case err == nil && wasAway:
		r.log.Info("the store is back")
		r.checker.contact.Store(newContact())
	}
}
