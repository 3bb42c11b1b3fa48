// Command stempel is a schema registry for Avro, Protobuf and JSON Schema.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/stempel-registry/stempel/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Environment{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv}))
}
