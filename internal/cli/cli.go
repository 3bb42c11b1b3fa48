// Package cli is the stempel command.
package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/internal/server"
)

// The exit statuses.
const (
	exitFine        = 0
	exitCouldNotRun = 2
)

// Environment is all that a command takes from its process.
type Environment struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
}

// Run runs a command line and returns its exit status.
func Run(ctx context.Context, args []string, env Environment) int {
	root := newRoot(env)
	root.SetArgs(append([]string{}, args...))
	if err := root.ExecuteContext(ctx); err != nil {
		_, _ = fmt.Fprintln(env.Stderr, "stempel:", err)
		return exitCouldNotRun
	}
	return exitFine
}

func newRoot(env Environment) *cobra.Command {
	root := &cobra.Command{
		Use:           "stempel",
		Short:         "A schema registry for Avro, Protobuf and JSON Schema",
		Version:       server.CurrentBuild().Version,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			return applySettings(command, env.Getenv)
		},
	}
	root.SetIn(env.Stdin)
	root.SetOut(env.Stdout)
	root.SetErr(env.Stderr)
	root.PersistentFlags().String(configFlag, "", "read settings from this YAML `file`")
	root.AddCommand(serveCommand())
	return root
}
