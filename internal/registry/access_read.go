package registry

import (
	"context"
	"slices"
)

// For returns the snapshot as the context's caller may see it: its indexes lack
// all that lies outside the grants, so no read has to think of them.
func (s *Snapshot) For(ctx context.Context) *Snapshot {
	caller := s.callerIn(ctx)
	if s.caller == caller {
		return s
	}
	whole := s.whole()
	if caller.may(Reader, anySubject) {
		return whole
	}
	if caller.key == nil || whole.narrowedByKey == nil {
		return whole.narrowedTo(caller)
	}
	if kept, ok := whole.narrowedByKey.Load(caller.key); ok && slices.Equal(kept.(*Snapshot).caller.Grants, caller.Grants) {
		return kept.(*Snapshot)
	}
	narrowed := whole.narrowedTo(caller)
	whole.narrowedByKey.Store(caller.key, narrowed)
	return narrowed
}

func (s *Snapshot) narrowedTo(caller *Caller) *Snapshot {
	n := *s
	n.caller, n.source = caller, s
	n.subjects.sieve, n.customs.sieve = bySubject[*subject]{caller}, bySubject[*subject]{caller}
	n.subjectDetails.sieve, n.deleted.sieve = bySubject[*subjectDetails]{caller}, bySubject[struct{}]{caller}
	n.configs.sieve, n.modes.sieve = configSieve{byScope[*Config]{caller}}, byScope[scopedMode]{caller}
	n.contexts.sieve, n.contextDetails.sieve = byContext[string]{caller}, byContext[*ContextDetails]{caller}
	n.holders.sieve, n.referrers.sieve = holderSieve{versionSieve{caller}}, versionSieve{caller}
	n.schemas.shownBy = &n.holders
	n.failures.sieve, n.failuresByAge.sieve, n.failuresBySubject.sieve = failureSieve{&n}, failureSieve{&n}, failureSieve{&n}
	n.retired.sieve, n.deks.sieve = retiredSieve{caller}, dekSieve{caller}
	return &n
}

// whole undoes [Snapshot.For], for work whose results all callers share.
func (s *Snapshot) whole() *Snapshot {
	if s.source != nil {
		return s.source
	}
	return s
}

// sees reports whether a subject lies inside the grants.
func (c *Caller) sees(name Name) bool { return c.may(Reader, name) }

// reaches reports whether some subject of a context could lie inside the grants.
func (c *Caller) reaches(context string) bool {
	return c == nil || slices.ContainsFunc(c.Grants, func(g Grant) bool { return g.role >= Reader && g.context.matches(context) })
}

// seesScope also takes in the scopes that the caller's subjects inherit from.
func (c *Caller) seesScope(scope Name) bool {
	switch {
	case scope == defaultScope, scope == globalScope:
		return c == nil || len(c.Grants) > 0
	case scope.isContext():
		return c.reaches(scope.Context)
	}
	return c.sees(scope)
}

// shownConfig leaves out an alias that would name a hidden subject.
func (c *Caller) shownConfig(scope Name, config Config) Config {
	for _, alias := range []*string{&config.Alias, &config.AliasForDeks} {
		if *alias != "" && !c.sees(parseNameIn(scope.Context, *alias)) {
			*alias = ""
		}
	}
	return config
}

// nextAfter returns a key below which no name after a hidden one is visible, so
// that a list costs what it shows. It is "" if the very next name could be.
func (c *Caller) nextAfter(hidden Name) string {
	next := pastAll
	for _, grant := range c.Grants {
		next = min(next, grant.nextAfter(hidden))
	}
	return next
}

// bySubject is for keys that are qualified names.
type bySubject[V any] struct{ *Caller }

func (c bySubject[V]) Sift(key string, value V) (V, bool) { return value, c.sees(ParseName(key)) }

func (c bySubject[V]) Skip(key string, _ V) string { return c.nextAfter(ParseName(key)) }

// byScope is for keys that are qualified names, or contexts.
type byScope[V any] struct{ *Caller }

func (c byScope[V]) Sift(key string, value V) (V, bool) { return value, c.seesScope(ParseName(key)) }

func (c byScope[V]) Skip(key string, _ V) string {
	next := c.nextAfter(ParseName(key))
	if global := globalScope.String(); key < global {
		return min(next, global)
	}
	return next
}

type configSieve struct{ byScope[*Config] }

func (c configSieve) Sift(key string, config *Config) (*Config, bool) {
	scope := ParseName(key)
	if !c.seesScope(scope) {
		return nil, false
	}
	if config.Alias != "" || config.AliasForDeks != "" {
		config = new(c.shownConfig(scope, *config))
	}
	return config, true
}

// byContext is for keys that are the names of contexts.
type byContext[V any] struct{ *Caller }

func (c byContext[V]) Sift(key string, value V) (V, bool) { return value, c.reaches(key) }

func (c byContext[V]) Skip(key string, _ V) string {
	next := pastAll
	for _, grant := range c.Grants {
		next = min(next, grant.context.nextAfter("", key))
	}
	return next
}

type versionSieve struct{ *Caller }

func (c versionSieve) Sift(_ string, v *Version) (*Version, bool) { return v, c.sees(v.Subject) }

func (versionSieve) Skip(string, *Version) string { return "" }

// holderSieve skips, since one schema may be held by every subject.
type holderSieve struct{ versionSieve }

func (c holderSieve) Skip(_ string, v *Version) string { return c.nextAfter(v.Subject) }

// retiredSieve asks for all of a context, since a retired id belongs to no subject.
type retiredSieve struct{ *Caller }

func (c retiredSieve) Sift(key string, meaning digest) (digest, bool) {
	context, _, _ := splitNumberedKey(key)
	return meaning, c.sees(Name{Context: context})
}

func (retiredSieve) Skip(string, digest) string { return "" }

type failureSieve struct{ *Snapshot }

func (s failureSieve) Sift(_ string, failed *FailedVersion) (*FailedVersion, bool) {
	if !s.caller.sees(failed.Subject) {
		return nil, false
	}
	if s.refersToHidden(schemasOf(s.subject(failed.Subject).all())...) {
		discreet := *failed
		discreet.Reason = "Incompatible. " + withheldMessage
		return &discreet, true
	}
	return failed, true
}

func (failureSieve) Skip(string, *FailedVersion) string { return "" }
