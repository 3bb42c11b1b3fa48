//go:build unix

package sqlite

import "os"

// With this VFS SQLite locks other processes out from its first read to its last
// close, and keeps the index of the write-ahead log in memory.
const vfs = "unix-excl"

// lock leaves the locking to the VFS.
func lock(*os.File) error { return nil }
