package registry

import (
	"bytes"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/store"
)

// AuditEntry is one thing that a write changed. Its subject is a [Name.Label].
type AuditEntry = client.AuditEntry

// Label is [Name.String], but spells out the default context, whose own name is empty.
func (n Name) Label() string {
	if n == defaultScope {
		return ":.:"
	}
	return n.String()
}

// StempelAPI is the API under /stempel/v1, which makes no versions.
const StempelAPI = "stempel"

type apiKey struct{}

// WithAPI returns a context whose writes are audited as having come through an API.
func WithAPI(ctx context.Context, api string) context.Context {
	return context.WithValue(ctx, apiKey{}, api)
}

func auditedOrigin(ctx context.Context) Origin {
	caller, _ := CallerOf(ctx)
	api, _ := ctx.Value(apiKey{}).(string)
	return Origin{Author: caller.Name, API: api}
}

const (
	// auditWindow is how many entries a filtered query reads from the store at a time.
	// Windows start at its multiples.
	auditWindow = 2000
	// auditReach ends a page of a filtered query, however few of the entries that it read matched.
	auditReach = 200_000
)

// AuditQuery asks for a page of the audit log. A zero filter lets everything pass.
type AuditQuery struct {
	// Before is the Next of the last page, or 0 for the newest entries.
	Before int64
	Limit  int
	// Subject is compared with [AuditEntry.Subject], and Author with its author.
	Subject, Author string
}

type AuditPage = client.AuditPage

// Audit reads the audit log. It is for admins, since old values and authors
// reach beyond any narrower grant.
func (r *Registry) Audit(ctx context.Context, query AuditQuery) (AuditPage, error) {
	if err := r.RequireAdmin(ctx, "read the audit log"); err != nil {
		return AuditPage{}, err
	}
	s, err := r.Fresh(ctx)
	if err != nil {
		return AuditPage{}, err
	}
	oldest, end := s.counters.pruned+1, s.counters.audited+1
	if query.Before > 0 {
		end = min(end, query.Before)
	}
	var page AuditPage
	room := pageRoom{query.Limit, pageBytes}
	for reach := int64(auditReach); end > oldest && reach > 0 && room.entries > 0 && room.bytes > 0; {
		window := auditWindowKey{s.epoch, end - int64(query.Limit)}
		var names *auditNames
		if query.Subject != "" || query.Author != "" {
			window.start = (end - 1) / auditWindow * auditWindow
			if known, ok := r.auditNames.Get(window); ok && known.ruleOut(query) {
				end = window.start
				continue
			} else if !ok && end == window.start+auditWindow {
				names = new(auditNames)
			}
		}
		start := max(oldest, window.start)
		reach -= end - start
		if page.Entries, end, err = r.readAudit(ctx, query, start, end, &room, page.Entries, names); ctx.Err() != nil {
			return AuditPage{}, ctx.Err()
		} else if err != nil {
			r.log.Error("reading the audit log failed", "error", err)
			return AuditPage{}, refuse(Unavailable, "The audit log could not be read; the registry's log has the cause.")
		}
		if names != nil {
			r.auditNames.Set(window, names.sorted())
		}
	}
	if end > oldest {
		page.Next = end
	}
	return page, nil
}

// pageRoom is what a page can still take. Its last entry may pass the bytes.
type pageRoom struct{ entries, bytes int }

// readAudit adds to a page the newest matches that fit, of the entries from start up to
// but without end, and returns the number from which on none was left out. It notes
// the names of all these entries, unless that is nil.
func (r *Registry) readAudit(ctx context.Context, query AuditQuery, start, end int64, room *pageRoom, page []AuditEntry, names *auditNames) (_ []AuditEntry, covered int64, err error) {
	var matches []AuditEntry
	decoded := query
	if names != nil {
		decoded = AuditQuery{}
	} else if query.Subject == "" && query.Author == "" {
		matches = make([]AuditEntry, 0, end-start)
	}
	covered = start
	keys := store.Range{From: auditKey(max(1, start-entriesPerRecord+1)), To: auditKey(end)}
	_, err = r.store.Read(ctx, keys, func(record store.Entry) error {
		if _, isAudit := auditNumber(record.Key); !isAudit {
			return nil
		}
		return decodeAudit(record.Change, decoded, func(entry AuditEntry) {
			names.add(&entry)
			if entry.Number < start || entry.Number >= end || !query.matches(&entry) {
				return
			}
			// An empty value is not JSON, and becomes nil.
			entry.Old, entry.New = append(jsontext.Value(nil), entry.Old...), append(jsontext.Value(nil), entry.New...)
			matches = append(matches, entry)
			room.entries, room.bytes = room.entries-1, room.bytes-valueBytes(&entry)
			for room.entries < 0 || room.bytes+valueBytes(&matches[0]) <= 0 {
				room.entries, room.bytes = room.entries+1, room.bytes+valueBytes(&matches[0])
				covered, matches = matches[0].Number+1, matches[1:]
			}
		})
	})
	slices.Reverse(matches)
	if page == nil {
		return matches, covered, err
	}
	return append(page, matches...), covered, err
}

// mayMatchIn spares most records their decoding: they hold names as they are.
func (q AuditQuery) mayMatchIn(record []byte) bool {
	return bytes.Contains(record, []byte(q.Subject)) && bytes.Contains(record, []byte(q.Author))
}

func (q AuditQuery) matches(entry *AuditEntry) bool {
	return (q.Subject == "" || q.Subject == entry.Subject) && (q.Author == "" || q.Author == entry.Actor)
}

func valueBytes(e *AuditEntry) int { return len(e.Old) + len(e.New) }
