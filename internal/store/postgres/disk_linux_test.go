package postgres

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// limitFiles makes the system refuse the server's new processes a larger file, as
// it does on a full disk. A process's limits are its own user's to set.
func limitFiles(t *testing.T, pid, bytes int) {
	process, err := os.Stat(fmt.Sprint("/proc/", pid))
	must(t, err)
	owner := process.Sys().(*syscall.Stat_t)
	set := func(limit any) {
		command := exec.Command("prlimit", fmt.Sprint("--pid=", pid), fmt.Sprint("--fsize=", limit, ":"))
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid, NoSetGroups: true}}
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	set(bytes)
	t.Cleanup(func() { set("unlimited") })
}
