// Package serializers runs interop/go/serdebench. That is in a module of its own,
// because Confluent's client needs cgo and very many dependencies.
package serializers

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/stempel-registry/stempel/bench/internal/lab"
)

// Run passes on that command's table.
func Run(l *lab.Lab) error {
	list := l.Command("go", "list", "-m", "-f", "{{.Dir}}")
	list.Dir, list.Stderr = "", l.Progress
	root, err := list.Output()
	if err != nil {
		return fmt.Errorf("finding the repository: %w", err)
	}
	l.Logf("building and running serdebench")
	command := l.Command("go", "run", "./serdebench", "-rounds", strconv.Itoa(l.Size(9, 1)), "-time", l.Duration(30*time.Millisecond).String())
	command.Dir = filepath.Join(strings.TrimSpace(string(root)), "interop", "go")
	command.Env = append(command.Env, "CGO_ENABLED=1")
	command.Stdout, command.Stderr = l.Results, l.Progress
	if err := command.Run(); err != nil {
		return fmt.Errorf("serdebench, which needs a C compiler: %w", err)
	}
	return nil
}
