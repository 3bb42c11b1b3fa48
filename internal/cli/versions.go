package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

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
