package cli

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

// Each text differs from its canonical form, so the store holds both.
func BenchmarkBackupAndRestore(b *testing.B) {
	const versions, writers = 100_000, 50
	source, file := servertest.Start(b), filepath.Join(b.TempDir(), "registry.backup")
	var filling sync.WaitGroup
	for writer := range writers {
		filling.Go(func() {
			for i := writer; i < versions && !b.Failed(); i += writers {
				text := fmt.Sprintf(`{"type": "record", "name": "R%d", "doc": "%s", "fields": []}`, i, strings.Repeat("d", 960))
				if status, answer := source.Send(http.MethodPost, fmt.Sprintf("/subjects/s%d/versions", i), fmt.Sprintf(`{"schema": %q}`, text)); status != http.StatusOK {
					b.Error(answer)
				}
			}
		})
	}
	filling.Wait()
	run := func(b *testing.B, command string, s *servertest.Server) {
		env := Environment{Stdout: io.Discard, Stderr: b.Output(), Getenv: func(string) string { return "" }}
		if Run(b.Context(), []string{command, file, "--url", s.URL}, env) != exitFine {
			b.FailNow()
		}
	}
	run(b, "backup", source)
	b.Run("backup", func(b *testing.B) {
		for b.Loop() {
			run(b, "backup", source)
		}
	})
	source.Stop()
	b.Run("restore", func(b *testing.B) {
		for b.Loop() {
			run(b, "restore", servertest.Start(b))
		}
	})
}
