package registry

import (
	"context"

	"github.com/stempel-registry/stempel/client"
)

// A page of an export ends after this many records, or bytes of text.
const (
	exportRecords = 2000
	exportBytes   = 4 << 20
)

// Export returns a page of all records, from a page's Next on. Each page may see a
// newer state; the counter comes last, so that it covers every id before it.
func (r *Registry) Export(ctx context.Context, from string) (page Page[Record], err error) {
	s, err := r.freshForAdmin(ctx, "export the registry")
	if err != nil {
		return page, err
	}
	size := 0
	page.Items = make([]Record, 0, min(exportRecords, s.holders.Len()+1))
	for mark, c := range s.exported(from) {
		if len(page.Items) >= exportRecords || size >= exportBytes {
			page.Next = mark.String()
			break
		}
		record, err := r.recordOf(ctx, s, c)
		if err != nil {
			return Page[Record]{}, err
		}
		page.Items, size = append(page.Items, record), size+record.size()
	}
	return page, nil
}

func (r *Registry) freshForAdmin(ctx context.Context, action string) (*Snapshot, error) {
	if err := r.RequireAdmin(ctx, action); err != nil {
		return nil, err
	}
	return r.Fresh(ctx)
}

// size counts the parts that can be large.
func (r Record) size() int {
	switch {
	case r.Schema != nil:
		attached := Content{References: r.Schema.References, Metadata: r.Schema.Metadata, Rules: r.Schema.RuleSet}
		return len(r.Schema.Text) + len(r.Schema.Submitted) + len(attached.attachments())
	case r.Config != nil:
		return len(mustMarshal(*r.Config))
	case r.EncryptionKey != nil:
		return len(mustMarshal(r.EncryptionKey))
	case r.Details != nil:
		return len(mustMarshal(&r.Details.ContextDetails))
	}
	return 0
}

func (r *Registry) recordOf(ctx context.Context, s *Snapshot, c change) (record Record, err error) {
	switch c := c.(type) {
	case setContext:
		record.RecordKey = client.RecordKey{Kind: client.ContextKind, Subject: Name{Context: c.name}.String()}
		if details := s.contextDetails.get(c.name); details != nil {
			record.Details = &DetailsRecord{ContextDetails: *details}
		}
	case setConfig:
		record = Record{RecordKey: client.RecordKey{Kind: client.ConfigKind, Subject: c.scope.String()}, Config: c.config}
	case scopedMode:
		record = Record{RecordKey: client.RecordKey{Kind: client.ModeKind, Subject: c.scope.String()}, Mode: c.mode}
	case setVersion:
		record.RecordKey = client.RecordKey{Kind: client.VersionKind, Subject: c.subject.String(), Version: c.number}
		record.Schema, err = r.versionRecordOf(ctx, s, c.version)
	case setSubjectDetails:
		record.RecordKey = client.RecordKey{Kind: client.SubjectKind, Subject: c.name.String()}
		record.Details = &DetailsRecord{ContextDetails{Details: c.details.Details, Format: c.details.Format}, c.details.Checkpoint}
	case setKEK:
		record = Record{RecordKey: client.RecordKey{Kind: client.KEKKind, KEK: c.name}, EncryptionKey: c.kek.record()}
	case setDEK:
		record = Record{RecordKey: client.RecordKey{Kind: client.DEKKind, Subject: c.id.Subject.String(), Version: c.id.Version, KEK: c.id.KEK, Algorithm: client.Algorithm(c.id.Algorithm)}, EncryptionKey: c.dek.record()}
	case setCounters:
		record = Record{RecordKey: client.RecordKey{Kind: client.CounterKind}, LastID: c.lastID}
	}
	return record, err
}

func (r *Registry) versionRecordOf(ctx context.Context, s *Snapshot, v *Version) (*client.VersionRecord, error) {
	stored := v.Schema
	record := &client.VersionRecord{
		Content: client.Content{Format: stored.Format, Text: stored.Text(), References: stored.References, Metadata: stored.Metadata, RuleSet: stored.Rules},
		GUID:    stored.GUID, UUID: v.UUID, FormerUUIDs: v.formerUUIDs(), Labels: s.Labels(v),
		Created: v.Created, Updated: v.Updated, Deleted: v.Deleted, Author: v.Author, API: v.API,
	}
	if stored.Format != Custom {
		record.ID = &stored.ID
	}
	if v.hasSource {
		var found bool
		if record.Submitted, found = r.readSource(ctx, sourceKey(v.Created, v.UUID)); !found {
			return nil, refuse(Unavailable, "The text of version %d of subject '%s' could not be read, or has just been deleted. Try again.", v.Number, v.Subject)
		}
	}
	return record, nil
}
