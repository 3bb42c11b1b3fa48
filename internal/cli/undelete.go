package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
)

func undeleteCommand(e *everyday) *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:   "undelete SUBJECT [VERSION]",
		Short: "Bring back a soft-deleted subject, or one version of it",
		Long: `Make a soft-deleted version live again, with the same number and id. Without a
version, all of the subject's soft-deleted versions come back, or none does.

Each must be compatible with the live versions before and after it.`,
		Example: `  stempel undelete orders-value 3
  stempel undelete orders-value`,
		Args: takes(1, 2),
		// Completion offers what is live, which is of no use here.
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: e.connected(func(ctx context.Context, args []string) error {
			done, err := e.undelete(ctx, args[0], argument(args, 1), force)
			if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Is(client.ErrIncompatible) {
				return e.undeleteRefused(refusal)
			} else if err != nil {
				return explainNoStempel(err)
			}
			var text strings.Builder
			for _, v := range done.Versions {
				text.WriteString(plainLine("Undeleted %s, with id %d.", versionLabel(done.Subject, v.Version), v.ID))
			}
			return printResult(e, done, text.String())
		}),
	}
	command.Flags().BoolVar(&force, "force", false, "skip the compatibility check")
	return command
}

func (e *everyday) undelete(ctx context.Context, subject, version string, force bool) (client.Undeleted, error) {
	if version == "" {
		return e.registry.UndeleteSubject(ctx, client.UndeleteSubjectRequest{Subject: subject, Force: force})
	}
	number, err := parseVersion(version)
	if err != nil || number == client.Latest {
		return client.Undeleted{}, fmt.Errorf("%q is not a version to undelete: give its number", version)
	}
	return e.registry.UndeleteVersion(ctx, client.UndeleteVersionRequest{Subject: subject, Version: number, Force: force})
}

// undeleteRefused leaves the findings' advice out, since a stored version cannot be edited.
func (e *everyday) undeleteRefused(refusal *client.Error) error {
	summary, _, _ := strings.Cut(refusal.Message, ", details: [")
	var text strings.Builder
	text.WriteString(plainLine("%s:", summary))
	for _, finding := range refusal.Findings {
		text.WriteString(plainLine("  %s: %s: %s", finding.Severity, finding.Rule, finding.Message))
		if finding.Witness != nil {
			text.WriteString(plainLine("    %s", finding.Witness))
		}
	}
	text.WriteString("Nothing was undeleted. --force skips the check.\n")
	if err := printResult(e, client.Verdict{Messages: []string{refusal.Message}, Findings: refusal.Findings}, text.String()); err != nil {
		return err
	}
	return errIncompatible
}
