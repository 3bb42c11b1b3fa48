package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
)

func modeCommand(e *everyday) *cobra.Command {
	var change client.SetModeRequest
	var reset bool
	modes := []client.Mode{client.ReadWrite, client.ReadOnly, client.Import}
	command := &cobra.Command{
		Use:   "mode [SUBJECT]",
		Short: "Show or change which writes a subject or context takes",
		Long: `Show the mode in force for a subject, for a context written :.NAME:, or for the
default context. With --set or --reset, change it first.`,
		Example: `  stempel mode
  stempel mode orders-value --set READONLY
  stempel mode :.old: --set IMPORT --force
  stempel mode orders-value --reset`,
		Args:              takes(0, 1),
		ValidArgsFunction: e.completes(subjectArgument),
		RunE: e.connected(func(ctx context.Context, args []string) (err error) {
			change.Subject = argument(args, 0)
			if reset {
				err = unlessAbsent(e.registry.DeleteMode(ctx, change.Subject))
			} else if change.Mode != "" {
				err = e.setMode(ctx, change)
			}
			if err != nil {
				return err
			}
			mode, err := e.registry.Mode(ctx, client.ScopeRequest{Subject: change.Subject, Effective: true})
			if err != nil {
				return err
			}
			return printResult(e, map[string]client.Mode{"mode": mode}, plainLine("%s", mode))
		}),
	}
	command.Flags().Var(choiceValue(&change.Mode, modes...), "set", "the new mode")
	command.Flags().BoolVar(&change.Force, "force", false, "enter IMPORT though there are versions, and keep them")
	command.Flags().BoolVar(&reset, "reset", false, "remove the mode, so that it is inherited")
	command.MarkFlagsMutuallyExclusive("set", "reset")
	completeChoices(command, "set", modes...)
	return command
}

// setMode never lets the registry purge soft-deleted versions, as it does on entering IMPORT.
func (e *everyday) setMode(ctx context.Context, change client.SetModeRequest) error {
	if change.Mode == client.Import && !change.Force {
		if held, err := e.holdsVersions(ctx, change.Subject); err != nil {
			return err
		} else if held {
			return errors.New("IMPORT needs --force where there are versions, even soft-deleted ones; it keeps them")
		}
		change.Force = true
	}
	return e.registry.SetMode(ctx, change)
}

func (e *everyday) holdsVersions(ctx context.Context, scope string) (bool, error) {
	switch within := client.ContextOf(scope); {
	case scope == "" || within == ":.__GLOBAL:":
		scope = ""
	case len(scope) <= len(within):
		scope = within
	default:
		_, err := e.registry.Versions(ctx, client.VersionsRequest{Subject: scope, Deleted: true})
		return err == nil, unlessAbsent(err)
	}
	subjects, err := e.registry.Subjects(ctx, client.SubjectsRequest{Prefix: scope, Deleted: true})
	return len(subjects) > 0, err
}
