package sqlite

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

const vfs = "win32"

// lock keeps other Stempel processes out until the file is closed. A lock on
// Windows also bars reading, so it is on a byte that no database reaches.
func lock(file *os.File) error {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrInUse
	}
	return err
}
