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
	c.slots.Set(maphash.Comparable(c.seed, "a"), &entry[string, int]{"other", 1, 1})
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
