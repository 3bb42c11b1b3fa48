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
	listed := e.listedVersions(ctx, subject, numbers, deleted)
	rows := make([]versionRow, len(numbers))
	fetches, ctx := errgroup.WithContext(ctx)
	fetches.SetLimit(mostAtOnce)
	for i, number := range numbers {
		if rows[i] = listed[number]; rows[i].Version != 0 {
			continue
		}
		fetches.Go(func() error {
			version, err := e.registry.Version(ctx, client.VersionRequest{Subject: subject, Version: number, Deleted: deleted})
			rows[i] = rowOf(version)
			return err
		})
	}
	if err := fetches.Wait(); err != nil {
		return err
	}
	for i, number := range numbers {
		// Older registries do not say in a version whether it is deleted.
		_, isLive := slices.BinarySearch(live, number)
		rows[i].Deleted = !isLive
	}
	return e.printVersions(rows)
}

// listedVersions takes a long history from the list of schemas, by the page. That
// only spares requests, so what the list lacks or fails to give is left out.
func (e *everyday) listedVersions(ctx context.Context, subject string, numbers []int, deleted bool) map[int]versionRow {
	// A page may be filled up with other subjects that start alike.
	const longHistory = 200
	if len(numbers) < longHistory {
		return nil
	}
	// This one has the subject that an alias stands for, and shows whether the list says as much.
	first, err := e.registry.Version(ctx, client.VersionRequest{Subject: subject, Version: numbers[0], Deleted: deleted})
	if err != nil {
		return nil
	}
	listed := make(map[int]versionRow, len(numbers))
	for version, err := range e.registry.Schemas(ctx, client.SchemasRequest{Prefix: first.Subject, Deleted: deleted}) {
		if err != nil || version.Subject != first.Subject || len(listed) == 0 && rowOf(version) != rowOf(first) {
			break
		}
		if listed[version.Version] = rowOf(version); len(listed) == len(numbers) {
			break
		}
	}
	return listed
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
