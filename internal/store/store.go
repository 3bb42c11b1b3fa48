// Package store defines the keyed, compacted log that holds a registry's data.
// It knows nothing of schemas: keys and values are opaque bytes.
package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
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

// Extent is the part of the log whose changes can be told: those after Floor,
// up to the head.
type Extent struct {
	Head  Head
	Floor int64
}

// Holds reports whether the changes after a revision can be told.
func (e Extent) Holds(revision int64) bool { return e.Floor <= revision && revision <= e.Head.Revision }

// Change sets a key to a value or, if Value is nil, leaves a tombstone.
type Change struct {
	Key   string
	Value []byte
}

// Compacted yields the last change to each key, with its revision in a commit on
// top of a head. Nobody can see the earlier ones.
func Compacted(onto Head, changes []Change) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		last := make(map[string]int, len(changes))
		for i, change := range changes {
			last[change.Key] = i
		}
		for i, change := range changes {
			if last[change.Key] == i && !yield(Entry{change, onto.Revision + int64(i) + 1}) {
				return
			}
		}
	}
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

// Decider returns the changes to commit on top of a head, which cannot move
// while it runs. It must be quick, and must not call the store.
type Decider func(Head) ([]Change, error)

var (
	// ErrStale means that the log has moved on from the expected head.
	ErrStale = errors.New("the store has changed")
	// ErrCannotFollow means that the changes since a head cannot be told: it is
	// below the floor, or not a state of this log. The reader must load afresh.
	ErrCannotFollow = errors.New("the store cannot tell what has changed")
	// ErrUnknownOutcome means that a commit's answer was lost: it may have taken
	// effect, or may yet while the head is the expected one. After any other error
	// a commit has changed nothing.
	ErrUnknownOutcome = errors.New("it is not known whether the write was stored")
)

// The reasons for which any backend refuses to open, and leaves all untouched.
var (
	ErrNotAStore   = errors.New("it is not a Stempel store")
	ErrNewerFormat = errors.New("it was written by a newer Stempel")
)

// CheckFormat refuses a format that is newer than [FormatVersion].
func CheckFormat(format int64) error {
	if format > FormatVersion {
		return fmt.Errorf("%w: its format is %d, and this program knows up to %d", ErrNewerFormat, format, FormatVersion)
	}
	return nil
}

// Store is the log. Its methods are safe for concurrent use, and each read sees
// one moment, whose head it returns. A backend that is away gives an error
// within seconds, whatever the context allows.
type Store interface {
	// Shared reports whether other processes may write too. If not, the head moves
	// only by this Store's commits.
	Shared() bool
	// Head returns a head that holds every commit that returned before the call.
	Head(ctx context.Context) (Head, error)
	// Wait returns the head once it differs from the known one, well within a second
	// of the commit. It fails when ctx ends, or when the backend is away.
	Wait(ctx context.Context, known Head) (Head, error)

	// Read visits the keys in a range that have a value, in key order.
	Read(ctx context.Context, keys Range, visit Visitor) (Head, error)
	// Load visits the keys below one that have a value, in revision order. It passes
	// over the whole log, which is quicker than Read for a large part of it, and
	// may go long without a visit. Only the store can tell that from a stall.
	Load(ctx context.Context, below string, visit Visitor) (Head, error)
	// Changes visits what changed after since, tombstones too, in revision order.
	Changes(ctx context.Context, since Head, visit Visitor) (Head, error)
	// Page visits the first limit entries after a bare revision, as Changes does,
	// and reads no others. For a revision below the floor or past the head it
	// returns the extent together with ErrCannotFollow.
	Page(ctx context.Context, after int64, limit int, visit Visitor) (Extent, error)

	// Commit applies changes in order, all or none, if the head is still the
	// expected one. It returns once they would survive a power cut.
	Commit(ctx context.Context, expected Head, changes []Change) (Head, error)
	// CommitStream is Commit for more changes than fit in memory. An error from the
	// stream undoes all, and is returned. A value may be reused after its yield.
	// Reads go on meanwhile; other writers wait, and may give up.
	CommitStream(ctx context.Context, expected Head, changes iter.Seq2[Change, error]) (Head, error)
	// CommitLocked is for a writer that lost the race. It takes the writers' lock,
	// visits what changed after since as Changes does (ErrCannotFollow included),
	// and commits what decide returns. With no changes it returns the head as it is.
	CommitLocked(ctx context.Context, since Head, visit Visitor, decide Decider) (Head, error)
	// Purge forgets the tombstones up to a revision, and raises the floor to it.
	// The head stays as it is.
	Purge(ctx context.Context, upTo int64) error

	Close() error
}
