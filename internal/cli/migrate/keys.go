package migrate

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/contexts"
	"github.com/stempel-registry/stempel/schema"
)

// KEKRecord is a source's KEK as a record.
func KEKRecord(kek client.KEK) client.Record {
	return client.Record{RecordKey: kekKey(kek.Name), EncryptionKey: &client.EncryptionKeyRecord{
		KMSType: kek.KMSType, KMSKeyID: kek.KMSKeyID, KMSProps: kek.KMSProps, Doc: kek.Doc, Shared: kek.Shared,
		Timestamp: kek.Timestamp, Deleted: kek.Deleted,
	}}
}

// DEKRecord is a source's DEK as a record. The key in the clear stays behind.
func DEKRecord(dek client.DEK) client.Record {
	return client.Record{
		RecordKey:     client.RecordKey{Kind: client.DEKKind, KEK: dek.KEKName, Subject: contexts.Qualify(dek.Subject, ""), Algorithm: dek.Algorithm, Version: dek.Version},
		EncryptionKey: &client.EncryptionKeyRecord{EncryptedKeyMaterial: dek.EncryptedKeyMaterial, Timestamp: dek.Timestamp, Deleted: dek.Deleted},
	}
}

func kekKey(name string) client.RecordKey { return client.RecordKey{Kind: client.KEKKind, KEK: name} }

// Skip notes something that fails the run.
func (s *State) Skip(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	s.Notes, s.Skipped = append(s.Notes, note), append(s.Skipped, note)
}

// MissKeys fails the run of a source whose keys cannot be read, if it has a rule that encrypts.
func (s *State) MissKeys(cause error) {
	encrypts := func(rule schema.DataRule) bool { return strings.HasPrefix(rule.Type, "ENCRYPT") }
	for _, record := range s.Records {
		if v := record.Schema; v != nil && v.RuleSet != nil && slices.ContainsFunc(slices.Concat(v.RuleSet.DomainRules, v.RuleSet.EncodingRules), encrypts) {
			s.Skip("No KEK or DEK could be read, though %s has a rule that encrypts: %v.", Describe(record.RecordKey), cause)
			return
		}
	}
}

// adaptKeys unshares the KEKs, and leaves out the DEKs that have none.
func (s *survey) adaptKeys() {
	for i, record := range s.source.records {
		if record.EncryptionKey != nil && record.EncryptionKey.Shared {
			key := *record.EncryptionKey
			key.Shared = false
			s.source.records[i].EncryptionKey = &key
			s.skipped = append(s.skipped, fmt.Sprintf("The sharing of %s. It and its DEKs are copied, but Stempel unwraps no key: each client needs access to the KMS.", Describe(record.RecordKey)))
		}
	}
	orphaned := func(record client.Record) bool {
		return record.Kind == client.DEKKind && s.source.get(kekKey(record.KEK)) == nil
	}
	if !slices.ContainsFunc(s.source.records, orphaned) {
		return
	}
	s.source = hold(slices.DeleteFunc(slices.Clone(s.source.records), func(record client.Record) bool {
		if orphaned(record) {
			s.skipped = append(s.skipped, fmt.Sprintf("The source showed %s, but not that KEK.", Describe(record.RecordKey)))
		}
		return orphaned(record)
	}))
}

// contrastKeys never shows material, or the properties of a KMS.
func contrastKeys(given, held *client.EncryptionKeyRecord) string {
	switch {
	case !bytes.Equal(given.EncryptedKeyMaterial, held.EncryptedKeyMaterial):
		return "the key material differs"
	case given.KMSType != held.KMSType || given.KMSKeyID != held.KMSKeyID:
		return "the key in the KMS differs"
	case given.Doc != held.Doc || len(given.KMSProps)+len(held.KMSProps) > 0 && !alike(given.KMSProps, held.KMSProps):
		return "the doc or the KMS properties differ"
	}
	return contrastDeleted(given.Deleted, held.Deleted)
}

// retireKeys soft-deletes the keys that the source has dropped. None is ever deleted for
// good: a source that has lost or hidden a key answers the same, and the target's may be the last copy.
func (m *Migration) retireKeys(ctx context.Context, s *survey, p *plan) error {
	if !slices.ContainsFunc(s.source.records, func(record client.Record) bool { return record.EncryptionKey != nil }) {
		return nil
	}
	for _, d := range p.kept {
		held := *s.target.get(d.RecordKey)
		if held.EncryptionKey == nil || held.EncryptionKey.Deleted || !m.copied(held) {
			continue
		}
		gone, err := m.Source.Gone(ctx, d.RecordKey)
		if err != nil {
			return fmt.Errorf("asking the source for %s: %w", Describe(d.RecordKey), err)
		}
		if gone {
			key := *held.EncryptionKey
			key.Deleted, held.EncryptionKey = true, &key
			p.puts = append(p.puts, held)
			s.note("The source no longer has %s. The target keeps it, soft-deleted.", Describe(d.RecordKey))
		}
	}
	return nil
}
