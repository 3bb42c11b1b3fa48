package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// Plan is what applying some files would do, or did.
type Plan struct {
	Refused bool   `json:"refused"`
	Applied bool   `json:"applied"`
	Steps   []Step `json:"steps"`
	// Users have no file among the steps, but use a type that changes.
	Users   []Step    `json:"users"`
	Skipped []Skipped `json:"skipped"`
}

// Step is the outcome for a subject, with its file.
type Step struct {
	// File is, for a user, that of the changed type.
	File string `json:"file,omitempty"`
	client.Step
	// Diff is plain, and between the canonical texts.
	Diff string `json:"diff,omitempty"`
	// Text is the file's, into which the findings point.
	Text string `json:"-"`
}

// Skipped is a file that does not count.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

const suggestionHeading = "This passes the check:"

// PlanText prints each step that does something, and a summary.
func PlanText(out io.Writer, plan Plan) error {
	var text strings.Builder
	for _, skipped := range plan.Skipped {
		fmt.Fprintf(&text, "%-9s %s\n", "skipped", clipped(skipped.File+": "+skipped.Reason))
	}
	for _, step := range plan.all() {
		if step.quiet() {
			continue
		}
		fmt.Fprintf(&text, "%-9s %s\n%s", clipped(string(step.Action)), clipped(step.heading()), step.Diff)
		writeFindings(&text, cmp.Or(step.File, step.Subject), step.Text, step.findings())
		if step.SuggestedSchema != "" {
			fmt.Fprintf(&text, "%s\n%s\n", suggestionHeading, diff(step.File, step.Text, step.SuggestedSchema))
		}
	}
	_, err := fmt.Fprintln(out, text.String()+plan.summary())
	return err
}

// Plan prints an annotation for each finding and fix, and the summary.
func (g GitHub) Plan(out io.Writer, plan Plan) error {
	var text strings.Builder
	for _, step := range plan.all() {
		findings := step.findings()
		for _, finding := range findings {
			if len(step.Uses) > 0 && step.Text != "" {
				finding.Message += " (" + step.Subject + " uses " + strings.Join(step.Uses, ", ") + ", which changed.)"
			}
			text.WriteString(g.finding(step.File, finding))
		}
		if step.SuggestedSchema != "" && len(findings) > 0 {
			text.WriteString(g.command("notice", step.File, findings[0].Position, "Suggested fix", suggestionHeading+"\n"+diff(step.File, step.Text, step.SuggestedSchema)))
		}
		if step.Action == client.ActionDeleted || step.Level != "" || step.Policy != "" {
			text.WriteString(g.command("notice", step.File, schema.Position{}, clipped(string(step.Action)), clipped(step.heading())))
		}
	}
	_, err := fmt.Fprintln(out, text.String()+plan.summary())
	return err
}

// all has the users after the steps, worded for a file that is not theirs.
func (p Plan) all() []Step {
	steps := slices.Clone(p.Steps)
	for _, user := range p.Users {
		findings := user.findings()
		user.Findings = nil
		for _, finding := range findings {
			finding.Position = schema.Position{}
			finding.Message = fmt.Sprintf("In subject %s, which uses %s: %s", user.Subject, strings.Join(user.Uses, ", "), finding.Message)
			user.Findings = append(user.Findings, finding)
		}
		steps = append(steps, user)
	}
	return steps
}

func (s Step) quiet() bool {
	return s.Action == client.ActionUnchanged && s.Level == "" && s.Policy == "" && len(s.Findings) == 0
}

// findings stands one in for a refusal that has none.
func (s Step) findings() []schema.Finding {
	if len(s.Findings) > 0 || s.Message == "" {
		return s.Findings
	}
	finding := schema.Finding{Rule: "REFUSED", Severity: schema.Error, Position: s.Position, Message: s.Message}
	if s.Action == client.ActionBlocked {
		finding.Rule, finding.Severity = "NOT_CHECKED", schema.Warning
	}
	return []schema.Finding{finding}
}

func (s Step) heading() string {
	parts := []string{s.Subject}
	if s.Text != "" {
		parts[0] += " (" + s.File + ")"
	}
	if s.Version != 0 && s.Version != s.OldVersion {
		parts = append(parts, fmt.Sprintf("version %d", s.Version))
	}
	if s.ID != 0 {
		parts = append(parts, fmt.Sprintf("id %d", s.ID))
	}
	if len(s.Uses) > 0 && s.Action != client.ActionNew {
		parts = append(parts, "uses "+strings.Join(s.Uses, " and "))
	}
	for _, part := range s.Changed {
		if part != "schema" && (part != "references" || len(s.Uses) == 0) {
			parts = append(parts, "new "+part)
		}
	}
	if s.Level != "" {
		parts = append(parts, fmt.Sprintf("level %s to %s", s.OldLevel, s.Level))
	}
	if s.Policy != "" {
		parts = append(parts, fmt.Sprintf("policy %s to %s", s.OldPolicy, s.Policy))
	}
	return strings.Join(parts, ", ")
}

func (p Plan) summary() string {
	counts := map[string]int{}
	for _, step := range p.Steps {
		if step.Action == client.ActionUnchanged && !step.quiet() {
			counts["reconfigured"]++
		} else {
			counts[string(step.Action)]++
		}
	}
	for _, user := range p.Users {
		if user.Action == client.ActionUnchanged {
			counts["more checked as users"]++
		} else {
			counts[string(user.Action)]++
		}
	}
	var tally []string
	for _, kind := range []string{"refused", "blocked", "new", "changed", "reverted", "reconfigured", "deleted", "unchanged", "more checked as users"} {
		if counts[kind] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}
	verdict := "Plan"
	switch {
	case len(tally) == 0:
		return "No schemas to check."
	case p.Refused:
		verdict = "Refused, and nothing was changed"
	case counts["unchanged"] == len(p.Steps):
		verdict = "No changes"
	case p.Applied:
		verdict = "Applied"
	}
	return verdict + ": " + strings.Join(tally, ", ") + "."
}
