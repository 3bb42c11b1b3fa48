package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
)

const largestAuditPage = 1000

func auditCommand(e *everyday) *cobra.Command {
	var request client.AuditRequest
	var limit int
	command := &cobra.Command{
		Use:   "audit [SUBJECT]",
		Short: "Show who changed what, newest first",
		Long: `Show the audit log, newest first: of everything, of a subject, or of a context's
own settings, written :.NAME:. It takes the role admin.`,
		Example: `  stempel audit
  stempel audit orders-value --limit 10
  stempel audit --actor ci --limit 0 --format json`,
		Args:              takes(0, 1),
		ValidArgsFunction: e.completes(subjectArgument),
		PreRunE:           refuseEmptyFlags,
		RunE: e.connected(func(ctx context.Context, args []string) error {
			if limit < 0 || request.Before < 0 {
				return errors.New("--limit and --before cannot be negative")
			}
			request.Subject = argument(args, 0)
			return e.printAudit(ctx, request, limit)
		}),
	}
	command.Flags().StringVar(&request.Actor, "actor", "", "only what this key or user did")
	command.Flags().IntVar(&limit, "limit", 50, "the most entries; 0 shows all")
	command.Flags().Int64Var(&request.Before, "before", 0, "only entries below this `number`")
	return command
}

// printAudit prints each page as it comes, since the whole log may not fit in memory.
func (e *everyday) printAudit(ctx context.Context, request client.AuditRequest, limit int) error {
	for shown := 0; ; {
		if request.Limit = largestAuditPage; limit > 0 {
			request.Limit = min(limit-shown, largestAuditPage)
		}
		page, err := e.registry.Audit(ctx, request)
		if err != nil {
			return explainNoStempel(err)
		}
		text, err := e.auditText(page.Entries, shown == 0)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(e.Stdout, text); err != nil || page.Next == 0 {
			return err
		}
		if shown, request.Before = shown+len(page.Entries), page.Next; limit > 0 && shown >= limit {
			e.note("Go on with --before %d", page.Next)
			return nil
		}
	}
}

func (e *everyday) auditText(entries []client.AuditEntry, first bool) (string, error) {
	if e.output == jsonOutput {
		return jsonLines(entries)
	}
	var rows [][]string
	if first && len(entries) > 0 {
		rows = append(rows, []string{"NUMBER", "TIME", "ACTOR", "API", "ACTION", "SUBJECT", "CHANGE"})
	}
	for _, entry := range entries {
		action := string(entry.Action)
		if entry.Forced {
			action += " (forced)"
		}
		rows = append(rows, []string{
			strconv.FormatInt(entry.Number, 10), entry.Time.Format(time.RFC3339), cmp.Or(entry.Actor, "-"), cmp.Or(entry.API, "-"),
			action, cmp.Or(entry.Subject, "-"), auditedChange(entry),
		})
	}
	return plainTable(rows), nil
}

func auditedChange(entry client.AuditEntry) string {
	var values string
	if len(entry.Old)+len(entry.New) > 0 {
		values = cmp.Or(string(entry.Old), "none") + " -> " + cmp.Or(string(entry.New), "none")
	}
	switch {
	case entry.ID != nil:
		return fmt.Sprintf("version %d, id %d", entry.Version, *entry.ID)
	case entry.Version == 0:
		return values
	case values != "":
		return fmt.Sprintf("version %d: %s", entry.Version, values)
	}
	return fmt.Sprintf("version %d", entry.Version)
}
