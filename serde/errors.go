package serde

import "errors"

// The causes that a caller may want to tell apart, with [errors.Is]. Any other
// error comes from the registry, and wraps the client's.
var (
	// ErrUnframed is a message that does not name its schema.
	ErrUnframed = errors.New("message is not framed")
	// ErrCorrupt is a message that is cut short, or that its schema does not describe.
	ErrCorrupt = errors.New("message is corrupt")
	// ErrMismatch is a schema or a value that does not fit the other side: another
	// format, another type, or fields that would be lost or misread.
	ErrMismatch = errors.New("schema does not fit")
	// ErrRule is a schema with an enabled data rule, which this program cannot run.
	ErrRule = errors.New("cannot run a data rule")
	// ErrRuleFailed is a message that a data rule turned away.
	ErrRuleFailed = errors.New("message fails a data rule")
	// ErrTooLarge is a message whose JSON passes [Binding.MaxJSONSize].
	ErrTooLarge = errors.New("message is too large as JSON")
	// ErrTombstone is a tombstone read into a type that has no nil.
	ErrTombstone = errors.New("message is a tombstone")
)
