package web

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

const (
	mostShownFindings = 100
	mostShownWitness  = 400
)

// draftVerdict is what registering a draft would come to. The zero one has nothing to judge yet.
type draftVerdict struct {
	Tone           tone
	Stamp, Summary string
	Findings       []schema.Finding
	Suggestion     string
}

func acceptedDraft(rehearsal registry.Rehearsal) draftVerdict {
	if rehearsal.Known {
		return draftVerdict{Tone: toneInfo, Stamp: "Unchanged", Summary: fmt.Sprintf("This schema is already version %d.", rehearsal.Number)}
	}
	v := draftVerdict{Tone: toneGood, Stamp: "Compatible", Summary: fmt.Sprintf("This would become version %d.", rehearsal.Number), Findings: rehearsal.Warnings}
	if len(v.Findings) > 0 {
		v.Summary += " " + counted(len(v.Findings), "warning") + "."
	}
	return v
}

func refusedDraft(refusal *registry.Error) draftVerdict {
	v := draftVerdict{Tone: toneBad, Stamp: "Refused", Summary: refusal.Message}
	if refusal.Kind == registry.InvalidSchema {
		v.Stamp = "Invalid"
	}
	if at := refusal.Located(); at != nil {
		v.Summary = "This text is not a schema."
		v.Findings = []schema.Finding{{Severity: schema.Error, Position: at.Position, Message: at.Cause}}
	}
	if refusal.Verdict != nil {
		v.Stamp, v.Findings, v.Suggestion = "Incompatible", refusal.Verdict.Findings, refusal.Verdict.Suggestion
		counts := map[schema.Severity]int{}
		for _, finding := range v.Findings {
			counts[finding.Severity]++
		}
		v.Summary = "This would be refused: " + counted(counts[schema.Error], "error")
		if warnings := counts[schema.Warning]; warnings > 0 {
			v.Summary += " and " + counted(warnings, "warning")
		}
		v.Summary += "."
	}
	return v
}

func (v draftVerdict) isRefusal() bool { return v.Tone == toneBad }

func (v draftVerdict) shownFindings() []schema.Finding {
	return v.Findings[:min(len(v.Findings), mostShownFindings)]
}

func toneOfFinding(finding schema.Finding) tone {
	if finding.Severity == schema.Warning {
		return toneWarn
	}
	return toneBad
}

func witnessValue(witness *schema.Witness) string {
	value, _ := cutText(strings.TrimSpace(witness.Type+" "+string(witness.Value)), mostShownWitness)
	return value
}

func witnessBytes(witness *schema.Witness) string {
	if len(witness.Bytes) == 0 {
		return "none"
	}
	digits, _ := cutText(fmt.Sprintf("% x", witness.Bytes), mostShownWitness)
	return digits
}

// gutterRun is line numbers without a finding, and then perhaps one that has.
type gutterRun struct {
	plain, marked string
	tone          tone
}

func gutterOf(text string, findings []schema.Finding) (runs []gutterRun) {
	tones := map[int]tone{}
	for _, finding := range findings {
		if tones[finding.Line] != toneBad {
			tones[finding.Line] = toneOfFinding(finding)
		}
	}
	var plain []byte
	for line := range strings.Count(text, "\n") + 1 {
		if t, isMarked := tones[line+1]; isMarked {
			runs, plain = append(runs, gutterRun{string(plain), strconv.Itoa(line + 1), t}), plain[:0]
		} else {
			plain = strconv.AppendInt(plain, int64(line+1), 10)
		}
		plain = append(plain, '\n')
	}
	return append(runs, gutterRun{plain: string(plain)})
}
