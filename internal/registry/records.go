package registry

import (
	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/schema"
)

// RecordKind says what a [Record] is about.
type RecordKind string

// The kinds of record, in the order of an export.
const (
	ContextKind RecordKind = "context"
	ConfigKind  RecordKind = "config"
	ModeKind    RecordKind = "mode"
	VersionKind RecordKind = "version"
	SubjectKind RecordKind = "subject"
	KEKKind     RecordKind = "kek"
	DEKKind     RecordKind = "dek"
	CounterKind RecordKind = "counter"
)

// RecordKey names one thing that a registry holds.
type RecordKey struct {
	Kind RecordKind `json:"kind"`
	// Subject is a [Name.String].
	Subject   string    `json:"subject,omitzero"`
	Version   int       `json:"version,omitzero"`
	KEK       string    `json:"kek,omitzero"`
	Algorithm Algorithm `json:"algorithm,omitzero"`
}

// Record is the form in which data moves between registries of any make.
type Record struct {
	RecordKey
	Removed bool           `json:"removed,omitzero"`
	Schema  *VersionRecord `json:"schema,omitzero"`
	Config  *Config        `json:"config,omitzero"`
	Mode    Mode           `json:"mode,omitzero"`
	Details *DetailsRecord `json:"details,omitzero"`
	LastID  int            `json:"lastId,omitzero"`

	EncryptionKey *EncryptionKeyRecord `json:"encryptionKey,omitzero"`
	// Replace lets an import rewrap a DEK, or give a KEK that has none another key.
	Replace bool `json:"replace,omitzero"`
}

// VersionRecord is a version with its schema. An import fills in what a source lacks.
type VersionRecord struct {
	Format      schema.Format      `json:"schemaType,omitzero"`
	Text        string             `json:"schema,omitzero"`
	References  []schema.Reference `json:"references,omitempty"`
	Metadata    *schema.Metadata   `json:"metadata,omitzero"`
	Rules       *schema.RuleSet    `json:"ruleSet,omitzero"`
	Submitted   string             `json:"submitted,omitzero"`
	ID          *int               `json:"id,omitzero"`
	GUID        uuid.UUID          `json:"guid,omitzero"`
	UUID        uuid.UUID          `json:"uuid,omitzero"`
	FormerUUIDs []uuid.UUID        `json:"formerUuids,omitempty"`
	Created     int64              `json:"created,omitzero"`
	Updated     int64              `json:"updated,omitzero"`
	Deleted     bool               `json:"deleted,omitzero"`
	Author      string             `json:"author,omitzero"`
	API         string             `json:"api,omitzero"`
	Labels      []Label            `json:"labels,omitempty"`
}

// DetailsRecord describes a context or a subject.
type DetailsRecord struct {
	ContextDetails
	Checkpoint int `json:"checkpoint,omitzero"`
}

// Page is a part of a list. Next is where the list goes on, and empty at its end.
type Page[Item any] struct {
	Items []Item
	Next  string
}
