package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/report"
	"github.com/stempel-registry/stempel/schema"
)

// refused prints a refusal as stempel check would, and returns errIncompatible.
func (r *registrar) refused(ctx context.Context, u upload, refusal *client.Error) error {
	verdict := struct {
		Subject string `json:"subject"`
		File    string `json:"file"`
		client.Verdict
	}{u.subject, u.file.Path, client.Verdict{Messages: []string{refusal.Message}, Findings: refusal.Findings, SuggestedSchema: refusal.SuggestedSchema}}
	if err := printResult(r.everyday, verdict, r.refusalText(ctx, u, refusal)); err != nil {
		return err
	}
	switch {
	case !r.fix:
	case refusal.SuggestedSchema == "":
		r.note("There is no fix to suggest, so %s is unchanged.", u.file.Path)
	default:
		if err := u.file.Rewrite(refusal.SuggestedSchema); err != nil {
			return fmt.Errorf("the fix was not written: %w", err)
		}
		r.note("Wrote the fix to %s. Read it, then register it again.", u.file.Path)
	}
	return errIncompatible
}

func (r *registrar) refusalText(ctx context.Context, u upload, refusal *client.Error) string {
	first := slices.IndexFunc(refusal.Findings, func(f schema.Finding) bool { return f.Severity == schema.Error })
	parsed, err := u.parse()
	if first < 0 || err != nil {
		return plainLine("%s", refusal.Message) + plainLine("Incompatible: %s under %s.", u.file.Path, u.subject)
	}
	// The config only labels the verdict, which stands even if it cannot be read.
	config, _ := r.registry.Config(ctx, client.ScopeRequest{Subject: u.subject, Effective: true})
	check := report.Check{
		Path: u.file.Path, Schema: parsed, Old: schema.Version{Label: u.subject},
		Options: schema.Options{Level: cmp.Or(config.Level, "its level"), Policy: cmp.Or(config.Policy, "default policy")},
		Result:  schema.Result{Findings: refusal.Findings, Suggestion: refusal.SuggestedSchema},
	}
	if version := refusal.Findings[first].Version; version > 0 {
		check.Old.Label = versionLabel(u.subject, version)
	}
	var text strings.Builder
	_ = report.Text(&text, check)
	return text.String()
}
