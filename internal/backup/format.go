// Package backup reads and writes the file that holds one moment of a store.
// Like the store, it knows nothing of schemas. docs/backup.md has the layout.
//
// The file as a whole is not compressed, so reading one never takes more than its size.
package backup

import (
	"errors"
	"fmt"
	"time"
)

const (
	signature = "stempel backup\n"
	// The limits lie past what either store can hold.
	longestKey   = 1 << 20
	longestValue = 1 << 30
	bufferSize   = 256 << 10
)

// Summary describes a whole backup.
type Summary struct {
	Taken time.Time
	// Revision is that of the store that was read.
	Revision int64
	Records  int64
	Bytes    int64
}

// Fault says why a file cannot be used, as opposed to why it could not be read.
type Fault struct{ cause string }

func (f *Fault) Error() string { return f.cause }

// IsFault reports whether the file itself is to blame for err.
func IsFault(err error) bool {
	_, is := errors.AsType[*Fault](err)
	return is
}

func fault(format string, args ...any) error { return &Fault{fmt.Sprintf(format, args...)} }
