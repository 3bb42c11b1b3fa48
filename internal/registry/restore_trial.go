package registry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/backup"
	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// Two things take far more room in memory than in a file: JSON objects, and the
// index entry for each reference of each version. They share an allowance.
const (
	allowanceBase    = 128 << 20
	allowancePerByte = 16
	objectBytes      = 256
	indexEntryBytes  = 96
)

var errSwells = errors.New("it would take memory out of all proportion to the file")

// trial loads a backup as start-up would, and checks what the registry takes for
// granted in its own store. It parses no schema and applies no limit on requests:
// what was accepted once stays accepted.
type trial struct {
	*Snapshot
	allowance int64
	// audited counts the audit entries that were read.
	audited int64
}

// tryLoading returns a backup's state, without the texts of its schemas.
func (r *Registry) tryLoading(ctx context.Context, spool *backup.Spool) (*Snapshot, error) {
	content := spool.Content()
	t := trial{Snapshot: emptySnapshot(&r.settings), allowance: allowanceBase + allowancePerByte*content.Size()}
	_, err := backup.Read(content, func(record store.Change) error {
		if err := t.load(record); err != nil {
			return invalidBackup(fmt.Errorf("record %.200q of the backup does not load: %.500s", record.Key, err.Error()))
		}
		return ctx.Err()
	})
	if IsKind(err, InvalidBackup) {
		return nil, err
	} else if err != nil {
		return nil, r.transferFailed(ctx, noTemporaryFile, err)
	}
	if kept := t.counters.audited - t.counters.pruned; t.audited != kept {
		return nil, invalidBackup(fmt.Errorf("the backup has %d audit entries, and counts %d", t.audited, kept))
	}
	for stored := range t.schemas.all() {
		if err := t.checkReferences(stored); err != nil {
			return nil, invalidBackup(fmt.Errorf("schema %d in context %.200q of the backup does not load: %w", stored.ID, stored.Context, err))
		}
	}
	if err := t.checkOwners(); err != nil {
		return nil, invalidBackup(fmt.Errorf("a record of the backup has no owner: %.500s", strings.TrimSuffix(err.Error(), ".")))
	}
	return t.Snapshot, nil
}

func (t *trial) load(record store.Change) error {
	switch {
	case strings.HasPrefix(record.Key, auditRecord):
		return t.checkAudit(record)
	case strings.HasPrefix(record.Key, sourceRecord):
		return unpack(record.Value, func([]byte) {})
	case record.Key >= firstUnloaded:
		return nil
	}
	if t.chargeObjects(jsonIn(record)); t.allowance < 0 {
		return errSwells
	}
	decoded, err := decodeChange(t.Snapshot, record)
	if err != nil {
		return err
	}
	if c, isSchema := decoded.(setSchema); isSchema {
		c.schema.text = ""
	}
	// Under a second spelling of its key, a record would outlive its deletion.
	if again := decoded.encode(); again.Key != record.Key || again.Value == nil {
		return errMalformed
	}
	if err := t.check(decoded); err != nil {
		return err
	}
	decoded.applyTo(t.Snapshot)
	return nil
}

func (t *trial) check(decoded change) error {
	switch c := decoded.(type) {
	case setCounters:
		if c.lastID < 0 || c.lastID > math.MaxInt32 || c.sequence < 0 || c.pruned < 0 || c.pruned > c.audited {
			return errors.New("a counter is out of range")
		}
	case setConfig:
		return cmp.Or(spelt(c.config.Level, schema.ParseLevel), spelt(c.config.Policy, schema.ParsePolicy))
	case scopedMode:
		return spelt(c.mode, ParseMode)
	case retireID:
		_, id, numbered := splitNumberedKey(c.key)
		if !numbered {
			return errMalformed
		}
		return t.requireCounted(id)
	case setSchema:
		if !slices.Contains(formats.All(), c.schema.Format) {
			return fmt.Errorf("its format %.40q is unknown", c.schema.Format)
		}
		if retired, ok := t.retired.Get(c.key); ok && retired != c.schema.meaning() {
			return errors.New("its id belonged to another schema")
		}
		return t.requireCounted(c.schema.ID)
	case setContextDetails:
		if c.details.Format != "" {
			return requireKnown(c.details.Format)
		}
	case setSubjectDetails:
		if c.details.Format == Custom || c.details.Checkpoint < 0 || c.details.Checkpoint > math.MaxInt32 {
			return errMalformed
		}
		return requireKnown(c.details.Format)
	case setMigration:
		if !utf8.ValidString(c.Source) {
			return errMalformed
		}
	case setKEK:
		return c.kek.validate()
	case setDEK:
		return t.checkDEK(c.dek)
	case setSession:
		return errors.New("a backup holds no sessions")
	case setKey:
		return t.checkKey(c.key)
	case revokeSecret:
		if t.keysByHash.get(string(c[:])) != nil {
			return errSharedSecret
		}
	case setFailure:
		return requireKnown(c.failed.Format)
	case setCustom:
		if t.subject(c.subject) != nil {
			return errors.New("its subject also has versions of another format")
		}
		return t.checkIdentity(c.version)
	case setVersion:
		if err := t.checkIdentity(c.version); err != nil {
			return err
		}
		for _, reference := range c.version.Schema.References {
			t.allowance -= int64(indexEntryBytes + len(reference.Subject) + 3*len(c.subject.Context) + len(c.subject.Subject))
		}
		if t.allowance < 0 {
			return errSwells
		}
	}
	return nil
}

func requireKnown(format schema.Format) error {
	if !knownFormat(format) {
		return fmt.Errorf("its format %.40q is unknown", format)
	}
	return nil
}

func (t *trial) checkIdentity(v *Version) error {
	switch {
	case v.Number < 1 || v.Number > math.MaxInt32:
		return errors.New("its number is out of range")
	case t.knowsUUID(v.UUID) || slices.ContainsFunc(v.formerUUIDs(), t.knowsUUID):
		return errors.New("its UUID is also that of another version")
	}
	return nil
}

// checkOwners refuses a record whose context or version is missing: nothing could delete it.
func (t *trial) checkOwners() (err error) {
	t.contextDetails.Scan(func(context string, _ *ContextDetails) bool {
		err = t.requireContext(context)
		return err == nil
	})
	for name := range t.namesAfter("", "", t.customs) {
		err = cmp.Or(err, t.requireContext(name.Context))
	}
	t.labels.Scan(func(key string, _ []Label) bool {
		if id := uuid.UUID([]byte(key)); t.withUUID(id) == nil {
			err = fmt.Errorf("version %s has metadata, but is missing", id)
		}
		return err == nil
	})
	return err
}

// spelt requires a name, unless it is empty, to be just as it would be stored.
func spelt[Word ~string](word Word, parse func(string) (Word, error)) error {
	if parsed, err := parse(string(word)); word != "" && (err != nil || parsed != word) {
		return fmt.Errorf("%.40q is unknown", word)
	}
	return nil
}

// requireCounted relies on the counters' key sorting first.
func (t *trial) requireCounted(id int) error {
	if id > t.counters.lastID {
		return fmt.Errorf("its id %d is past the id counter, and would be given out again", id)
	}
	return nil
}

// checkReferences also rules out a cycle, whose digests could not agree, unless it
// runs through a loose schema.
func (t *trial) checkReferences(stored *Schema) error {
	if stored.loose() {
		return nil
	}
	for _, reference := range stored.References {
		if _, err := t.target(stored.Context, reference); err != nil || reference.Version == Latest {
			return fmt.Errorf("it refers to version %d of %.200q, which is missing", reference.Version, reference.Subject)
		}
	}
	if !t.linked(stored) {
		return errors.New("it does not match the versions that it refers to")
	}
	return nil
}

// chargeObjects leaves faults in the JSON to its decoding.
func (t *trial) chargeObjects(encoded []byte) {
	if len(encoded) == 0 {
		return
	}
	for tokens := jsontext.NewDecoder(bytes.NewBuffer(encoded)); t.allowance >= 0; {
		token, err := tokens.ReadToken()
		if err != nil {
			return
		}
		// A null in a list of objects decodes to one, too.
		if kind := token.Kind(); kind == '{' || kind == 'n' {
			t.allowance -= objectBytes
		}
	}
}

// jsonIn returns the part of a record that is JSON, if any.
func jsonIn(record store.Change) []byte {
	switch record.Key[:1] {
	case configRecord, labelsRecord:
		return record.Value
	case schemaRecord:
		const digests = 5
		row := rowReader{rest: record.Value}
		row.bytes()
		row.number()
		for range digests {
			row.bytes()
		}
		return row.bytes()
	}
	return nil
}
