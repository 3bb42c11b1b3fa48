// Package cli is the stempel command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/internal/cli/report"
	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/server"
)

// The exit statuses.
const (
	exitFine         = 0
	exitIncompatible = 1
	exitCouldNotRun  = 2
)

// errIncompatible ends a command that has already printed why.
var errIncompatible = errors.New("incompatible")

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
	err := root.ExecuteContext(ctx)
	switch fault, inSchema := errors.AsType[*schemafile.Fault](err); {
	case err == nil:
		return exitFine
	case errors.Is(err, errIncompatible):
		return exitIncompatible
	case inSchema:
		_, _ = fmt.Fprintf(env.Stderr, "%s\n%s", report.Plain(fault.Error(), ""), report.Excerpt(fault.File.Text, fault.Position))
	default:
		_, _ = fmt.Fprintln(env.Stderr, "stempel:", report.Plain(err.Error(), "\n\t"))
	}
	return exitCouldNotRun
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
	root.AddCommand(serveCommand(), checkCommand(env))
	root.AddCommand(planCommand(env), applyCommand(env))
	root.AddCommand(everydayCommands(env)...)
	root.AddCommand(buildEveryday(env, pullCommand, verifyCommand)...)
	root.AddCommand(backupCommand(env), restoreCommand(env), migrateCommand(env), keyCommand(env))
	for _, command := range []*cobra.Command{encodeCommand(env), decodeCommand(env), produceCommand(env), consumeCommand(env)} {
		command.PreRunE = refuseEmptyFlags
		root.AddCommand(command)
	}
	return root
}
