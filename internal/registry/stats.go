package registry

import (
	"context"
	"slices"
)

// Stats are totals over the whole registry, whatever a caller's grants.
type Stats struct {
	Revision int64
	// Subjects and Versions include those that are soft-deleted.
	Subjects, Versions, Schemas int
	// AuditEntries counts those that are kept.
	AuditEntries int64
	// ParsedBytes is the estimated memory of the cached parsed schemas.
	ParsedBytes uint64
	// Working and Waiting count the requests that parse or compare, or wait to.
	Working, Waiting int
}

// RequireReadingAll refuses, as Forbidden, a caller from whom any subject may be
// hidden. The action completes "may not".
func (r *Registry) RequireReadingAll(ctx context.Context, action string) error {
	if caller := r.current.Load().callerIn(ctx); caller != nil && !slices.ContainsFunc(caller.Grants, Grant.everywhere) {
		return refuse(Forbidden, "'%s' may not %s: that takes the grant reader:*.", caller.Name, action)
	}
	return nil
}

// Stats reads memory only. Show them only past [Registry.RequireReadingAll].
func (r *Registry) Stats() Stats {
	s := r.current.Load()
	stats := Stats{
		Revision: s.head.Revision, Subjects: s.subjects.Len() + s.customs.Len(), Versions: s.versionCount(), Schemas: s.schemas.Len(),
		AuditEntries: s.counters.audited - s.counters.pruned, ParsedBytes: r.parser.parsed.Weight(),
	}
	stats.Working, stats.Waiting = r.parser.gate.load()
	return stats
}

func (s *Snapshot) versionCount() int {
	count := s.holders.Len()
	for held := range s.customs.under("") {
		count += len(held.versions)
	}
	return count
}
