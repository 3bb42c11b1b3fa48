package cache

import (
	"hash/maphash"
	"testing"
)

func TestHoldsWhatWasSet(t *testing.T) {
	c := ByCount[string, int](10)
	c.Set("a", 1)
	c.Set("b", 2)
	c.Set("a", 3)
	c.Delete("b")
	if a, ok := c.Get("a"); !ok || a != 3 {
		t.Errorf("a = %d, %t; want 3", a, ok)
	}
	if b, ok := c.Get("b"); ok {
		t.Errorf("b = %d after its deletion", b)
	}
}

func TestAKeyWithTheSameHashIsAMiss(t *testing.T) {
	c := ByCount[string, int](10)
	hash := maphash.Comparable(c.seed, "a")
	c.slots.Set(hash, &entry[string, int]{hash: hash, key: "other", value: 1, weighs: 1, place: &c.hot[hash%hotEntries]})
	if a, ok := c.Get("a"); ok {
		t.Errorf("a = %d, which is another key's value", a)
	}
}

func TestStaysWithinItsCapacity(t *testing.T) {
	c := ByWeight(1000, func(_, weight int) int { return weight })
	for key := range 5000 {
		c.Set(key, key%2*100)
	}
	c.slots.(interface{ CleanUp() }).CleanUp()
	held := 0
	for key := range 5000 {
		if _, ok := c.Get(key); ok {
			held++
		}
	}
	if c.Weight() > 1000 || held == 0 || held > 1000 {
		t.Errorf("holds %d entries that weigh %d; want some, within 1000", held, c.Weight())
	}
}

func TestAHotEntryGoesWhenItIsReplacedDeletedOrEvicted(t *testing.T) {
	c := ByCount[int, int](10)
	hot := func() (count int) {
		for i := range c.hot {
			if c.hot[i].Load() != nil {
				count++
			}
		}
		return count
	}
	heat := func(key, value int) {
		c.Set(key, value)
		for range 30 * hotSample {
			if got, ok := c.Get(key); ok && got != value {
				t.Fatalf("key %d has %d after it was set to %d", key, got, value)
			}
		}
	}
	heat(0, 1)
	heat(0, 2)
	if hot() != 1 {
		t.Fatalf("%d entries are hot, want 1", hot())
	}
	if c.Delete(0); hot() != 0 {
		t.Error("a deleted entry is still hot")
	}
	for key := range 200 {
		heat(key, key)
	}
	if c.slots.(interface{ CleanUp() }).CleanUp(); hot() > 10 {
		t.Errorf("%d entries are hot in a cache of 10", hot())
	}
}
