package topic

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/migrate"
)

// keyring is the DEK registry as the records of its topic have left it.
type keyring struct {
	records map[client.RecordKey]client.Record
	// skipped has the note on each key, by its bytes, whose last record could not be taken.
	skipped map[string]string
	notes   []string
}

// keyID has the members of both types of key.
type keyID struct {
	Type      string           `json:"type"`
	Tenant    string           `json:"tenant"`
	Name      string           `json:"name"`
	KEKName   string           `json:"kekName"`
	Subject   string           `json:"subject"`
	Algorithm client.Algorithm `json:"algorithm"`
	Version   int              `json:"version"`
}

func newKeyring() *keyring {
	return &keyring{records: map[client.RecordKey]client.Record{}, skipped: map[string]string{}}
}

func (k *keyring) miss(from, until int64) {
	k.notes = append(k.notes, fmt.Sprintf("Offsets %d to %d are no longer in the topic of keys. If retention removed them, and not compaction, DEKs may be missing.", from, until-1))
}

func (k *keyring) take(records []*kgo.Record) {
	for _, record := range records {
		if err := k.apply(record); err == nil || record.Value == nil {
			delete(k.skipped, string(record.Key))
		} else {
			k.skipped[string(record.Key)] = fmt.Sprintf("The record at offset %d of the topic of keys, with the key %s, was skipped: %s.", record.Offset, quotedKey(record.Key), printable(err))
		}
	}
}

func (k *keyring) apply(entry *kgo.Record) error {
	id, err := decode[keyID](entry.Key)
	var record client.Record
	switch {
	case err != nil:
		return fmt.Errorf("its key cannot be read: %w", err)
	case id.Tenant != "" && id.Tenant != "default":
		return errOtherTenant
	case id.Type == "KEK":
		var kek client.KEK
		kek, err = decode[client.KEK](entry.Value)
		kek.Name = id.Name
		record = migrate.KEKRecord(kek)
	case id.Type == "DEK":
		var dek client.DEK
		if dek, err = decode[client.DEK](entry.Value); err == nil && len(dek.EncryptedKeyMaterial) == 0 {
			err = errors.New("it has no encryptedKeyMaterial")
		}
		dek.KEKName, dek.Subject, dek.Algorithm, dek.Version = id.KEKName, id.Subject, id.Algorithm, id.Version
		record = migrate.DEKRecord(dek)
	default:
		return errors.New("its type is neither KEK nor DEK")
	}
	if entry.Value == nil {
		delete(k.records, record.RecordKey)
		return nil
	}
	if err == nil {
		// The registry, too, dates a key by its record.
		record.EncryptionKey.Timestamp = max(entry.Timestamp.UnixMilli(), 0)
		k.records[record.RecordKey] = record
	}
	return err
}

func (k *keyring) addTo(state *migrate.State) {
	state.Records = append(state.Records, slices.SortedFunc(maps.Values(k.records), func(a, b client.Record) int {
		return cmp.Or(cmp.Compare(a.KEK, b.KEK), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Algorithm, b.Algorithm), cmp.Compare(a.Version, b.Version))
	})...)
	state.Notes = append(state.Notes, k.notes...)
	for _, note := range slices.Sorted(maps.Values(k.skipped)) {
		state.Skip("%s", note)
	}
}

// complete tells whether a key that is not here is gone.
func (k *keyring) complete() bool { return len(k.notes)+len(k.skipped) == 0 }
