//go:build unix

package sqlite

import (
	"syscall"
	"testing"
)

// Past the limit the system refuses a write, as it does on a full disk.
func TestRefusedWrite(t *testing.T) {
	testFailedCommit(t, func(*Store) (lift func()) {
		var usual syscall.Rlimit
		must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
		return func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
	})
}
