package client

import (
	"cmp"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/schema"
)

// RecordKind says what a [Record] is about, and which of its fields is set.
type RecordKind string

// The kinds of record, in the order of an export.
const (
	// ContextKind says that a context exists. It may have Details.
	ContextKind RecordKind = "context"
	// ConfigKind has the whole Config that a subject or context has of its own.
	ConfigKind RecordKind = "config"
	// ModeKind has the Mode that a subject or context has of its own.
	ModeKind RecordKind = "mode"
	// VersionKind has a Schema.
	VersionKind RecordKind = "version"
	// SubjectKind has the Details of a subject, which need not have a version.
	SubjectKind RecordKind = "subject"
	// KEKKind and DEKKind have an EncryptionKey.
	KEKKind RecordKind = "kek"
	DEKKind RecordKind = "dek"
	// CounterKind has a LastID. An import only ever raises the counter.
	CounterKind RecordKind = "counter"
)

// RecordKey names one thing that a registry holds.
type RecordKey struct {
	Kind RecordKind `json:"kind"`
	// Subject is "orders" or ":.dev:orders". A context is ":.dev:", the default one "".
	Subject string `json:"subject,omitzero"`
	// Version is set for [VersionKind] and [DEKKind].
	Version int `json:"version,omitzero"`
	// KEK is set for [KEKKind] and [DEKKind], and Algorithm for the latter.
	KEK       string    `json:"kek,omitzero"`
	Algorithm Algorithm `json:"algorithm,omitzero"`
}

// Record is one thing that a registry holds, in a shape that suits any make.
type Record struct {
	RecordKey
	// Removed asks an import to delete the thing for good, and needs only the key.
	Removed bool           `json:"removed,omitzero"`
	Schema  *VersionRecord `json:"schema,omitzero"`
	Config  *ConfigRecord  `json:"config,omitzero"`
	Mode    Mode           `json:"mode,omitzero"`
	Details *Details       `json:"details,omitzero"`
	// LastID is the highest id that was ever given out.
	LastID int `json:"lastId,omitzero"`

	EncryptionKey *EncryptionKeyRecord `json:"encryptionKey,omitzero"`
	// Replace lets an import rewrap a DEK, or give a KEK that has none another key.
	Replace bool `json:"replace,omitzero"`
}

// EncryptionKeyRecord has the fields of a [KEK] or of a [DEK].
type EncryptionKeyRecord struct {
	KMSType  string            `json:"kmsType,omitzero"`
	KMSKeyID string            `json:"kmsKeyId,omitzero"`
	KMSProps map[string]string `json:"kmsProps,omitempty"`
	Doc      string            `json:"doc,omitzero"`
	Shared   bool              `json:"shared,omitzero"`
	// Holders are the grants of a KEK's creator, unless it could write everywhere.
	Holders []string `json:"holders,omitempty"`

	EncryptedKeyMaterial []byte `json:"encryptedKeyMaterial,omitempty"`
	// FormerKeyMaterial is what rewraps replaced, oldest first.
	FormerKeyMaterial [][]byte `json:"formerKeyMaterial,omitempty"`

	Timestamp int64  `json:"ts,omitzero"`
	Deleted   bool   `json:"deleted,omitzero"`
	Author    string `json:"author,omitzero"`
}

// CustomFormat is that of Azure's opaque texts, which have no id.
const CustomFormat schema.Format = "CUSTOM"

// VersionRecord is a version with its schema. An import fills in the id, GUID,
// UUID, times and origin that a source lacks, and an export then has them.
type VersionRecord struct {
	// Content has the text that is served by id. An import keeps it byte for byte;
	// it sorts the sets in metadata and rules, and fills in a rule's kind and mode.
	Content
	// Submitted is the text as its author sent it, where that differs. A text that is
	// imported under an id that the target holds in another spelling ends up here too.
	Submitted string `json:"submitted,omitzero"`
	// ID is nil where the source has none, as in Glue.
	ID   *int      `json:"id,omitzero"`
	GUID uuid.UUID `json:"guid,omitzero"`
	// UUID is Glue's and Azure's id. FormerUUIDs are those of versions that this one replaced.
	UUID        uuid.UUID   `json:"uuid,omitzero"`
	FormerUUIDs []uuid.UUID `json:"formerUuids,omitempty"`
	// Created and Updated are in milliseconds since 1970. Updated is Confluent's "ts".
	// Of a version that the target holds, an import changes only Deleted, with Updated, and Labels.
	Created int64  `json:"created,omitzero"`
	Updated int64  `json:"updated,omitzero"`
	Deleted bool   `json:"deleted,omitzero"`
	Author  string `json:"author,omitzero"`
	// API is "confluent", "glue" or "azure".
	API    string  `json:"api,omitzero"`
	Labels []Label `json:"labels,omitempty"`
}

// AsSubmitted returns the text as its author sent it.
func (v *VersionRecord) AsSubmitted() string { return cmp.Or(v.Submitted, v.Text) }

// Label is one pair of what Glue calls a version's metadata.
type Label struct {
	Key     string `json:"key"`
	Value   string `json:"value"`
	Created int64  `json:"created"`
}

// ConfigRecord is a config as it is stored.
type ConfigRecord struct {
	Config
	// Disabled is Glue's compatibility DISABLED, and goes with the level NONE.
	Disabled bool `json:"disabled,omitzero"`
}

// Details describe a context or a subject.
type Details struct {
	Description string            `json:"description,omitzero"`
	Tags        map[string]string `json:"tags,omitempty"`
	// Created and Updated are in milliseconds since 1970.
	Created int64 `json:"created,omitzero"`
	Updated int64 `json:"updated,omitzero"`
	// Format is a subject's, or the only one that a context takes.
	Format schema.Format `json:"format,omitzero"`
	// Properties are a context's.
	Properties map[string]string `json:"properties,omitempty"`
	// Checkpoint is the oldest version of a subject that a check looks at.
	Checkpoint int `json:"checkpoint,omitzero"`
}
