package registry

import (
	"bytes"
	"cmp"
	"math"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/store"
)

// EncryptionKeyRecord is a KEK or a DEK without its name, as it is stored and exported.
type EncryptionKeyRecord struct {
	KMSKey
	Holders []Grant `json:"holders,omitempty"`
	WrappedKey
	KeyState
}

func (k *KEK) record() *EncryptionKeyRecord {
	if k == nil {
		return nil
	}
	return &EncryptionKeyRecord{KMSKey: k.KMSKey, Holders: k.Holders, KeyState: k.KeyState}
}

func (d *DEK) record() *EncryptionKeyRecord {
	if d == nil {
		return nil
	}
	return &EncryptionKeyRecord{WrappedKey: d.WrappedKey, KeyState: d.KeyState}
}

func (r *EncryptionKeyRecord) asKEK(name string) *KEK {
	if r == nil {
		return nil
	}
	return &KEK{name, r.KMSKey, r.KeyState, r.Holders}
}

func (r *EncryptionKeyRecord) asDEK(id DEKID) *DEK {
	if r == nil {
		return nil
	}
	return &DEK{id, r.WrappedKey, r.KeyState}
}

// setKEK removes the record if kek is nil.
type setKEK struct {
	name string
	kek  *KEK
}

func (c setKEK) applyTo(draft *Snapshot) { draft.keks.put(c.name, c.kek, c.kek != nil) }

func (c setKEK) encode() store.Change {
	return jsonChange(kekRecord+c.name, c.kek.record(), c.kek != nil)
}

func decodeKEK(name string, value []byte) (change, error) {
	record, err := decodeJSON[*EncryptionKeyRecord](value)
	return setKEK{name, record.asKEK(name)}, err
}

// setDEK removes the record if dek is nil.
type setDEK struct {
	id  DEKID
	dek *DEK
}

func (c setDEK) applyTo(draft *Snapshot) { draft.deks.put(c.id.key(), c.dek, c.dek != nil) }

func (c setDEK) encode() store.Change {
	return jsonChange(dekRecord+c.id.key(), c.dek.record(), c.dek != nil)
}

func decodeDEK(key string, value []byte) (change, error) {
	kek, key, _ := strings.Cut(key, separator)
	subject, key, _ := strings.Cut(key, separator)
	algorithm, version, numbered := splitNumberedKey(key)
	if !numbered {
		return nil, errMalformed
	}
	id := DEKID{kek, ParseName(subject), Algorithm(algorithm), version}
	record, err := decodeJSON[*EncryptionKeyRecord](value)
	return setDEK{id, record.asDEK(id)}, err
}

// checkDEK relies on the KEKs' records sorting first.
func (t *trial) checkDEK(dek *DEK) error {
	if t.keks.get(dek.KEK) == nil {
		return kekNotFound(dek.KEK)
	}
	return dek.validate(Limits{NameBytes: math.MaxInt})
}

// keyAction is what became of a key that was there, and still is.
func keyAction(old, updated KeyState, otherwise client.EventType) client.EventType {
	switch {
	case old.Deleted == updated.Deleted:
		return otherwise
	case updated.Deleted:
		return "deleted"
	}
	return "undeleted"
}

func (c setKEK) audit(before *Snapshot) (AuditEntry, bool) {
	old := before.keks.get(c.name)
	action := client.EventType("created")
	if c.kek == nil {
		action = "purged"
	} else if old != nil {
		action = keyAction(old.KeyState, c.kek.KeyState, "updated")
	}
	return AuditEntry{Action: "kek." + action, Old: old.audited(), New: c.kek.audited()}, true
}

// audited leaves out the properties, where some put a KMS's credentials.
func (k *KEK) audited() jsontext.Value {
	if k == nil {
		return nil
	}
	return auditValue(&struct {
		Name string `json:"name"`
		KMSKey
	}{k.Name, KMSKey{KMSType: k.KMSType, KMSKeyID: k.KMSKeyID, Doc: k.Doc}})
}

// audit shows no material, so that a DEK that is deleted for good is gone.
func (c setDEK) audit(before *Snapshot) (AuditEntry, bool) {
	old := before.deks.get(c.id.key())
	action := client.EventType("created")
	switch {
	case c.dek == nil:
		action = "purged"
	case old != nil && !bytes.Equal(old.Material, c.dek.Material):
		action = "rewrapped"
	case old != nil:
		action = keyAction(old.KeyState, c.dek.KeyState, "updated")
	}
	return AuditEntry{Action: "dek." + action, Subject: c.id.Subject.Label(), New: auditValue(&struct {
		KEK       string    `json:"kekName"`
		Algorithm Algorithm `json:"algorithm"`
		Version   int       `json:"version"`
	}{c.id.KEK, c.id.Algorithm, c.id.Version})}, cmp.Or(old, c.dek) != nil
}
