package registry

import (
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/store"
)

// setContextDetails removes the record if details is nil.
type setContextDetails struct {
	name    string
	details *ContextDetails
}

func (c setContextDetails) applyTo(draft *Snapshot) {
	draft.contextDetails.put(c.name, c.details, c.details != nil)
}

func (c setContextDetails) encode() store.Change {
	return jsonChange(contextDetailsRecord+c.name, c.details, c.details != nil)
}

// setSubjectDetails removes the record if details is nil.
type setSubjectDetails struct {
	name    Name
	details *subjectDetails
}

func (c setSubjectDetails) applyTo(draft *Snapshot) {
	draft.subjectDetails.put(c.name.String(), c.details, c.details != nil)
}

func (c setSubjectDetails) encode() store.Change {
	return jsonChange(subjectDetailsRecord+c.name.String(), c.details, c.details != nil)
}

// setLabels removes the record if there are none.
type setLabels struct {
	version uuid.UUID
	labels  []Label
}

func (c setLabels) applyTo(draft *Snapshot) {
	draft.labels.put(string(c.version[:]), c.labels, len(c.labels) > 0)
}

func (c setLabels) encode() store.Change {
	return jsonChange(labelsRecord+string(c.version[:]), c.labels, len(c.labels) > 0)
}

// jsonRecord is what is stored as JSON.
type jsonRecord interface {
	attachments | Config | *ContextDetails | *subjectDetails | []Label | *EncryptionKeyRecord
}

func jsonChange[Record jsonRecord](key string, record Record, present bool) store.Change {
	if !present {
		return store.Change{Key: key}
	}
	return store.Change{Key: key, Value: mustMarshal(record)}
}

// decodeJSON returns the zero value for a tombstone.
func decodeJSON[Record jsonRecord](value []byte) (record Record, err error) {
	if value != nil {
		err = json.Unmarshal(value, &record)
	}
	return record, err
}
