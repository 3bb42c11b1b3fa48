package registry

import (
	"iter"
	"strings"
)

// In the order of qualified names, those of a context lie together, and those of
// the default one on both sides of all the others.
const pastQualified = ":/"

// prefix is the start of the subject names in one context, or in all.
type prefix struct {
	Name
	everywhere bool
}

func parsePrefix(text string) prefix {
	if start, everywhere := strings.CutPrefix(text, EveryContext); everywhere {
		return prefix{Name{Subject: start}, true}
	}
	return prefix{Name: ParseName(text)}
}

func (p prefix) covers(name Name) bool {
	return (p.everywhere || name.Context == p.Context) && strings.HasPrefix(name.Subject, p.Subject)
}

func (p prefix) coversAll() bool { return p.everywhere && p.Subject == "" }

// keys returns a start that the qualified names of all covered subjects share.
func (p prefix) keys() string {
	if p.everywhere {
		return ""
	}
	return p.String()
}

// covered yields the entries that a prefix covers, from a qualified name on, and
// seeks past the others. Their keys are lead, then the name, then anything.
func covered[V any](entries index[V], lead string, p prefix, from string, nameOf func(key string, value V) Name) iter.Seq2[string, V] {
	// A star in the prefix only makes the pattern take in more.
	pattern, shared := Grant{context: wildcard, subject: glob(p.Subject + wildcard)}, p.keys()
	if !p.everywhere {
		pattern.context = glob(p.Context)
	}
	return func(yield func(string, V) bool) {
		for next, seeks := lead+max(from, shared), true; seeks; {
			seeks = false
			entries.within(lead+shared, next, func(key string, value V) bool {
				// To read a name is to miss the processor's cache.
				if p.coversAll() {
					return yield(key, value)
				}
				name := nameOf(key, value)
				if p.covers(name) {
					return yield(key, value)
				}
				next = lead + pattern.nextAfter(name)
				seeks = next > key
				return !seeks
			})
		}
	}
}

// nextAfter returns a qualified name below which the grant covers none after the
// one that was passed. It is "" if it could cover the very next.
func (g Grant) nextAfter(passed Name) string {
	key, next := passed.String(), pastAll
	if g.context.matches(passed.Context) {
		next = g.subject.nextAfter(passed.scope().String(), key)
	}
	if passed.Context != DefaultContext && g.context.matches(DefaultContext) {
		next = min(next, pastQualified)
	}
	if g.context == DefaultContext {
		return next
	}
	start, _, starred := strings.Cut(string(g.context), wildcard)
	if start = max(":"+start, contextMark); !starred {
		start += ":"
	}
	if key < start {
		return min(next, start)
	} else if starred && strings.HasPrefix(key, start) {
		return min(next, ":"+passed.Context+";")
	}
	return next
}

// nextAfter is [Grant.nextAfter] for keys that are lead and then a text to match.
func (g glob) nextAfter(lead, key string) string {
	start, _, starred := strings.Cut(string(g), wildcard)
	if start = lead + start; key < start {
		return start
	} else if starred && strings.HasPrefix(key, start) {
		return ""
	}
	return pastAll
}
