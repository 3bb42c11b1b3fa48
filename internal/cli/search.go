package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
)

const largestSearchPage = 1000

func searchCommand(e *everyday) *cobra.Command {
	var request client.FindRequest
	var limit int
	command := &cobra.Command{
		Use:   "search [WORD...]",
		Short: "Find subjects by name, field, doc, tag, owner or id",
		Long: `Find the subjects that have every word in their name, or among the field names,
docs, tags and terms of their latest version. One word may also be an id, a GUID
or a version's UUID. Letter case does not count.`,
		Example: `  stempel search invoice total
  stempel search --tag PII
  stempel search --owner billing --format json`,
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRunE:           refuseEmptyFlags,
		RunE: e.connected(func(ctx context.Context, args []string) error {
			if limit < 0 {
				return errors.New("--limit cannot be negative")
			}
			request.Text = strings.Join(args, " ")
			hits, err := e.findHits(ctx, request, limit)
			if err != nil {
				return err
			}
			return printResult(e, hits, hitTable(hits))
		}),
	}
	flags := command.Flags()
	flags.StringVar(&request.Tag, "tag", "", "list the fields that carry this `tag`")
	flags.StringVar(&request.Owner, "owner", "", "only subjects whose owner's name holds this `text`")
	flags.StringVar(&request.Context, "in", "", "only this `context`; . is the default one")
	flags.StringVar((*string)(&request.Format), "type", "", "only this `format`: avro, protobuf or json")
	flags.BoolVar(&request.Deleted, "deleted", false, "take soft-deleted versions in")
	flags.BoolVar(&request.AllVersions, "all-versions", false, "also look at the versions before the latest")
	flags.IntVar(&limit, "limit", 0, "the most subjects; 0 shows all")
	return command
}

func (e *everyday) findHits(ctx context.Context, request client.FindRequest, limit int) (hits []client.Hit, err error) {
	for {
		if request.Limit = largestSearchPage; limit > 0 {
			request.Limit = min(limit-len(hits), largestSearchPage)
		}
		page, err := e.registry.Find(ctx, request)
		if err != nil {
			return nil, explainNoStempel(err)
		}
		if hits, request.After = append(hits, page.Hits...), page.Next; page.Next != "" && (limit == 0 || len(hits) < limit) {
			continue
		}
		if len(hits) == 0 {
			e.note("Nothing was found.")
		}
		return hits, nil
	}
}

// hitTable has a row for each field, and one for a subject that has none to show.
func hitTable(hits []client.Hit) string {
	if len(hits) == 0 {
		return ""
	}
	rows := [][]string{{"SUBJECT", "VERSION", "ID", "OWNER", "FIELD", "TAGS"}}
	for _, hit := range hits {
		version := strconv.Itoa(hit.Version)
		if hit.Deleted {
			version += " (deleted)"
		}
		add := func(field, tags string) {
			rows = append(rows, []string{hit.Subject, version, strconv.Itoa(hit.ID), cmp.Or(hit.Terms.Owner, "-"), field, cmp.Or(tags, "-")})
		}
		for _, field := range hit.Fields {
			add(field.Path, strings.Join(field.Tags, ", "))
		}
		if more := hit.FieldCount - len(hit.Fields); more > 0 {
			add(fmt.Sprintf("and %d more", more), "")
		} else if len(hit.Fields) == 0 {
			add("-", "")
		}
	}
	return plainTable(rows)
}
