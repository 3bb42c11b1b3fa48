// Package lab is what the benchmark's sections share: servers as real processes,
// sizes that follow -scale, timing, and Markdown.
package lab

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/stempel-registry/stempel/bench/internal/workload"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// Section measures one thing, and prints each table as soon as it has it. All that
// it starts through the lab ends with it.
type Section func(l *Lab) error

// Settings are what the command line asks for.
type Settings struct {
	Scale   float64 // 1 for the real sizes
	Stempel string  // the binary
	Peer    string  // an AxonOps binary, or empty
	// Registries are already running, and take the place of those that the rates start.
	Registries []*workload.Target
	Soak       time.Duration // before scaling
	Results    io.Writer
	Progress   io.Writer
}

// Lab is one section's. Its methods may be called from several goroutines.
type Lab struct {
	Settings
	// Context ends when the run is interrupted.
	Context context.Context

	folder   string
	postgres func() (*postgrestest.Cluster, error)
	lock     sync.Mutex
	cleanups []func()
}

// Run runs a section, and then stops its servers and removes its files.
func Run(ctx context.Context, settings Settings, section Section) (err error) {
	l := &Lab{Settings: settings, Context: ctx}
	l.postgres = sync.OnceValues(l.startPostgres)
	if l.folder, err = os.MkdirTemp("", "stempel-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(l.folder)
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v", fault)
		}
		for _, cleanup := range slices.Backward(l.cleanups) {
			cleanup()
		}
	}()
	return section(l)
}

// Build builds the stempel command into a folder, and returns its path.
func Build(ctx context.Context, folder string) (string, error) {
	path := filepath.Join(folder, "stempel")
	output, err := exec.CommandContext(ctx, "go", "build", "-o", path, "github.com/stempel-registry/stempel/cmd/stempel").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("building stempel: %w\n%s", err, output)
	}
	return path, nil
}

// Cleanup has a function called when the section ends, the last one first.
func (l *Lab) Cleanup(cleanup func()) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.cleanups = append(l.cleanups, cleanup)
}

// Folder returns a new, empty folder.
func (l *Lab) Folder() (string, error) { return os.MkdirTemp(l.folder, "") }

// Size scales a count or a number of bytes, to no less than least.
func (l *Lab) Size(usual, least int) int {
	return max(least, int(math.Round(float64(usual)*l.Scale)))
}

// Duration scales a length of time, to no less than 10 ms.
func (l *Lab) Duration(usual time.Duration) time.Duration {
	return time.Duration(l.Size(int(usual.Milliseconds()), 10)) * time.Millisecond
}

// Plan is the usual one for the six workloads, scaled.
func (l *Lab) Plan() workload.Plan {
	return workload.Plan{
		Connections: l.Size(32, 4), Subjects: l.Size(1000, 6), SchemaBytes: 1000,
		Rounds: l.Size(5, 1), Duration: l.Duration(time.Second), NewVersions: l.Size(3, 1), Timeout: 5 * time.Minute,
	}
}

// Logf tells the waiting user what is under way. It is no part of the results.
func (l *Lab) Logf(format string, arguments ...any) {
	l.lock.Lock()
	defer l.lock.Unlock()
	fmt.Fprintf(l.Progress, format+"\n", arguments...)
}
