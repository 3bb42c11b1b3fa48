package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
)

// everyday is what the commands that read and change a registry share.
type everyday struct {
	Environment
	remote *remote
	output outputFormat
	// registry is set while the command runs.
	registry *client.Client
}

func everydayCommands(env Environment) []*cobra.Command {
	return buildEveryday(env,
		subjectsCommand, versionsCommand, getCommand, registerCommand, diffCommand, configCommand, modeCommand, deleteCommand,
		undeleteCommand, watchCommand, auditCommand, searchCommand,
	)
}

func buildEveryday(env Environment, builders ...func(*everyday) *cobra.Command) (commands []*cobra.Command) {
	for _, build := range builders {
		e := &everyday{Environment: env, output: textOutput}
		command := build(e)
		e.remote = declareRemote(command)
		command.Flags().Var(choiceValue(&e.output, textOutput, jsonOutput), "format", "form of the output")
		completeChoices(command, "format", textOutput, jsonOutput)
		commands = append(commands, command)
	}
	return commands
}

// connected gives run a registry to talk to.
func (e *everyday) connected(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) (err error) {
		if e.registry, err = e.remote.client(); err != nil {
			return err
		}
		defer e.registry.Close()
		err = run(command.Context(), args)
		if errors.Is(err, client.ErrUnauthorized) {
			return fmt.Errorf("%w\nCheck --token, or --user and --password", err)
		}
		return err
	}
}

// explainNoStempel adds the likely cause to a 404 that is about the path itself.
func explainNoStempel(err error) error {
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Is(client.ErrNotFound) && refusal.Code <= client.ErrNotFound {
		return fmt.Errorf("%w\nThis command needs a Stempel registry: check --url", err)
	}
	return err
}

// unlessAbsent drops the error for a subject, or its config or mode, that is not there.
func unlessAbsent(err error) error {
	if errors.Is(err, client.ErrSubjectNotFound) {
		return nil
	}
	return err
}
