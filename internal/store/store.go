// Package store defines the keyed, compacted log that holds a registry's data.
// It knows nothing of schemas: keys and values are opaque bytes.
package store

import (
	"context"
	"errors"
)

// FormatVersion is the layout of keys and values that this program writes.
// A store that carries a higher one is refused untouched.
const FormatVersion = 1

// Head names a state of the log. Every change takes the next revision. The
// token is drawn anew for each commit, so that a log that was rolled back and
// written again is not taken for the same. An empty log has the zero Head.
type Head struct {
	Revision int64
	Token    int64
}

// Change sets a key to a value or, if Value is nil, leaves a tombstone.
type Change struct {
	Key   string
	Value []byte
}

// Entry is the newest change to a key. Value is valid only during the visit.
type Entry struct {
	Change
	Revision int64
}

// Range is the keys from From up to but without To, in byte order. An empty To
// means no upper end.
type Range struct {
	From, To string
}

// Only returns the range that holds just key.
func Only(key string) Range { return Range{From: key, To: key + "\x00"} }

// Visitor is called for each entry of a read. Its error ends the read.
type Visitor func(Entry) error

var (
	// ErrStale means that the log has moved on from the expected head.
	ErrStale = errors.New("the store has changed")
	// ErrCannotFollow means that the changes since a head cannot be told: it is
	// below the floor, or not a state of this log. The reader must load afresh.
	ErrCannotFollow = errors.New("the store cannot tell what has changed")
)

// Store is the log. Its methods are safe for concurrent use, and each read sees
// one moment, whose head it returns.
type Store interface {
	// Read visits the keys in a range that have a value, in key order.
	Read(ctx context.Context, keys Range, visit Visitor) (Head, error)
	// Changes visits what changed after since, tombstones too, in revision order.
	Changes(ctx context.Context, since Head, visit Visitor) (Head, error)
	// Commit applies changes in order, all or none, if the head is still the
	// expected one. It returns once they would survive a power cut.
	Commit(ctx context.Context, expected Head, changes []Change) (Head, error)
	// Purge forgets the tombstones up to a revision, and raises the floor to it.
	// The head stays as it is.
	Purge(ctx context.Context, upTo int64) error
	Close() error
}
