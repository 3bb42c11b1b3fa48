package main

import (
	"context"
	"io"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/stempel-registry/stempel/internal/server/sandbox"
)

// inSandbox stands in for a Kafka cluster and for `stempel serve`, on free
// ports of this machine. A real program needs nothing from this file.
func inSandbox(ctx context.Context, out io.Writer, run func(ctx context.Context, brokers []string, registryURL string, out io.Writer) error) error {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, topic))
	if err != nil {
		return err
	}
	defer cluster.Close()
	registryURL, stop := sandbox.Start()
	defer stop()
	return run(ctx, cluster.ListenAddrs(), registryURL, out)
}
