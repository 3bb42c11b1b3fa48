package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/client"
)

// authorMark starts the author of a copied version that had none. By it a later
// run tells a version that the source has dropped from one of the target's own.
const authorMark = "migrated from "

// plan is what would make the target hold what the source does.
type plan struct {
	removals, puts []client.Record
	// clashes are those that the target would not object to.
	clashes []Difference
	// kept is what only the target has, and stays.
	kept []Difference
}

// plan deletes for good only if mirrors is set.
func (m *Migration) plan(ctx context.Context, s *survey, mirrors bool) (plan, error) {
	var p plan
	var dropped []client.RecordKey
	subjects := s.source.subjects()
	copied := 0
	for _, held := range s.target.records {
		if held.Kind == client.VersionKind && m.copied(held) {
			copied++
			subjects[held.Subject] += 0
		}
	}
	resumes := mirrors && m.seen != nil || copied > 0 || slices.ContainsFunc(s.source.records, func(given client.Record) bool {
		held := s.target.get(given.RecordKey)
		return given.Kind == client.VersionKind && held != nil && contrastIdentity(given.Schema, held.Schema) == ""
	})
	for _, d := range differences(s.source, s.target) {
		given, held := s.source.get(d.RecordKey), s.target.get(d.RecordKey)
		switch isSetting := d.Kind == client.ConfigKind || d.Kind == client.ModeKind; {
		case given == nil:
			if _, sourcesSubject := subjects[d.Subject]; mirrors && (m.copied(*held) || isSetting && sourcesSubject) {
				dropped = append(dropped, d.RecordKey)
			} else {
				p.kept = append(p.kept, d)
			}
			continue
		case held == nil:
		case isSetting && !resumes:
			p.clashes = append(p.clashes, d)
		case d.Kind == client.VersionKind && mirrors && m.copied(*held) && contrastIdentity(given.Schema, held.Schema) != "":
			// The source deleted it for good, and gave its number to another.
			p.removals = append(p.removals, client.Record{RecordKey: d.RecordKey, Removed: true})
		}
		p.puts = append(p.puts, m.signed(*given))
	}
	p.puts = inWritingOrder(p.puts)
	return p, m.confirm(ctx, s, &p, dropped, copied)
}

// confirm adds the removal of what the source says is gone, unless it looks emptied.
func (m *Migration) confirm(ctx context.Context, s *survey, p *plan, dropped []client.RecordKey, copied int) error {
	const fewVersions = 20
	live := 0
	for _, key := range dropped {
		if held := s.target.get(key); held.Schema != nil && !held.Schema.Deleted {
			live++
		}
	}
	emptied := live > fewVersions && live*2 > copied
	if emptied {
		s.note("The source no longer lists %d of the %d versions that came from it. It may have lost its data or hidden it, so none is deleted.", live, copied)
	}
	for _, key := range dropped {
		gone := false
		if !emptied {
			var err error
			if gone, err = m.Source.Gone(ctx, key); err != nil {
				return fmt.Errorf("asking the source for %s: %w", Describe(key), err)
			}
		}
		if gone {
			p.removals = append(p.removals, client.Record{RecordKey: key, Removed: true})
		} else {
			p.kept = append(p.kept, Difference{key, onlyInTarget})
		}
	}
	return nil
}

// copied tells whether a record of the target came from the source.
func (m *Migration) copied(held client.Record) bool {
	return m.seen[held.RecordKey] || held.Schema != nil && held.Schema.Author == m.mark
}

func (m *Migration) signed(record client.Record) client.Record {
	if record.Schema != nil && (record.Schema.Author == "" || strings.HasPrefix(record.Schema.Author, authorMark)) {
		version := *record.Schema
		version.Author = m.mark
		record.Schema = &version
	}
	return record
}
