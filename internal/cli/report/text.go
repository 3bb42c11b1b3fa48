package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/stempel-registry/stempel/schema"
)

// Text prints findings as a compiler would, then the fix and the verdict.
func Text(out io.Writer, check Check) error {
	var text strings.Builder
	writeFindings(&text, check.Path, check.Schema.Text(), check.Findings)
	if check.Suggestion != "" {
		fmt.Fprintf(&text, "%s\n%s\n", fixHeading, diff(check.Path, check.Schema.Text(), check.Suggestion))
	}
	_, err := fmt.Fprintln(out, text.String()+summary(check))
	return err
}

func writeFindings(text *strings.Builder, path, schemaText string, findings []schema.Finding) {
	source := newSource(schemaText)
	for _, finding := range findings {
		place := Plain(path, "")
		if finding.Line > 0 {
			place = fmt.Sprintf("%s:%d:%d", place, finding.Line, finding.Column)
		}
		fmt.Fprintf(text, "%s: %s: %s: %s\n%s", place, clipped(string(finding.Severity)), clipped(string(finding.Rule)), clipped(finding.Message), source.excerpt(finding.Position))
		for _, note := range notes(finding) {
			fmt.Fprintf(text, "%s = %s\n", gutter(finding.Position), note)
		}
		text.WriteByte('\n')
	}
}

const fixHeading = "This passes the check, and --fix writes it:"

// notes returns the plain lines that follow a finding's sentence.
func notes(finding schema.Finding) []string {
	var lines []string
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, label+": "+clipped(text))
		}
	}
	add("advice", finding.Advice)
	if witness := finding.Witness; witness != nil {
		add("witness", strings.TrimSpace(witness.Type+" "+string(witness.Value)))
		add("bytes", fmt.Sprintf("% x", witness.Bytes))
		add("outcome", witness.Outcome)
	}
	return lines
}

func summary(check Check) string {
	verdict, counts := "Compatible", map[schema.Severity]int{}
	if !check.Compatible {
		verdict = "Incompatible"
	}
	for _, finding := range check.Findings {
		counts[finding.Severity]++
	}
	tally := ""
	for _, severity := range []schema.Severity{schema.Error, schema.Warning} {
		if counts[severity] > 0 {
			tally += ", " + english.Plural(counts[severity], string(severity), "")
		}
	}
	return Plain(fmt.Sprintf("%s: %s after %s (%s, %s)%s.", verdict, check.Path, check.Old, check.Options.Level, check.Options.Policy, tally), "")
}
