package registry

import (
	"bytes"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/client"
)

var asAudited = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// auditValue is empty for nil.
func auditValue[Value any](value *Value) jsontext.Value {
	if value == nil {
		return nil
	}
	encoded, err := json.Marshal(value, asAudited)
	if err != nil {
		panic(err)
	}
	return encoded
}

// These only come with another change, which tells of them.
func (setCounters) audit(*Snapshot) (AuditEntry, bool)  { return AuditEntry{}, false }
func (setSchema) audit(*Snapshot) (AuditEntry, bool)    { return AuditEntry{}, false }
func (setSource) audit(*Snapshot) (AuditEntry, bool)    { return AuditEntry{}, false }
func (retireID) audit(*Snapshot) (AuditEntry, bool)     { return AuditEntry{}, false }
func (revokeSecret) audit(*Snapshot) (AuditEntry, bool) { return AuditEntry{}, false }

func (c setVersion) audit(before *Snapshot) (AuditEntry, bool) {
	entry := AuditEntry{Action: client.VersionRegistered, Subject: c.subject.Label(), Version: c.number}
	v := c.version
	switch old := before.seen(c.subject, WithCustom).version(c.number); {
	case v == nil:
		entry.Action, v = client.VersionPurged, old
	case v.Deleted:
		entry.Action = client.VersionDeleted
	case old != nil && old.Deleted && old.UUID == v.UUID:
		entry.Action = client.VersionUndeleted
	}
	if v != nil && v.Schema.Format != Custom {
		entry.ID = &v.Schema.ID
	}
	return entry, v != nil
}

func (c setCustom) audit(before *Snapshot) (AuditEntry, bool) { return setVersion(c).audit(before) }

func (c setFailure) audit(*Snapshot) (AuditEntry, bool) {
	if c.failed == nil {
		return AuditEntry{}, false
	}
	return AuditEntry{Action: client.VersionRefused, Subject: c.failed.Subject.Label(), Version: c.failed.Number}, true
}

// audit leaves out the labels that go with their version.
func (c setLabels) audit(before *Snapshot) (AuditEntry, bool) {
	v := before.withUUID(c.version)
	if v == nil || v.UUID != c.version {
		return AuditEntry{}, false
	}
	return AuditEntry{
		Action: client.VersionLabelled, Subject: v.Subject.Label(), Version: v.Number,
		Old: auditValue(new(before.labels.get(string(c.version[:])))), New: auditValue(&c.labels),
	}, true
}

// settingEntry takes its action from the feed's event for the same change.
func settingEntry(c change, old, updated jsontext.Value) (AuditEntry, bool) {
	event, _ := eventOf(c)
	return AuditEntry{Action: event.Type, Subject: event.Subject.Label(), Old: old, New: updated}, !bytes.Equal(old, updated)
}

func (c setConfig) audit(before *Snapshot) (AuditEntry, bool) {
	return settingEntry(c, auditValue(before.configs.get(c.scope.String())), auditValue(c.config))
}

func (c scopedMode) audit(before *Snapshot) (AuditEntry, bool) {
	return settingEntry(c, before.modes.get(c.scope.String()).value(), c.value())
}

func (c scopedMode) value() jsontext.Value {
	if c.mode == "" {
		return nil
	}
	return auditValue(&c.mode)
}

func (c setContext) audit(before *Snapshot) (AuditEntry, bool) {
	entry, _ := settingEntry(c, nil, nil)
	_, listed := before.contexts.Get(c.name)
	return entry, listed != c.listed
}

// audit leaves out a record that has only times.
func (c setContextDetails) audit(before *Snapshot) (AuditEntry, bool) {
	old := before.contextDetails.get(c.name)
	if old.bare() && c.details.bare() {
		return AuditEntry{}, false
	}
	return AuditEntry{Action: client.ContextDescribed, Subject: Name{Context: c.name}.Label(), Old: auditValue(old), New: auditValue(c.details)}, true
}

func (c setSubjectDetails) audit(before *Snapshot) (AuditEntry, bool) {
	old, updated := auditValue(before.subjectDetails.get(c.name.String())), auditValue(c.details)
	return AuditEntry{Action: client.SubjectDescribed, Subject: c.name.Label(), Old: old, New: updated}, !bytes.Equal(old, updated)
}

func (c setKey) audit(before *Snapshot) (AuditEntry, bool) {
	if c.key == nil {
		return AuditEntry{Action: client.KeyRevoked, Old: auditValue(new(before.keys.get(c.name).Shown()))}, true
	}
	return AuditEntry{Action: client.KeyCreated, New: auditValue(new(c.key.Shown()))}, true
}

// ShownKey is all that may be told of a key, as the audit log stores it.
type ShownKey struct {
	Name    string    `json:"name"`
	Grants  []Grant   `json:"grants"`
	Created time.Time `json:"created"`
	Creator string    `json:"creator,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
	SigV4   bool      `json:"sigv4"`
}

// Shown leaves out the hash and the sealed secret.
func (k *Key) Shown() ShownKey {
	shown := ShownKey{Name: k.Name, Grants: k.Grants, Created: time.UnixMilli(k.Created).UTC(), Creator: k.Creator, SigV4: k.Signs()}
	if k.Expires != 0 {
		shown.Expires = time.UnixMilli(k.Expires).UTC()
	}
	return shown
}
