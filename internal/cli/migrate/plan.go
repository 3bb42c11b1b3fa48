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
	// needed has the versions that one which stays refers to, at any remove.
	needed map[client.RecordKey]bool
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
			if _, sourcesSubject := subjects[d.Subject]; mirrors && held.EncryptionKey == nil && (m.copied(*held) || isSetting && sourcesSubject) {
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
		put := m.signed(*given)
		// Only a key that came from the source follows its rewrap.
		put.Replace = mirrors && held != nil && held.EncryptionKey != nil && m.copied(*held)
		p.puts = append(p.puts, put)
	}
	err := m.confirm(ctx, s, &p, dropped, copied)
	if err == nil && mirrors {
		err = m.retireKeys(ctx, s, &p)
	}
	p.puts = inWritingOrder(p.puts)
	p.orderRemovals(s.target)
	return p, err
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
	return m.seen[held.RecordKey] || held.Schema != nil && held.Schema.Author == m.mark ||
		held.EncryptionKey != nil && held.EncryptionKey.Author == m.mark
}

func (m *Migration) signed(record client.Record) client.Record {
	if record.Schema != nil && (record.Schema.Author == "" || strings.HasPrefix(record.Schema.Author, authorMark)) {
		version := *record.Schema
		version.Author = m.mark
		record.Schema = &version
	}
	if record.EncryptionKey != nil {
		key := *record.EncryptionKey
		key.Author = m.mark
		record.EncryptionKey = &key
	}
	return record
}
