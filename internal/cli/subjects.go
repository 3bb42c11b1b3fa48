package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
)

func subjectsCommand(e *everyday) *cobra.Command {
	var deleted, long bool
	command := &cobra.Command{
		Use:   "subjects [PREFIX]",
		Short: "List the subjects of a registry",
		Long: `List the subjects of all contexts, or those that start with PREFIX. A plain
prefix is sought in the default context, and :.dev: is all of the context dev.`,
		Example: `  stempel subjects
  stempel subjects orders --long
  stempel subjects :.dev: --deleted --format json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: e.completes(subjectArgument),
		RunE: e.connected(func(ctx context.Context, args []string) error {
			if long {
				return e.listLatest(ctx, argument(args, 0))
			}
			names, err := e.registry.Subjects(ctx, client.SubjectsRequest{Prefix: argument(args, 0), Deleted: deleted})
			if err != nil {
				return err
			}
			var text strings.Builder
			for _, name := range names {
				text.WriteString(plainLine("%s", name))
			}
			return printResult(e, names, text.String())
		}),
	}
	command.Flags().BoolVar(&deleted, "deleted", false, "also list soft-deleted subjects")
	command.Flags().BoolVarP(&long, "long", "l", false, "show each subject's latest version")
	command.MarkFlagsMutuallyExclusive("deleted", "long")
	return command
}

func (e *everyday) listLatest(ctx context.Context, prefix string) error {
	if prefix == "" {
		prefix = client.AllContexts
	}
	rows := []versionRow{}
	for latest, err := range e.registry.Schemas(ctx, client.SchemasRequest{Prefix: prefix, LatestOnly: true}) {
		if err != nil {
			return err
		}
		rows = append(rows, rowOf(latest))
	}
	return e.printVersions(rows)
}
