// Package cache is a bounded cache with typed keys and values, on otter.
//
// Otter is instantiated once, here, behind an interface. Each further pair of
// types would cost a second to compile, in every package that can see it.
package cache

import (
	"hash/maphash"
	"math"

	"github.com/maypok86/otter/v2"
)

// Cache is safe for concurrent use. Any entry may be dropped at any time.
type Cache[Key comparable, Value any] struct {
	seed  maphash.Seed
	slots slots
	weigh func(Key, Value) int
}

// slots holds entries by the hash of their key; two keys with one hash displace each other.
type slots interface {
	GetIfPresent(hash uint64) (weighted, bool)
	Set(hash uint64, entry weighted) (weighted, bool)
	Invalidate(hash uint64) (weighted, bool)
	WeightedSize() uint64
}

type weighted interface{ weight() uint32 }

type entry[Key comparable, Value any] struct {
	key    Key
	value  Value
	weighs uint32
}

func (e *entry[Key, Value]) weight() uint32 { return e.weighs }

//go:noinline
func newSlots(capacity int) slots {
	return otter.Must(&otter.Options[uint64, weighted]{
		MaximumWeight: uint64(max(capacity, 1)),
		Weigher:       func(_ uint64, e weighted) uint32 { return e.weight() },
	})
}

// ByWeight keeps the sum of its entries' weights within capacity.
func ByWeight[Key comparable, Value any](capacity int, weigh func(Key, Value) int) *Cache[Key, Value] {
	return &Cache[Key, Value]{maphash.MakeSeed(), newSlots(capacity), weigh}
}

// ByCount keeps at most so many entries.
func ByCount[Key comparable, Value any](entries int) *Cache[Key, Value] {
	return ByWeight(entries, func(Key, Value) int { return 1 })
}

func (c *Cache[Key, Value]) Get(key Key) (value Value, ok bool) {
	found, _ := c.slots.GetIfPresent(maphash.Comparable(c.seed, key))
	if e, ok := found.(*entry[Key, Value]); ok && e.key == key {
		return e.value, true
	}
	return value, false
}

func (c *Cache[Key, Value]) Set(key Key, value Value) {
	// Otter never evicts an entry of no weight.
	weighs := uint32(min(max(c.weigh(key, value), 1), math.MaxInt32))
	c.slots.Set(maphash.Comparable(c.seed, key), &entry[Key, Value]{key, value, weighs})
}

func (c *Cache[Key, Value]) Delete(key Key) { c.slots.Invalidate(maphash.Comparable(c.seed, key)) }

// Weight is the sum of the entries' weights.
func (c *Cache[Key, Value]) Weight() uint64 { return c.slots.WeightedSize() }
