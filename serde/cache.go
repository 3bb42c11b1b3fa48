package serde

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// loadTimeout ends a load that no caller's context can end.
const loadTimeout = time.Minute

// cache is a bounded map that readers use without a lock or a clock. Writers,
// which have just waited for the network, copy it.
type cache[K comparable, V any] struct {
	limits
	current atomic.Pointer[generation[K, V]]

	mu      sync.Mutex
	loading map[K]*flight[V]
	// Failures are kept apart, so that a flood of unknown ids evicts no schema.
	failures map[K]failure
}

type limits struct {
	size       int
	failureTTL time.Duration
	// refreshAfter is zero for entries that never change.
	refreshAfter time.Duration
}

type generation[K comparable, V any] struct {
	newest  *entry[K, V]
	entries map[K]*entry[K, V]
}

type entry[K comparable, V any] struct {
	key         K
	value       *V
	load        loader[V]
	used, stale atomic.Bool
}

type loader[V any] func(context.Context) (*V, error)

type flight[V any] struct {
	done  chan struct{}
	value *V
	err   error
}

type failure struct {
	err   error
	until time.Time
}

func newCache[K comparable, V any](l limits) *cache[K, V] {
	c := &cache[K, V]{limits: l, loading: map[K]*flight[V]{}, failures: map[K]failure{}}
	c.current.Store(&generation[K, V]{entries: map[K]*entry[K, V]{}})
	return c
}

// newest returns the entry that was stored last, or nil. Most programs have one
// topic and one schema, and by trying it first they need no hash.
func (c *cache[K, V]) newest() *entry[K, V] { return c.current.Load().newest }

// get returns nil on a miss.
func (c *cache[K, V]) get(key K) *V {
	if e := c.current.Load().entries[key]; e != nil {
		return c.use(e)
	}
	return nil
}

// use returns an entry's value, even while it is being refreshed.
func (c *cache[K, V]) use(e *entry[K, V]) *V {
	if !e.used.Load() {
		e.used.Store(true)
	}
	if e.stale.Load() && e.stale.CompareAndSwap(true, false) {
		go c.refresh(e)
	}
	return e.value
}

// fill loads a value once, however many wait. The load outlives the caller that
// began it, so that caller's cancellation fails nobody else.
func (c *cache[K, V]) fill(ctx context.Context, key K, load loader[V]) (*V, error) {
	c.mu.Lock()
	if value := c.get(key); value != nil {
		c.mu.Unlock()
		return value, nil
	}
	if failed, ok := c.failures[key]; ok && time.Now().Before(failed.until) {
		c.mu.Unlock()
		return nil, failed.err
	}
	f := c.loading[key]
	if f == nil && ctx.Err() == nil {
		f = &flight[V]{done: make(chan struct{})}
		c.loading[key] = f
		go c.fly(context.WithoutCancel(ctx), key, f, load)
	}
	c.mu.Unlock()
	if f == nil {
		return nil, ctx.Err()
	}
	select {
	case <-f.done:
		return f.value, f.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// run turns a panic into an error, since no caller could recover it here.
func (load loader[V]) run(ctx context.Context) (value *V, err error) {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic while preparing a schema: %v", cause)
		}
	}()
	return load(ctx)
}

func (c *cache[K, V]) fly(ctx context.Context, key K, f *flight[V], load loader[V]) {
	defer close(f.done)
	f.value, f.err = load.run(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.loading, key)
	delete(c.failures, key)
	if f.err == nil {
		c.store(&entry[K, V]{key: key, value: f.value, load: load})
		return
	}
	if len(c.failures) >= c.size {
		clear(c.failures)
	}
	c.failures[key] = failure{f.err, time.Now().Add(c.failureTTL)}
}

// refresh keeps the old value unless the registry answers with another, or with
// a schema that must not be used.
func (c *cache[K, V]) refresh(old *entry[K, V]) {
	value, err := old.load.run(context.Background())
	c.mu.Lock()
	defer c.mu.Unlock()
	switch entries := c.current.Load().entries; {
	case entries[old.key] != old:
	case err == nil:
		c.store(&entry[K, V]{key: old.key, value: value, load: old.load})
	case errors.Is(err, ErrMismatch) || errors.Is(err, ErrRule):
		entries = maps.Clone(entries)
		delete(entries, old.key)
		c.current.Store(&generation[K, V]{entries: entries})
	default:
		old.expire(c.refreshAfter)
	}
}

func (e *entry[K, V]) expire(after time.Duration) {
	time.AfterFunc(after, func() { e.stale.Store(true) })
}

func (c *cache[K, V]) store(e *entry[K, V]) {
	entries := maps.Clone(c.current.Load().entries)
	// An entry that was used since the last sweep gets a second chance.
	for sweep := 0; entries[e.key] == nil && len(entries) >= c.size; sweep++ {
		for key, other := range entries {
			if !other.used.Swap(false) || sweep > 1 {
				delete(entries, key)
				break
			}
		}
	}
	entries[e.key] = e
	c.current.Store(&generation[K, V]{newest: e, entries: entries})
	if c.refreshAfter > 0 {
		e.expire(c.refreshAfter)
	}
}
