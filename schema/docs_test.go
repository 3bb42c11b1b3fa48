package schema_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
)

var (
	ruleRow  = regexp.MustCompile("^\\| `([A-Z0-9_]+)` \\| (always|never|unless LENIENT|if STRICT) \\| .+ \\| (.*)\\|$")
	codeSpan = regexp.MustCompile("`([^`]*)`")

	ruleHeadings = map[string]schema.Format{"### Avro": schema.Avro, "### Protobuf": schema.Protobuf, "### JSON Schema": schema.JSON}
)

func TestTheManualShowsEveryRule(t *testing.T) {
	page, err := os.ReadFile("../docs/compatibility.md")
	if err != nil {
		t.Fatal(err)
	}
	var documented []schema.Rule
	var format schema.Format
	for line := range strings.Lines(string(page)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			format = ruleHeadings[line]
		}
		row := ruleRow.FindStringSubmatch(line)
		if row == nil {
			continue
		}
		rule := schema.Rule(row[1])
		documented = append(documented, rule)
		if want := refusedUnder(rule); row[2] != want {
			t.Errorf("%s is refused: %s", rule, want)
		}
		if format == "" {
			continue
		}
		var texts []string
		for _, span := range codeSpan.FindAllStringSubmatch(row[3], -1) {
			texts = append(texts, wholeSchema(format, span[1]))
		}
		options := schema.Options{Policy: schema.Strict}
		if strings.Contains(line, "Under a transitive level") {
			options.Level = schema.BackwardTransitive
		}
		got := check(t, format, options, texts...)
		if !slices.ContainsFunc(got.Findings, func(f schema.Finding) bool { return f.Rule == rule }) {
			t.Errorf("the example of %s gives %+v", rule, got)
		}
		holdSketchesTo(t, format, texts...)
	}
	if slices.Sort(documented); !slices.Equal(documented, schema.Rules()) {
		t.Errorf("the page has %v\nand the code %v", documented, schema.Rules())
	}
}

func refusedUnder(rule schema.Rule) string {
	switch schema.Error {
	case rule.Severity(schema.Lenient):
		return "always"
	case rule.Severity(schema.Standard):
		return "unless LENIENT"
	case rule.Severity(schema.Strict):
		return "if STRICT"
	}
	return "never"
}

// wholeSchema spells out the page's shorthand.
func wholeSchema(format schema.Format, short string) string {
	switch format {
	case schema.Avro:
		if strings.HasPrefix(short, `{"name"`) {
			return `{"type":"record","name":"R","fields":[` + short + "]}"
		}
	case schema.Protobuf:
		syntax := `syntax = "proto3";`
		if rest, ok := strings.CutPrefix(short, "proto2: "); ok {
			syntax, short = `syntax = "proto2";`, rest
		} else if rest, ok := strings.CutPrefix(short, "edition: "); ok {
			syntax, short = `edition = "2023";`, rest
		}
		if first, _, _ := strings.Cut(short, " "); !slices.Contains([]string{"package", "message", "enum"}, first) {
			short = "message M {" + short + "}"
		}
		return syntax + short
	case schema.JSON:
		if rest, ok := strings.CutPrefix(short, "2020: {"); ok {
			return strings.Replace(`{"$schema":"https://json-schema.org/draft/2020-12/schema",`+rest, ",}", "}", 1)
		}
	}
	return short
}
