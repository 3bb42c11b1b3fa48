package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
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

func versionsCommand(e *everyday) *cobra.Command {
	var deleted bool
	command := &cobra.Command{
		Use:   "versions SUBJECT",
		Short: "List the versions of a subject",
		Example: `  stempel versions orders-value
  stempel versions orders-value --deleted --format json`,
		Args:              takes(1, 1),
		ValidArgsFunction: e.completes(subjectArgument),
		RunE: e.connected(func(ctx context.Context, args []string) error {
			return e.listVersions(ctx, args[0], deleted)
		}),
	}
	command.Flags().BoolVar(&deleted, "deleted", false, "also list soft-deleted versions")
	return command
}

func (e *everyday) listVersions(ctx context.Context, subject string, deleted bool) error {
	const mostAtOnce = 8
	live, err := e.registry.Versions(ctx, client.VersionsRequest{Subject: subject})
	numbers := live
	if deleted && (err == nil || errors.Is(err, client.ErrSubjectNotFound)) {
		numbers, err = e.registry.Versions(ctx, client.VersionsRequest{Subject: subject, Deleted: true})
	}
	if err != nil {
		return err
	}
	rows := make([]versionRow, len(numbers))
	fetches, ctx := errgroup.WithContext(ctx)
	fetches.SetLimit(mostAtOnce)
	for i, number := range numbers {
		fetches.Go(func() error {
			version, err := e.registry.Version(ctx, client.VersionRequest{Subject: subject, Version: number, Deleted: deleted})
			// Older registries do not say in a version whether it is deleted.
			_, isLive := slices.BinarySearch(live, number)
			version.Deleted = !isLive
			rows[i] = rowOf(version)
			return err
		})
	}
	if err := fetches.Wait(); err != nil {
		return err
	}
	return e.printVersions(rows)
}

// versionRow is a version without its content.
type versionRow struct {
	Subject   string        `json:"subject"`
	Version   int           `json:"version"`
	ID        int           `json:"id"`
	GUID      uuid.UUID     `json:"guid,omitzero"`
	Format    schema.Format `json:"schemaType"`
	Timestamp int64         `json:"ts,omitzero"`
	Deleted   bool          `json:"deleted"`
}

func rowOf(s client.Schema) versionRow {
	return versionRow{s.Subject, s.Version, s.ID, s.GUID, s.Format, s.Timestamp, s.Deleted}
}

func (e *everyday) printVersions(rows []versionRow) error {
	cells := [][]string{{"SUBJECT", "VERSION", "ID", "TYPE", "CHANGED"}}
	for _, row := range rows {
		changed := "-"
		if row.Timestamp != 0 {
			changed = time.UnixMilli(row.Timestamp).UTC().Format(time.RFC3339)
		}
		if row.Deleted {
			changed += " (deleted)"
		}
		cells = append(cells, []string{row.Subject, strconv.Itoa(row.Version), strconv.Itoa(row.ID), string(row.Format), changed})
	}
	return printResult(e, rows, plainTable(cells))
}
