package stringset

import (
	"slices"
	"strings"
	"unicode"
)

// preferred lists the characters that make good witnesses, best first.
const preferred = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ" +
	"-_.:/@+=,;!#$%&*?~^|()[]{}<>'`\"\\ \n\téñ中€"

// class holds characters that no set of an automaton tells apart.
type class struct {
	best   []rune
	others charset
}

// member returns the i-th character, in order of preference.
func (c class) member(i int) (rune, bool) {
	if i < len(c.best) {
		return c.best[i], true
	}
	i -= len(c.best)
	for _, s := range c.others {
		if i <= int(s.hi-s.lo) {
			return s.lo + rune(i), true //nolint:gosec // It lies within the span.
		}
		i -= int(s.hi-s.lo) + 1
	}
	return 0, false
}

func (c class) first() rune {
	r, _ := c.member(0)
	return r
}

// partition splits the characters into classes, best first. Surrogates are in none.
func partition(sets []charset, work *budget) []class {
	cuts := []rune{0, surrogates[0].lo, surrogates[0].hi + 1, unicode.MaxRune + 1}
	for _, r := range preferred {
		cuts = append(cuts, r, r+1)
	}
	for _, set := range sets {
		for _, s := range set {
			cuts = append(cuts, s.lo, s.hi+1)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	if !work.spend(len(cuts) * len(sets) / 64) {
		return nil
	}
	var signatures table[int, string]
	var classes []class
	signature := make([]byte, len(sets)/8+1)
	classOf := func(r rune) *class {
		clear(signature)
		for i, set := range sets {
			if set.has(r) {
				signature[i/8] |= 1 << (i % 8)
			}
		}
		i := signatures.id(string(signature))
		if i == len(classes) {
			classes = append(classes, class{})
		}
		return &classes[i]
	}
	for _, r := range preferred {
		c := classOf(r)
		c.best = append(c.best, r)
	}
	for i, lo := range cuts[:len(cuts)-1] {
		if !surrogates.has(lo) && !strings.ContainsRune(preferred, lo) {
			c := classOf(lo)
			c.others = append(c.others, span{lo, cuts[i+1] - 1})
		}
	}
	return classes
}
