package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/migrate"
)

func (m *mover) report(ctx context.Context, outcome migrate.Outcome, closing string) error {
	const mostShown = 20
	text := plainLine("%s holds %s.", m.migration.Source, holding(outcome)) + tally(outcome)
	if outcome.LastID > 0 {
		text += plainLine("New ids will be above %d.", outcome.LastID)
	}
	text += section(skippedHeading, outcome.Skipped) + section("Notes", outcome.Notes) + section(unparsedHeading, outcome.Unparsed)
	if kept := outcome.Differences; len(kept) > mostShown {
		text += plainLine("%d records are only in the target, and stay; --verify lists them.", len(kept))
	} else {
		text += section("Left as they are", kept)
	}
	if outcome.Closed {
		closing = targetClosed
	}
	if err := m.say(text); err != nil {
		return err
	}
	m.stages.begin("Checking each subject's history", unknownSize)
	var refused []string
	for found, err := range m.migration.Target.RefusedHistory(ctx) {
		if err != nil {
			return fmt.Errorf("all is copied, but the check of histories failed: %w", err)
		}
		if outcome.Subjects[found.Subject] > 0 {
			refused = append(refused, fmt.Sprintf("%s (%s, %s): %s", versionLabel(found.Subject, found.Version), found.Level, found.Policy, found.Message))
		}
	}
	if len(refused) > 0 {
		closing = "A change of the same kind will be refused too, unless the subject's level or policy is eased.\n" + closing
	}
	return m.say(section("Subjects whose own history would be refused here", refused) + closing)
}

const (
	unparsedHeading = "Copied and served, but not readable as schemas"
	skippedHeading  = "Not copied; mend the source, or go without by --allow-skipped"
)

// passReport has what is new since the passes before.
func passReport(outcome migrate.Outcome, told map[string]bool) (text string) {
	if len(outcome.Written)+len(outcome.Removed) > 0 {
		text = time.Now().Format(time.TimeOnly) + " " + tally(outcome)
	}
	untold := func(notes []string) []string {
		return slices.DeleteFunc(slices.Clone(notes), func(note string) bool { return told[note] })
	}
	return text + section(skippedHeading, untold(outcome.Skipped)) + section("Notes", untold(outcome.Notes)) + section(unparsedHeading, outcome.Unparsed)
}

func amount(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}

func holding(outcome migrate.Outcome) string {
	versions := 0
	for _, count := range outcome.Subjects {
		versions += count
	}
	return amount(versions, "version") + " in " + amount(len(outcome.Subjects), "subject")
}

func tally(outcome migrate.Outcome) string {
	byKind := func(verb string, counts map[client.RecordKind]int) string {
		var parts []string
		for _, kind := range slices.Backward(slices.Sorted(maps.Keys(counts))) {
			if kind == client.KEKKind || kind == client.DEKKind {
				parts = append(parts, amount(counts[kind], strings.ToUpper(string(kind))))
			} else if kind != client.CounterKind {
				parts = append(parts, amount(counts[kind], string(kind)))
			}
		}
		if len(parts) == 0 {
			return ""
		}
		return verb + " " + strings.Join(parts, ", ") + ". "
	}
	if text := byKind("Copied", outcome.Written) + byKind("Deleted for good", outcome.Removed); text != "" {
		return plainLine("%s", strings.TrimSpace(text))
	}
	if len(outcome.Written) > 0 {
		return "Raised the id counter.\n"
	}
	return "Nothing was left to copy.\n"
}

func section[Item any](heading string, items []Item) string {
	if len(items) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%d):\n", heading, len(items))
	for _, item := range items {
		text.WriteString(plainLine("  %v", item))
	}
	return text.String()
}
