// Package migrate copies another registry into Stempel. Both are read as
// records; to copy, resume, follow or verify is to act on how the two differ.
package migrate

import (
	"context"

	"github.com/stempel-registry/stempel/client"
)

// Source is a registry that is only ever read.
type Source interface {
	// Read returns all that the source holds now, and tells progress, from any
	// goroutine, of each further number of versions read. It is called again and
	// again to follow, so it may keep what it has read. The caller changes no record.
	Read(ctx context.Context, progress func(versions int)) (State, error)
	// Gone is asked before anything that Read left out is deleted from the target. A
	// list can be cut short or shift, so it asks for that one thing; if in doubt, no.
	Gone(ctx context.Context, key client.RecordKey) (bool, error)
	// String names the source, the same in each run and with no secret.
	String() string
}

// State is what a source holds.
type State struct {
	// Records has each key once, in any order, and none that is Removed. The
	// counter is needed only if it may be above the versions' ids. Versions with
	// no id get theirs in this order. A policy may be LOGICAL.
	Records []client.Record
	// Notes are sentences for the report: what could not be taken, or was changed.
	Notes []string
	// Skipped are those of the notes that tell of a schema, a key, a delete or a setting
	// that counts in the source and is not in Records. They fail a run.
	Skipped []string
	// Revision, if the source has one, is the same in two readings only if all else is.
	Revision string
}
