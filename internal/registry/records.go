package registry

import "github.com/stempel-registry/stempel/client"

// Record is a [client.Record] whose config, details and key have the types that
// the store keeps, so that a change to the client cannot change the store's format.
type Record struct {
	client.RecordKey
	Removed bool                  `json:"removed,omitzero"`
	Schema  *client.VersionRecord `json:"schema,omitzero"`
	Config  *Config               `json:"config,omitzero"`
	Mode    Mode                  `json:"mode,omitzero"`
	Details *DetailsRecord        `json:"details,omitzero"`
	LastID  int                   `json:"lastId,omitzero"`

	EncryptionKey *EncryptionKeyRecord `json:"encryptionKey,omitzero"`
	Replace       bool                 `json:"replace,omitzero"`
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
