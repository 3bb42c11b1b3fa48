package stringset

import "errors"

// Costs are in words of memory, or in steps that take about as long to do.
const (
	maxCost     = 1 << 24
	patternCost = 64
	byteCost    = 16
	// spanCost is for \p{L} and its like, which stand for hundreds of spans.
	spanCost = 4
	// shorthandCost is for \b and its like, which stand for a small tree.
	shorthandCost = 128
)

// ErrTooLarge says that a [Budget] is used up.
var ErrTooLarge = errors.New("the patterns together pass the limit of 1 MiB, in which Unicode properties and (?i) count extra")

// Budget bounds what all the patterns of one schema cost to compile. The zero
// value is a full budget.
type Budget struct{ spent int }

func (p *parser) spend(cost int) bool {
	if p.budget.spent += cost; p.budget.spent <= maxCost {
		return true
	}
	if p.rest = ""; p.err == nil {
		p.err = ErrTooLarge
	}
	return false
}

func foldCost(set charset) int {
	const perSpan, perLetter, casedLetters = 64, 4, 3000
	letters := 0
	for _, s := range set {
		letters += int(s.hi - s.lo)
	}
	return perSpan*len(set) + perLetter*min(letters, casedLetters)
}
