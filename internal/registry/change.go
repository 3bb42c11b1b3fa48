package registry

import (
	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/store"
)

// change is one record set or removed. A write is decided as a list of them,
// and start-up replays them from the store.
type change interface {
	applyTo(draft *Snapshot)
	encode() store.Change
	// audit tells what the change does to the state before it, if that is worth an entry.
	audit(before *Snapshot) (AuditEntry, bool)
}

// The first byte of a store key tells the kind of record. A schema comes before
// the versions that point at it, by key and by revision, and the kinds from
// firstUnloaded on stay in the store.
const (
	countersRecord       = "A"
	kekRecord            = "B"
	configRecord         = "C"
	contextDetailsRecord = "D"
	dekRecord            = "E"
	failureRecord        = "F"
	migrationRecord      = "H"
	keyRecord            = "K"
	labelsRecord         = "L"
	modeRecord           = "M"
	contextRecord        = "N"
	sessionRecord        = "O"
	retiredRecord        = "R"
	schemaRecord         = "S"
	subjectDetailsRecord = "U"
	versionRecord        = "V"
	revokedRecord        = "W"
	customRecord         = "X"
	firstUnloaded        = "a"
	auditRecord          = "a"
	sourceRecord         = "t"
)

// setCounters raises those that it has higher.
type setCounters counters

func (c setCounters) applyTo(draft *Snapshot) {
	was := draft.counters
	draft.counters = counters{max(c.lastID, was.lastID), max(c.sequence, was.sequence), max(c.audited, was.audited), max(c.pruned, was.pruned), max(c.folded, was.folded)}
}

func (c setCounters) encode() store.Change {
	return store.Change{Key: countersRecord, Value: encodeCounters(counters(c))}
}

// setConfig removes the record if config is nil.
type setConfig struct {
	scope  Name
	config *Config
}

func (c setConfig) applyTo(draft *Snapshot) {
	draft.configs.put(c.scope.String(), c.config, c.config != nil)
}

func (c setConfig) encode() store.Change {
	encoded := store.Change{Key: configRecord + c.scope.String()}
	if c.config != nil {
		encoded.Value = mustMarshal(*c.config)
	}
	return encoded
}

// scopedMode is a mode record. As a change, an empty mode removes the record.
type scopedMode struct {
	scope Name
	mode  Mode
}

func (c scopedMode) applyTo(draft *Snapshot) { draft.modes.put(c.scope.String(), c, c.mode != "") }

func (c scopedMode) encode() store.Change {
	return textChange(modeRecord+c.scope.String(), string(c.mode))
}

type setContext struct {
	name   string
	listed bool
}

func (c setContext) applyTo(draft *Snapshot) { draft.contexts.put(c.name, c.name, c.listed) }

func (c setContext) encode() store.Change {
	encoded := store.Change{Key: contextRecord + c.name}
	if c.listed {
		encoded.Value = []byte{}
	}
	return encoded
}

type retireID struct {
	key     string
	meaning digest
}

func (c retireID) applyTo(draft *Snapshot) { draft.retired.Set(c.key, c.meaning) }

func (c retireID) encode() store.Change {
	return store.Change{Key: retiredRecord + c.key, Value: c.meaning[:]}
}

// setSchema removes the record if schema is nil.
type setSchema struct {
	key    string
	schema *Schema
}

func (c setSchema) applyTo(draft *Snapshot) { draft.schemas.set(c.key, c.schema) }

func (c setSchema) encode() store.Change {
	encoded := store.Change{Key: schemaRecord + c.key}
	if c.schema != nil {
		encoded.Value = encodeSchema(c.schema)
	}
	return encoded
}

// setVersion removes the record if version is nil.
type setVersion struct {
	subject Name
	number  int
	version *Version
}

func putVersion(v *Version) setVersion { return setVersion{v.Subject, v.Number, v} }

func (c setVersion) applyTo(draft *Snapshot) {
	draft.setVersion(draft.subjects, c.subject, c.number, c.version)
}

func (c setVersion) encode() store.Change {
	encoded := store.Change{Key: versionRecord + numberedKey(c.subject.String(), c.number)}
	if c.version != nil {
		encoded.Value = encodeVersion(c.version)
	}
	return encoded
}

// setSource keeps a version's text as it was submitted; an empty text removes it.
type setSource struct {
	key, text string
}

func (setSource) applyTo(*Snapshot) {}

func (c setSource) encode() store.Change { return textChange(c.key, string(pack(readOnly(c.text)))) }

// sourceKey starts with the time, so that new texts go to the end of the index.
func sourceKey(created int64, id uuid.UUID) string {
	return sourceRecord + fourBytes(int(created>>32)) + fourBytes(int(created)) + string(id[:])
}

func textChange(key, text string) store.Change {
	if text == "" {
		return store.Change{Key: key}
	}
	return store.Change{Key: key, Value: []byte(text)}
}
