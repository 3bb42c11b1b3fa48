package stringset

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Query describes the strings that match all of Match and none of Avoid, fit
// the lengths and are none of Except.
type Query struct {
	Match, Avoid []*Pattern
	// Lengths count code points. A MaxLength of -1 means no maximum.
	MinLength, MaxLength int
	Except               []string
}

// Answer is the outcome of Find.
type Answer int

const (
	// Found comes with a string that was checked against the whole query.
	Found Answer = iota
	// Empty is a proof that there is no such string.
	Empty
	// Unknown means that the budget or an approximation left the question open.
	Unknown
)

func (a Answer) String() string { return [...]string{"Found", "Empty", "Unknown"}[a] }

const (
	// maxWalkSteps bounds the memory of one walk, whatever the caller's budget.
	maxWalkSteps = 1 << 21
	// minPolishSteps is what a search for a more readable string may always use.
	minPolishSteps = 2000
	// maxMisses is how many strings of an approximation are tried in vain.
	maxMisses = 500
)

// blemishes are what a witness is better without, from the strictest wish to
// the least. Python's and Java's $ match before a final newline; ECMA's does not.
var blemishes = sync.OnceValue(func() []*Pattern {
	return []*Pattern{builtin(`[^a-zA-Z0-9]`), builtin(`[^ -~]`), builtin(`[\0-\x08\v-\x1f\x7f-\xa0\u2028\u2029]|\n$`)}
})

func builtin(source string) *Pattern {
	p, err := Compile(source)
	if err != nil {
		panic(err)
	}
	return p
}

// Find returns a short, readable string of q, or proves that there is none. It
// takes the work that it does off *steps, and is deterministic.
func Find(q Query, steps *int) (string, Answer) {
	q.MinLength, q.MaxLength = max(q.MinLength, 0), max(q.MaxLength, unbounded)
	for _, p := range q.Match {
		if slices.ContainsFunc(q.Avoid, p.within) {
			return "", Empty
		}
		if p.format != nil && p.format.maxLength > 0 && (q.MaxLength == unbounded || q.MaxLength > p.format.maxLength) {
			q.MaxLength = p.format.maxLength
		}
	}
	if q.MaxLength != unbounded && q.MinLength > q.MaxLength {
		return "", Empty
	}
	f := finder{Query: q, steps: steps, except: make(map[string]bool, len(q.Except))}
	for _, s := range q.Except {
		f.except[s] = true
	}
	*steps -= 1 + len(q.Except)/16
	if len(q.Match)+len(q.Avoid) == 0 {
		if text, ok := f.letters(); ok {
			return text, Found
		}
	}
	text, answer := f.find()
	if answer != Found {
		return "", answer
	}
	return text, Found
}

type finder struct {
	Query
	except map[string]bool
	steps  *int
}

// letters counts through "", "a" ... "z", "aa" ..., which serves almost every
// query that has no pattern.
func (f *finder) letters() (string, bool) {
	if f.MinLength > maxWitness {
		return "", false
	}
	text := []byte(strings.Repeat("a", f.MinLength))
	for f.except[string(text)] {
		i := len(text) - 1
		for ; i >= 0 && text[i] == 'z'; i-- {
			text[i] = 'a'
		}
		if i >= 0 {
			text[i]++
		} else {
			text = append(text, 'a')
		}
	}
	return string(text), f.MaxLength == unbounded || len(text) <= f.MaxLength
}

// plan is one way to stand trees in for the query's patterns.
type plan struct {
	match, avoid []*node
	errs         side
}

func trees(patterns []*Pattern, pick func(*Pattern) *node) []*node {
	picked := make([]*node, len(patterns))
	for i, p := range patterns {
		picked[i] = pick(p)
	}
	return picked
}

// find tries ever wider sets of strings. Only the last holds all of the query.
func (f *finder) find() (string, Answer) {
	sample := func(p *Pattern) *node { return p.sample }
	inner := func(p *Pattern) *node { return p.inner }
	outer := func(p *Pattern) *node { return p.outer }
	inexact := func(p *Pattern) bool { return !p.exact }
	var plans []plan
	if slices.ContainsFunc(f.Match, func(p *Pattern) bool { return p.sample != p.inner }) {
		plans = append(plans, plan{trees(f.Match, sample), trees(f.Avoid, outer), narrow})
	}
	if slices.ContainsFunc(f.Match, inexact) || slices.ContainsFunc(f.Avoid, inexact) {
		plans = append(plans, plan{trees(f.Match, inner), trees(f.Avoid, outer), narrow})
	}
	for _, p := range plans {
		if text, answer := f.follow(p, *f.steps/4); answer == Found {
			return text, Found
		}
	}
	return f.follow(plan{trees(f.Match, outer), trees(f.Avoid, inner), wide}, *f.steps)
}

// follow walks a plan, and then looks for a more readable string than the first.
func (f *finder) follow(p plan, limit int) (string, Answer) {
	before := *f.steps
	text, answer := f.walk(p, limit)
	if answer != Found {
		return "", answer
	}
	limit = minPolishSteps + 2*(before-*f.steps)
	for _, blemish := range blemishes() {
		if blemished, _ := blemish.Match(text); !blemished {
			break
		}
		without := plan{p.match, append(slices.Clip(p.avoid), blemish.outer), p.errs}
		if better, answer := f.walk(without, min(limit, *f.steps/2)); answer == Found {
			return better, Found
		}
	}
	return text, Found
}

func (f *finder) walk(p plan, limit int) (string, Answer) {
	if limit <= 0 {
		return "", Unknown
	}
	limit = min(limit, maxWalkSteps)
	w := walk{automaton: newAutomaton(p.match, p.avoid, p.errs, limit), min: f.MinLength, max: f.MaxLength}
	misses := 0
	w.judge = func(s string) Answer {
		if f.except[s] {
			return Empty
		}
		w.spend((len(f.Match) + len(f.Avoid)) * (1 + utf8.RuneCountInString(s)/64))
		answer := f.verify(s)
		if misses++; answer == Empty && misses > maxMisses {
			return Unknown
		}
		if answer == Unknown {
			w.left = -1 // Another match that runs out would cost as much again.
		}
		return answer
	}
	text, answer := w.run()
	*f.steps -= limit - max(w.left, 0)
	return text, answer
}

func (f *finder) verify(s string) Answer {
	for i, p := range slices.Concat(f.Match, f.Avoid) {
		matched, known := p.Match(s)
		if !known {
			return Unknown
		}
		if matched != (i < len(f.Match)) {
			return Empty
		}
	}
	return Found
}
