package cli

import (
	"errors"
	"io"
	"slices"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/folder"
	"github.com/stempel-registry/stempel/internal/cli/report"
	"github.com/stempel-registry/stempel/internal/linediff"
	"github.com/stempel-registry/stempel/schema"
)

// planPrinter is the output that check --against, plan and apply share.
type planPrinter struct{ *everyday }

func (p planPrinter) github() report.GitHub {
	return report.GitHub{Workspace: p.Getenv("GITHUB_WORKSPACE")}
}

func (p planPrinter) print(plan report.Plan) (err error) {
	switch p.output {
	case jsonOutput:
		err = printResult(p.everyday, plan, "")
	case githubOutput:
		err = p.github().Plan(p.Stdout, plan)
	default:
		err = report.PlanText(p.Stdout, plan)
	}
	if err == nil && plan.Refused {
		return errIncompatible
	}
	return err
}

// faults prints all that is wrong in a folder, and returns the error to end with.
func (p planPrinter) faults(err error) error {
	faults, ok := errors.AsType[folder.Faults](err)
	if !ok {
		return err
	}
	type faultBody struct {
		File string `json:"file"`
		schema.Position
		Message string `json:"message"`
	}
	var bodies []faultBody
	for _, fault := range faults {
		_, _ = io.WriteString(p.Stderr, plainLine("%s", fault)+report.Excerpt(fault.File.Text, fault.Position))
		if p.output == githubOutput {
			_, _ = io.WriteString(p.Stdout, p.github().Fault(fault.File.Path, fault.Position, fault.Cause))
		}
		bodies = append(bodies, faultBody{fault.File.Path, fault.Position, fault.Cause})
	}
	return errors.Join(errors.New("the files could not be read as schemas, so nothing was checked or changed"), printResult(p.everyday, struct {
		Faults []faultBody `json:"faults"`
	}{bodies}, ""))
}

// planReport puts each step with its file. Shown, if not nil, has the entries to keep.
func planReport(plan client.Plan, entries []*folder.Entry, shown map[*folder.Entry]bool, skipped []folder.Skipped) report.Plan {
	told, causes := report.Plan{Applied: plan.Applied}, map[string]string{}
	for i, decided := range plan.Steps {
		step := report.Step{Step: decided}
		if i < len(entries) {
			entry := entries[i]
			if shown != nil && !shown[entry] {
				continue
			}
			step.File, step.Text, step.Diff, causes[step.Subject] = entry.Path, entry.Text, stepDiff(decided, entry), entry.Path
			if step.Diff == "" && len(step.Uses) > 0 {
				// A user's finding belongs on the file that was edited.
				causes[step.Subject] = causes[step.Uses[0]]
			}
		}
		step.OldSchema, step.Schema = "", ""
		told.Steps = append(told.Steps, step)
	}
	for _, user := range plan.Users {
		if i := slices.IndexFunc(user.Uses, func(used string) bool { return causes[used] != "" }); i >= 0 || shown == nil {
			if i >= 0 {
				causes[user.Subject] = causes[user.Uses[i]]
			}
			told.Users = append(told.Users, report.Step{File: causes[user.Subject], Step: user})
		}
	}
	told.Refused = slices.ContainsFunc(slices.Concat(told.Steps, told.Users), func(step report.Step) bool { return step.Action == client.ActionRefused })
	for _, file := range skipped {
		told.Skipped = append(told.Skipped, report.Skipped{File: file.Path, Reason: file.Reason})
	}
	return told
}

func stepDiff(step client.Step, entry *folder.Entry) string {
	if step.OldSchema == step.Schema {
		return ""
	}
	return linediff.Unified(report.Plain(step.Subject, ""), report.Plain(entry.Path, ""), plainSchema(entry.Format, step.OldSchema), plainSchema(entry.Format, step.Schema))
}
