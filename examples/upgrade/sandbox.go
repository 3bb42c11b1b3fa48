package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/stempel-registry/stempel/internal/server"
)

// inSandbox stands in for a Kafka cluster and for `stempel serve`, on free
// ports of this machine. A real program needs nothing from this file.
func inSandbox(ctx context.Context, out io.Writer, run func(ctx context.Context, brokers []string, registryURL string, out io.Writer) error) error {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, topic))
	if err != nil {
		return err
	}
	defer cluster.Close()
	folder, err := os.MkdirTemp("", "stempel-example-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	config := server.DefaultConfig()
	config.Listen, config.Store = "127.0.0.1:0", filepath.Join(folder, "stempel.db")
	registry, err := server.Open(ctx, config, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	serving, stop := context.WithCancel(ctx)
	stopped := make(chan error)
	go func() { stopped <- registry.Run(serving) }()
	err = run(ctx, cluster.ListenAddrs(), registry.URL(), out)
	stop()
	return errors.Join(err, <-stopped)
}
