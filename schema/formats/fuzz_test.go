package formats_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/fuzztest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// FuzzLaws holds all three formats to what [schema.Schema] and [schema.Check] promise.
func FuzzLaws(f *testing.F) {
	var seeds []string
	for _, format := range formats.All() {
		source := trees[format].source
		seeds = append(seeds, source.Text+"\f"+source.Imports[0].Name+"\n"+source.Imports[0].Text)
		seeds = append(seeds, fuzztest.Schemas(f, format)...)
	}
	fuzztest.Changes(f, seeds, func(t *testing.T, oldText, newText string) {
		for _, format := range formats.All() {
			old, oldErr := formats.Parse(format, withImports(oldText), schema.ParseOptions{Strictness: schema.Stored})
			candidate, err := formats.Parse(format, withImports(newText), schema.ParseOptions{})
			if _, located := errors.AsType[*schema.ParseError](err); err != nil && !located {
				t.Fatalf("%s: no ParseError: %v", format, err)
			}
			if oldErr == nil {
				checkDescriptions(t, old)
			}
			if err == nil {
				checkPrinting(t, candidate, withImports(newText))
				checkRetagging(t, candidate)
			}
			if oldErr == nil && err == nil {
				checkVerdicts(t, old, candidate)
			}
		}
	})
}

// withImports takes each form feed to start an import, with its name on the first line.
func withImports(text string) schema.Source {
	files := strings.Split(text, "\f")
	source := schema.Source{Text: files[0]}
	for _, file := range files[1:min(len(files), 2)] {
		name, text, _ := strings.Cut(file, "\n")
		source.Imports = append(source.Imports, schema.Import{Name: name, Text: text})
	}
	return source
}

func revised(t *testing.T, s schema.Schema, what, text string) schema.Schema {
	t.Helper()
	again, err := s.Revise(text)
	if err != nil {
		t.Fatalf("%s: the %s text is refused: %v\n%s", s.Format(), what, err, text)
	}
	return again
}

func checkDescriptions(t *testing.T, s schema.Schema) {
	for name, field := range s.Structure().Fields() {
		if field.Offset != schema.NoOffset && (field.Offset < 0 || field.Offset > len(s.Text())) || field.Type.Kind == "" {
			t.Errorf("%s: %s is a %q at %d", s.Format(), name, field.Type, field.Offset)
		}
	}
	if _, err := formats.Outline(s.Format(), schema.Import{Text: s.Text()}, schema.ParseOptions{Strictness: schema.Stored}); err != nil {
		t.Errorf("%s: it parses, but has no outline: %v", s.Format(), err)
	}
	if again := revised(t, s, "stored canonical", s.Canonical()); again.Identity() != s.Identity() {
		t.Errorf("%s: %s comes back as %s", s.Format(), s.Identity(), again.Identity())
	}
}

func checkPrinting(t *testing.T, s schema.Schema, source schema.Source) {
	for what, text := range map[string]string{"canonical": s.Canonical(), "normalized": s.Normalized()} {
		again := revised(t, s, what, text)
		if again.Normalized() != s.Normalized() {
			t.Errorf("%s: the %s text normalizes to %s, not %s", s.Format(), what, again.Normalized(), s.Normalized())
		}
		checkSameMeaning(t, what, s, again)
	}
	for _, style := range []schema.Style{schema.Resolved, schema.Serialized} {
		text, err := s.Render(style)
		if err != nil {
			t.Fatalf("%s: %s: %v", s.Format(), style, err)
		} else if style.AppliesTo(s.Format()) {
			// What was an import is still held to no more than a stored schema.
			stored, err := formats.Parse(s.Format(), source, schema.ParseOptions{Strictness: schema.Stored})
			if err != nil {
				t.Fatal(err)
			}
			checkSameMeaning(t, string(style), s, revised(t, stored, string(style), text))
		}
	}
}

func checkSameMeaning(t *testing.T, what string, s, printed schema.Schema) {
	for _, finding := range schema.Check(printed, schema.Versions(s), schema.Options{Level: schema.Full, Policy: schema.Strict}).Findings {
		// Avro's aliases can make a schema misread itself.
		if finding.Severity == schema.Error && finding.Rule != schema.Undecided && !strings.HasPrefix(string(finding.Rule), "ALIAS_") {
			t.Errorf("%s: the %s text means something else: %+v\n%s", s.Format(), what, finding, printed.Text())
		}
	}
}

func checkRetagging(t *testing.T, s schema.Schema) {
	const tag = "a \"new\" tag"
	entities := s.InlineTags()
	for name := range s.Structure().Fields() {
		entities = append(entities, schema.TaggedEntity{Path: strings.Replace(name, schema.RootPath, "object", 1)})
	}
	var edits schema.TagEdits
	for _, entity := range entities {
		edits.Add(schema.TaggedEntity{Path: entity.Path, IsRecord: entity.IsRecord, Tags: []string{tag}})
	}
	wanted := len(edits.Pending())
	text, err := s.Retag(&edits)
	if err != nil {
		t.Fatalf("%s: %v", s.Format(), err)
	}
	// An Avro record that an import defines too must stay as it is there.
	if _, err := s.Revise(text); err != nil && strings.Contains(err.Error(), "defined differently in a reference") {
		return
	}
	tagged := revised(t, s, "retagged", text)
	if shows := slices.ContainsFunc(tagged.InlineTags(), func(e schema.TaggedEntity) bool { return e.HasAny([]string{tag}) }); !shows && len(edits.Pending()) < wanted {
		t.Errorf("%s: the tag found a place, but does not show in %s", s.Format(), text)
	}
}

func checkVerdicts(t *testing.T, old, candidate schema.Schema) {
	check := func(candidate schema.Schema, level schema.Level, policy schema.Policy, explain bool) schema.Result {
		return schema.Check(candidate, schema.Versions(old), schema.Options{Level: level, Policy: policy, Explain: explain})
	}
	passedStricter := false
	for _, policy := range []schema.Policy{schema.Strict, schema.Standard, schema.Lenient} {
		result := check(candidate, schema.Full, policy, true)
		if apart := check(candidate, schema.Backward, policy, false).Compatible && check(candidate, schema.Forward, policy, false).Compatible; result.Compatible != apart {
			t.Errorf("%s under %s: FULL says %t, its halves %t", old.Format(), policy, result.Compatible, apart)
		}
		if passedStricter && !result.Compatible {
			t.Errorf("%s: %s refuses what a stricter policy takes: %+v", old.Format(), policy, result.Findings)
		}
		passedStricter = result.Compatible
		for _, finding := range result.Findings {
			if !slices.Contains(schema.Rules(), finding.Rule) || finding.Message == "" || finding.Witness != nil && !json.Valid([]byte(finding.Witness.Value)) {
				t.Errorf("%s: a malformed finding: %+v, %v", old.Format(), finding, finding.Witness)
			}
		}
		if result.Suggestion != "" && !check(revised(t, candidate, "suggested", result.Suggestion), schema.Full, policy, false).Compatible {
			t.Errorf("%s: the suggestion is refused: %s", old.Format(), result.Suggestion)
		}
	}
}
