// Package cache is a bounded cache with typed keys and values, on otter.
//
// Otter is instantiated once, here, behind an interface. Each further pair of
// types would cost a second to compile, in every package that can see it.
package cache

import (
	"hash/maphash"
	"math"
	"math/rand/v2"
	"sync/atomic"

	"github.com/maypok86/otter/v2"
)

// Cache is safe for concurrent use. Any entry may be dropped at any time.
type Cache[Key comparable, Value any] struct {
	seed  maphash.Seed
	slots slots
	weigh func(Key, Value) int
	// hot has entries in demand by their hash, one step away where otter takes three.
	hot [hotEntries]atomic.Pointer[entry[Key, Value]]
}

const (
	hotEntries = 4096
	// Otter is asked one time in hotSample, so that it still sees what is in demand,
	// and an entry that it finds turns hot as seldom.
	hotSample = 16
)

// slots holds entries by the hash of their key; two keys with one hash displace each other.
type slots interface {
	GetIfPresent(hash uint64) (weighted, bool)
	Set(hash uint64, entry weighted) (weighted, bool)
	Invalidate(hash uint64) (weighted, bool)
	WeightedSize() uint64
}

type weighted interface {
	weight() uint32
	drop()
}

type entry[Key comparable, Value any] struct {
	hash    uint64
	key     Key
	value   Value
	weighs  uint32
	dropped atomic.Bool
	place   *atomic.Pointer[entry[Key, Value]]
}

func (e *entry[Key, Value]) drop() {
	e.dropped.Store(true)
	e.place.CompareAndSwap(e, nil)
}

func (e *entry[Key, Value]) turnHot() {
	if e.place.Store(e); e.dropped.Load() {
		e.drop()
	}
}

func (e *entry[Key, Value]) weight() uint32 { return e.weighs }

//go:noinline
func newSlots(capacity int) slots {
	return otter.Must(&otter.Options[uint64, weighted]{
		MaximumWeight:    uint64(max(capacity, 1)),
		Weigher:          func(_ uint64, e weighted) uint32 { return e.weight() },
		OnAtomicDeletion: func(event otter.DeletionEvent[uint64, weighted]) { event.Value.drop() },
	})
}

// ByWeight keeps the sum of its entries' weights within capacity.
func ByWeight[Key comparable, Value any](capacity int, weigh func(Key, Value) int) *Cache[Key, Value] {
	return &Cache[Key, Value]{seed: maphash.MakeSeed(), slots: newSlots(capacity), weigh: weigh}
}

// ByCount keeps at most so many entries.
func ByCount[Key comparable, Value any](entries int) *Cache[Key, Value] {
	return ByWeight(entries, func(Key, Value) int { return 1 })
}

// Get compares keys only once their seeded hashes agree, so its time tells nothing of a secret one.
func (c *Cache[Key, Value]) Get(key Key) (value Value, ok bool) {
	hash, sampled := maphash.Comparable(c.seed, key), rand.Uint32()%hotSample == 0
	e := c.hot[hash%hotEntries].Load()
	if e == nil || e.hash != hash || sampled {
		found, _ := c.slots.GetIfPresent(hash)
		if e, ok = found.(*entry[Key, Value]); !ok {
			return value, false
		} else if sampled {
			e.turnHot()
		}
	}
	if e.key != key {
		return value, false
	}
	return e.value, true
}

func (c *Cache[Key, Value]) Set(key Key, value Value) {
	// Otter never evicts an entry of no weight.
	weighs := uint32(min(max(c.weigh(key, value), 1), math.MaxInt32))
	hash := maphash.Comparable(c.seed, key)
	c.slots.Set(hash, &entry[Key, Value]{hash: hash, key: key, value: value, weighs: weighs, place: &c.hot[hash%hotEntries]})
}

func (c *Cache[Key, Value]) Delete(key Key) { c.slots.Invalidate(maphash.Comparable(c.seed, key)) }

// Weight is the sum of the entries' weights.
func (c *Cache[Key, Value]) Weight() uint64 { return c.slots.WeightedSize() }
