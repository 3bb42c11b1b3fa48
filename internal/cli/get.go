package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// getter holds what the flags of stempel get say.
type getter struct {
	*everyday
	id                int
	guid              string
	byID, byGUID      bool
	deleted, resolved bool
}

func getCommand(e *everyday) *cobra.Command {
	g := getter{everyday: e}
	command := &cobra.Command{
		Use:   "get SUBJECT [VERSION] | --id ID [SUBJECT] | --guid GUID",
		Short: "Print a schema",
		Long: `Print a version of a subject, the latest unless told, or the schema that has an
id or a GUID. With --id, SUBJECT or :.CONTEXT: tells the context to look in.
--format json adds the id, references, metadata and rules.`,
		Example: `  stempel get orders-value > order.avsc
  stempel get orders-value 2 --format json
  stempel get --id 42 :.dev:`,
		Args:              takes(0, 2),
		ValidArgsFunction: e.completes(subjectArgument, versionArgument),
		PreRun: func(command *cobra.Command, _ []string) {
			g.byID, g.byGUID = command.Flags().Changed("id"), command.Flags().Changed("guid")
		},
		RunE: e.connected(func(ctx context.Context, args []string) error {
			found, err := g.find(ctx, args)
			if err != nil {
				return err
			}
			// The outer field leaves out the id that a GUID does not tell.
			shown := struct {
				client.Schema
				ID *int `json:"id,omitzero"`
			}{Schema: found}
			if !g.byGUID {
				shown.ID = &found.ID
			}
			return printResult(e, shown, plainSchema(found.Format, found.Text))
		}),
	}
	flags := command.Flags()
	flags.IntVar(&g.id, "id", 0, "the schema's id")
	flags.StringVar(&g.guid, "guid", "", "the schema's `GUID`")
	flags.BoolVar(&g.deleted, "deleted", false, "also find a soft-deleted version")
	flags.BoolVar(&g.resolved, "resolved", false, "write the types that an Avro schema refers to in place")
	return command
}

func (g *getter) find(ctx context.Context, args []string) (client.Schema, error) {
	var style schema.Style
	if g.resolved {
		style = schema.Resolved
	}
	switch {
	case g.byID && !g.byGUID && len(args) < 2:
		return g.registry.SchemaByID(ctx, client.IDRequest{ID: g.id, Subject: argument(args, 0), Style: style})
	case g.byGUID && !g.byID && len(args) == 0:
		guid, err := uuid.Parse(g.guid)
		if err != nil {
			return client.Schema{}, fmt.Errorf("%q is not a GUID: %w", g.guid, err)
		}
		return g.registry.SchemaByGUID(ctx, client.GUIDRequest{GUID: guid, Style: style})
	case g.byID || g.byGUID || len(args) == 0:
		return client.Schema{}, errors.New("give one of SUBJECT [VERSION], --id ID [SUBJECT] and --guid GUID")
	}
	version, err := parseVersion(cmp.Or(argument(args, 1), "latest"))
	if err != nil {
		return client.Schema{}, err
	}
	return g.registry.Version(ctx, client.VersionRequest{Subject: args[0], Version: version, Deleted: g.deleted, Style: style})
}
