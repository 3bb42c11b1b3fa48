package schema_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/testcases"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

func parse(t *testing.T, format schema.Format, source schema.Source) schema.Schema {
	t.Helper()
	parsed, err := formats.Parse(format, source, schema.ParseOptions{})
	if err != nil {
		t.Fatalf("%v in %.500s", err, source.Text)
	}
	return parsed
}

// check judges the last text against those before it.
func check(t *testing.T, format schema.Format, options schema.Options, texts ...string) schema.Result {
	t.Helper()
	var all []schema.Schema
	for _, text := range texts {
		all = append(all, parse(t, format, schema.Source{Text: text}))
	}
	return schema.Check(all[len(all)-1], schema.Versions(all[:len(all)-1]...), options)
}

// record is one schema: plain, with a field that has a default, and with a required one.
type record struct{ plain, withDefault, withRequired string }

func recordOf(layout, withDefault, withRequired string) record {
	return record{fmt.Sprintf(layout, ""), fmt.Sprintf(layout, withDefault), fmt.Sprintf(layout, withRequired)}
}

var records = map[schema.Format]record{
	schema.Avro: recordOf(`{"type":"record","name":"R","fields":[{"name":"a","type":"int"}%s]}`,
		`,{"name":"b","type":"string","default":"nl"}`, `,{"name":"b","type":"string"}`),
	schema.Protobuf: recordOf(`syntax = "proto2"; message R { required int32 a = 1; %s}`,
		`optional string b = 2 [default = "nl"];`, `required string b = 2;`),
	schema.JSON: recordOf(`{"type":"object","properties":{"a":{"type":"integer"}%s}}`,
		`,"b":{"type":"string","default":"nl"}`, `,"b":{"type":"string"}},"required":["b"],"$defs":{`),
}

func TestEachLevelKeepsItsPromise(t *testing.T) {
	for format, r := range records {
		for _, level := range schema.Levels() {
			single := level.Single()
			for name, change := range map[string]struct {
				old, candidate string
				passes         bool
			}{
				"add with a default":    {r.plain, r.withDefault, true},
				"remove with a default": {r.withDefault, r.plain, true},
				"add required":          {r.plain, r.withRequired, single == schema.None || single == schema.Forward},
				"remove required":       {r.withRequired, r.plain, single == schema.None || single == schema.Backward},
			} {
				if got := check(t, format, schema.Options{Level: level}, change.old, change.candidate); got.Compatible != change.passes {
					t.Errorf("%s, %s, %s: got %+v", format, level, name, got)
				}
			}
		}
	}
}

func TestACauseIsShownOnceAndMendedForEveryVersion(t *testing.T) {
	for format, r := range records {
		options := schema.Options{Level: schema.FullTransitive, Explain: true}
		got := check(t, format, options, r.plain, r.plain+" ", r.withRequired)
		refusals := slices.DeleteFunc(got.Findings, func(f schema.Finding) bool { return f.Severity != schema.Error })
		if len(refusals) != 1 || refusals[0].Version != 2 || refusals[0].Witness == nil {
			t.Errorf("%s: got %+v", format, refusals)
		}
		if !strings.Contains(got.Suggestion, "b") || !check(t, format, options, r.plain, got.Suggestion).Compatible {
			t.Errorf("%s: suggested %q", format, got.Suggestion)
		}
	}
}

func TestASuggestedNumberIsNewToTheWholeHistory(t *testing.T) {
	message := func(body string) string { return `syntax = "proto3"; message M { ` + body + " }" }
	history := []string{message("int32 a = 1; int64 user_id = 2;"), message("int32 a = 1;")}
	got := check(t, schema.Protobuf, schema.Options{Explain: true}, append(history, message("string a = 1;"))...)
	if !strings.Contains(got.Suggestion, "string a_v2 = 3;") {
		t.Errorf("got %+v", got)
	}
}

func TestACeilingSparesTheHistory(t *testing.T) {
	message := func(body string) schema.Schema {
		return parse(t, schema.Protobuf, schema.Source{Text: `syntax = "proto3"; message M { ` + body + " }"})
	}
	newestFirst := []schema.Schema{message("int32 a = 1;"), message("int32 a = 1; int64 user_id = 2;")}
	ceiling := schema.Ceiling{}
	for _, old := range newestFirst {
		old.(schema.Lineage).Raise(ceiling)
	}
	for added, readsOldest := range map[string]bool{"int64 balance = 2;": true, "int64 balance = 3;": false} {
		read := 0
		history := func(yield func(schema.Version) bool) {
			for i, old := range newestFirst {
				if read = max(read, i); !yield(schema.Version{Number: 2 - i, Schema: old, Ceiling: func() schema.Ceiling { return ceiling }}) {
					return
				}
			}
		}
		got := schema.Check(message("int32 a = 1;"+added), history, schema.Options{})
		if (read == 1) != readsOldest || (len(got.Findings) == 1) != readsOldest {
			t.Errorf("%s: read %d older versions, and got %+v", added, read, got)
		}
	}
}

func TestAThousandErrorsAreListedAndMoreAreMended(t *testing.T) {
	for format, c := range map[schema.Format]struct{ layout, field, separator, old, candidate, last string }{
		schema.Avro:     {`{"type":"record","name":"R","fields":[%s]}`, `{"name":"f%d","type":"%s"}`, ",", "string", "boolean", "Further errors, not listed: 200."},
		schema.Protobuf: {`syntax = "proto3"; message R { %s }`, `%[2]s f%[1]d = %[1]d;`, "\n", "string", "bool", "Further errors, not listed: 200."},
		schema.JSON:     {`{"type":"object","properties":{%s}}`, `"f%d":{"type":"%s"}`, ",", "string", "boolean", "more findings than are listed."},
	} {
		text := func(typeName string) string {
			fields := make([]string, schema.MostListed+200)
			for i := range fields {
				fields[i] = fmt.Sprintf(c.field, i+1, typeName)
			}
			return fmt.Sprintf(c.layout, strings.Join(fields, c.separator))
		}
		result := check(t, format, schema.Options{Explain: true}, text(c.old), text(c.candidate))
		if last := result.Findings[len(result.Findings)-1]; len(result.Findings) != schema.MostListed || !strings.HasSuffix(last.Message, c.last) || result.Suggestion == "" {
			t.Errorf("%s: %d findings, of which the last is %q, and the suggestion %.50q", format, len(result.Findings), last.Message, result.Suggestion)
		}
	}
}

func TestARenameThatFailsBothWaysIsShownOnce(t *testing.T) {
	const record = `{"type":"record","name":%q,"fields":[]}`
	result := check(t, schema.Avro, schema.Options{Level: schema.Full}, fmt.Sprintf(record, "Old"), fmt.Sprintf(record, "New"))
	if len(result.Findings) != 1 || !strings.HasPrefix(result.Findings[0].Advice, "Keep the name Old") {
		t.Errorf("got %+v", result.Findings)
	}
}

func TestNothingIsExplainedUnasked(t *testing.T) {
	for format, r := range records {
		if got := check(t, format, schema.Options{}, r.plain, r.withRequired); got.Suggestion != "" || got.Findings[0].Witness != nil {
			t.Errorf("%s: got %+v", format, got)
		}
	}
}

func TestRefusalsAreExplained(t *testing.T) {
	t.Run("own", func(t *testing.T) { checkExplanations(t, testcases.Beyond(t)) })
	t.Run("borrowed", func(t *testing.T) { checkExplanations(t, testcases.Borrowed(t)) })
}

// byNameAlone holds the rules that refuse a change whose bytes can still be read.
var byNameAlone = []schema.Rule{schema.PackageChanged, schema.MessageRemoved}

func checkExplanations(t *testing.T, cases []testcases.Case) {
	refusals, witnessed, mended := 0, 0, 0
	for _, c := range cases {
		sources, source := c.Sources()
		var history []schema.Schema
		for _, old := range sources {
			history = append(history, parse(t, c.Format, old))
		}
		candidate, options := parse(t, c.Format, source), schema.Options{Level: c.Level, Policy: c.Policy, Explain: true}
		result := schema.Check(candidate, schema.Versions(history...), options)
		if result.Suggestion != "" {
			mended++
			source.Text = result.Suggestion
			if !schema.Check(parse(t, c.Format, source), schema.Versions(history...), options).Compatible {
				t.Errorf("%s: the suggestion is refused: %s", c.ID, result.Suggestion)
			}
		}
		for _, f := range result.Findings {
			if f.Severity != schema.Error || slices.Contains(byNameAlone, f.Rule) {
				continue
			}
			if refusals++; f.Witness != nil {
				witnessed++
			} else {
				t.Logf("%s: no witness for %s at %s", c.ID, f.Rule, f.Path)
			}
		}
	}
	t.Logf("%d of %d errors have a witness; %d cases have a suggestion", witnessed, refusals, mended)
	if refusals == 0 || witnessed*100 < refusals*98 {
		t.Error("that is under 98%")
	}
}
