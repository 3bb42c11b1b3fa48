//go:build unix

package postgrestest

import (
	"os"
	"os/exec"
	"syscall"
)

// PostgreSQL and PgBouncer refuse to run as root, so root runs them as nobody.
const nobody = 65534

func dropRoot(command *exec.Cmd) {
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}

func handOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}
