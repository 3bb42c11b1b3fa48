package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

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

// takes refuses an empty argument too: it is likely an unset shell variable,
// and to leave an argument out means the whole subject or registry.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("wrong number of arguments: use stempel %s", command.Use)
		}
		if slices.Contains(args, "") {
			return fmt.Errorf("an argument is empty: use stempel %s", command.Use)
		}
		return nil
	}
}

// argument returns "" for one that was left out.
func argument(args []string, at int) string {
	if at < len(args) {
		return args[at]
	}
	return ""
}

func parseVersion(text string) (int, error) {
	if strings.EqualFold(text, "latest") {
		return client.Latest, nil
	}
	number, err := strconv.ParseUint(text, 10, 31)
	if err != nil || number == 0 {
		return 0, fmt.Errorf("%q is not a version: give a number from 1, or latest", text)
	}
	return int(number), nil
}

func versionLabel(subject string, version int) string {
	return fmt.Sprintf("version %d of %s", version, subject)
}
