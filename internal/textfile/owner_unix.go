//go:build unix

package textfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters to root in a container. Others may lack the right, and
// then own the file, as after a save in most editors.
func keepOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
