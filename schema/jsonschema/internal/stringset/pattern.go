// Package stringset reasons about the sets of strings that JSON Schema's
// pattern, format, minLength and maxLength describe.
//
// Patterns have ECMA-262's meaning, over code points. Reasoning is exact for
// all of them but back-references, atomic groups and lookbehinds that look
// ahead. Those, and the irregular formats, are approximated from both sides.
package stringset

import (
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	// matchSteps bounds the automaton that one Match builds.
	matchSteps = 1 << 21
	// backtrackTime is the only limit by the clock: regexp2 counts no steps.
	backtrackTime = time.Second
)

// Pattern is a set of strings. It is immutable and safe for concurrent use.
type Pattern struct {
	source string
	// The set lies between inner and outer, which are one tree for a regular
	// expression. sample is the part of inner that makes good examples.
	sample, inner, outer *node
	exact                bool
	format               *format
	matcher              func() matcher
}

type matcher func(s string) (matched, known bool)

// Compile reads an unanchored ECMA-262 pattern, with Java's usual extras.
func Compile(source string) (*Pattern, error) { return new(Budget).Compile(source) }

// Compile is [Compile] at the budget's expense.
func (b *Budget) Compile(source string) (*Pattern, error) {
	tree, err := parse(source, b)
	if errors.Is(err, ErrTooLarge) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("invalid regular expression: %w", err)
	}
	return &Pattern{
		source: source, sample: tree, inner: tree, outer: tree, exact: tree.exact(),
		matcher: sync.OnceValue(func() matcher { return newMatcher(tree) }),
	}, nil
}

// Source returns the pattern's text, or the format's name.
func (p *Pattern) Source() string { return p.source }

// Match reports whether s is in the set. known is false if the match ran out
// of budget.
func (p *Pattern) Match(s string) (matched, known bool) { return p.matcher()(s) }

// within reports whether p is known to be a subset of q without any search.
func (p *Pattern) within(q *Pattern) bool {
	if p.format != nil && q.format != nil {
		return p.format.within(q.format)
	}
	return p.format == q.format && p.source == q.source
}

func newMatcher(tree *node) matcher {
	if !tree.exact() {
		return backtracker(tree)
	}
	if !tree.contains(opAhead, opBehind) {
		// This fails for repeat counts over 1000.
		if re, err := regexp.Compile(tree.String()); err == nil {
			return func(s string) (bool, bool) { return re.MatchString(s), true }
		}
	}
	// An automaton grows as it is used, so each goroutine needs its own. One that
	// runs out is replaced, lest earlier strings decide the outcome for this one.
	var idle sync.Pool
	return func(s string) (bool, bool) {
		if a, ok := idle.Get().(*automaton); ok {
			if matched := a.matches(s); !a.exhausted() {
				idle.Put(a)
				return matched, true
			}
		}
		a := newAutomaton([]*node{tree}, nil, wide, matchSteps)
		matched := a.matches(s)
		if a.exhausted() {
			return false, false
		}
		idle.Put(a)
		return matched, true
	}
}

func backtracker(tree *node) matcher {
	re, err := regexp2.Compile(tree.String())
	if err != nil {
		return func(string) (bool, bool) { return false, false }
	}
	re.MatchTimeout = backtrackTime
	return func(s string) (bool, bool) {
		matched, err := re.MatchString(s)
		return matched, err == nil
	}
}

// RegexpEngine gives the validator the semantics of Match. A match that runs
// out of budget counts as none.
func RegexpEngine(source string) (jsonschema.Regexp, error) {
	p, err := Compile(source)
	if err != nil {
		return nil, err
	}
	return p.Regexp(), nil
}

// Regexp returns the pattern as the validator takes it.
func (p *Pattern) Regexp() jsonschema.Regexp { return validatorRegexp{p} }

type validatorRegexp struct{ pattern *Pattern }

func (r validatorRegexp) String() string { return r.pattern.source }

func (r validatorRegexp) MatchString(s string) bool {
	matched, _ := r.pattern.Match(s)
	return matched
}
