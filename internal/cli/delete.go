package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
)

// deletion is the result of stempel delete.
type deletion struct {
	Subject   string `json:"subject"`
	Versions  []int  `json:"versions"`
	Permanent bool   `json:"permanent"`
}

func deleteCommand(e *everyday) *cobra.Command {
	var permanent bool
	command := &cobra.Command{
		Use:   "delete SUBJECT [VERSION]",
		Short: "Delete a subject, or one version of it",
		Long: `Soft-delete a subject or a version. Its schemas can still be read by id, so
consumers keep working.

--permanent removes what was soft-deleted before. That cannot be undone, and
messages written with a schema that no subject holds can no longer be read.`,
		Example: `  stempel delete orders-value 3
  stempel delete orders-value
  stempel delete orders-value --permanent`,
		Args:              takes(1, 2),
		ValidArgsFunction: e.completes(subjectArgument, versionArgument),
		RunE: e.connected(func(ctx context.Context, args []string) error {
			versions, err := e.deleteVersions(ctx, args[0], argument(args, 1), permanent)
			if errors.Is(err, client.ErrSubjectNotDeleted) || errors.Is(err, client.ErrVersionNotDeleted) {
				return fmt.Errorf("%w\nDelete it without --permanent first", err)
			} else if err != nil {
				return err
			}
			done := deletion{args[0], versions, permanent}
			return printResult(e, done, done.sentence())
		}),
	}
	command.Flags().BoolVar(&permanent, "permanent", false, "remove for good what is already soft-deleted")
	return command
}

func (e *everyday) deleteVersions(ctx context.Context, subject, version string, permanent bool) ([]int, error) {
	if version == "" {
		return e.registry.DeleteSubject(ctx, client.DeleteSubjectRequest{Subject: subject, Permanent: permanent})
	}
	number, err := parseVersion(version)
	if err != nil {
		return nil, err
	}
	if permanent && number == client.Latest {
		return nil, errors.New("--permanent needs the number of a soft-deleted version, which latest never is")
	}
	number, err = e.registry.DeleteVersion(ctx, client.DeleteVersionRequest{Subject: subject, Version: number, Permanent: permanent})
	return []int{number}, err
}

func (d deletion) sentence() string {
	verb := "Soft-deleted"
	if d.Permanent {
		verb = "Permanently deleted"
	}
	numbers := make([]string, len(d.Versions))
	for i, number := range d.Versions {
		numbers[i] = strconv.Itoa(number)
	}
	return plainLine("%s %s %s of %s.", verb, english.PluralWord(len(numbers), "version", ""), strings.Join(numbers, ", "), d.Subject)
}
