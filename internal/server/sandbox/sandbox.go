// Package sandbox stands in for `stempel serve` in examples and benchmarks.
package sandbox

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/stempel-registry/stempel/internal/server"
)

// Start runs an empty registry on a free port of this machine, until stop
// discards it. Either panics if it fails.
func Start() (url string, stop func()) {
	folder, err := os.MkdirTemp("", "stempel-sandbox-")
	if err != nil {
		panic(err)
	}
	config := server.DefaultConfig()
	config.Listen, config.Store = "127.0.0.1:0", filepath.Join(folder, "stempel.db")
	opened, err := server.Open(context.Background(), config, slog.New(slog.DiscardHandler))
	if err != nil {
		panic(errors.Join(err, os.RemoveAll(folder)))
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- opened.Run(ctx) }()
	return opened.URL(), func() {
		cancel()
		if err := errors.Join(<-ended, os.RemoveAll(folder)); err != nil {
			panic(err)
		}
	}
}
