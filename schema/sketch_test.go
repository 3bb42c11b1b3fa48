package schema_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/stempel-registry/stempel/internal/testcases"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/avro"
	"github.com/stempel-registry/stempel/schema/internal/sketch/sketchtest"
)

// The cases have what the formats' random schemas lack: imports, namespaces and recursion.
func TestSketchesChangeNoResultOfTheCases(t *testing.T) {
	for name, load := range map[string]func(testing.TB) []testcases.Case{"own": testcases.Beyond, "borrowed": testcases.Borrowed} {
		t.Run(name, func(t *testing.T) {
			cases := load(t)
			sketchtest.Run(t, len(cases), func(seed uint64) (history []schema.Schema) {
				c := cases[int(seed)%len(cases)]
				olds, candidate := c.Sources()
				// The newest version is always parsed, so the case's own lie behind one more.
				for _, source := range append(olds, candidate, candidate) {
					history = append(history, parse(t, c.Format, source))
				}
				return history
			})
		})
	}
}

// holdSketchesTo tries a history forwards and backwards. The newest version is always
// parsed, so it also tries each with its candidate registered already.
func holdSketchesTo(t *testing.T, format schema.Format, texts ...string) {
	var history []schema.Schema
	for _, text := range texts {
		history = append(history, parse(t, format, schema.Source{Text: text}))
	}
	for range 2 {
		again := parse(t, format, schema.Source{Text: history[len(history)-1].Text()})
		for _, policy := range schema.Policies() {
			sketchtest.Hold(t, schema.Options{Policy: policy}, history...)
			sketchtest.Hold(t, schema.Options{Policy: policy}, append(slices.Clip(history), again)...)
		}
		slices.Reverse(history)
	}
}

func TestSketchesChangeNoResultOfAwkwardPairs(t *testing.T) {
	const enum, fixed = `{"type":"enum","name":"E","symbols":`, `{"type":"fixed","name":"F","size":`
	avroFields := []string{
		``, `{"name":"a","type":"int"}`, `{"name":"a","type":"int","default":0}`, `{"name":"b","aliases":["a"],"type":"string","default":""}`,
		`{"name":"c","aliases":["a","b"],"type":"int","default":0}`, `{"name":"a","type":"int"},{"name":"b","type":"int"}`,
		`{"name":"a","type":[]}`, `{"name":"a","type":["null","R"],"default":null}`, `{"name":"a","type":{"type":"int","logicalType":"date"}}`,
		`{"name":"a","type":` + enum + `["X"]},"default":"Y"}`, `{"name":"a","type":` + enum + `["X","Y"]}}`, `{"name":"a","type":` + enum + `["Y"],"default":"Y"}}`,
		`{"name":"a","type":["null",` + enum + `["X"],"namespace":"n"}]}`, `{"name":"a","type":["null",` + enum + `["X"]}]}`,
		`{"name":"a","type":["null",` + enum + `["X"]},{"type":"enum","name":"G","aliases":["E"],"symbols":["Z"]}]}`,
		`{"name":"a","type":` + fixed + `16}}`, `{"name":"a","type":` + fixed + `16,"logicalType":"uuid"}}`, `{"name":"b","type":` + fixed + `4}}`,
		`{"name":"a","type":{"type":"map","values":["null","int"]}}`, `{"name":"a","type":{"type":"map","values":"int"}}`,
	}
	for i, fields := range avroFields {
		avroFields[i] = `{"type":"record","name":"R","fields":[` + fields + `]}`
	}
	const proto2, proto3, edition = `syntax = "proto2"; message M {`, `syntax = "proto3"; message M {`, `edition = "2023"; message M {`
	for format, texts := range map[schema.Format][]string{
		schema.Avro: avroFields,
		schema.Protobuf: {
			proto3 + `}`, proto3 + `reserved 1; reserved "a"; }`, proto3 + `string a = 1; }`, proto3 + `string b = 1; }`, proto3 + `optional string a = 1; }`,
			proto3 + `oneof o { string a = 1; } string b = 2; }`, proto3 + `oneof o { string a = 1; string b = 2; } }`, proto3 + `map<string, M> a = 1; }`,
			proto3 + `repeated AEntry a = 1; message AEntry { string key = 1; M value = 2; } }`, proto3 + `enum E { X = 0; } E a = 1; } service S { rpc Do(M) returns (M); }`,
			proto2 + `required string a = 1; }`, proto2 + `optional string a = 1 [default = "x"]; }`, proto2 + `optional group A = 1 {} }`, proto2 + `optional A a = 1; message A {} }`,
			proto2 + `enum E { X = 0; Y = 1; } optional E a = 1; }`, proto2 + `enum E { Y = 1; X = 0; } optional E a = 1; }`,
			proto2 + `extensions 1 to 9; }`, proto2 + `extensions 1 to 9; } extend M { optional int32 a = 1; }`,
			edition + `A a = 1 [features.message_encoding = DELIMITED]; message A {} }`, edition + `string a = 1 [features.field_presence = LEGACY_REQUIRED]; }`,
			edition + `map<string, M> a = 1 [features.utf8_validation = NONE]; }`, edition + `enum E { option features.enum_type = CLOSED; X = 0; } E a = 1; }`,
		},
	} {
		var parsed []schema.Schema
		for _, text := range texts {
			parsed = append(parsed, parse(t, format, schema.Source{Text: text}))
		}
		foreign := parse(t, schema.JSON, schema.Source{Text: `{}`})
		for _, old := range parsed {
			for _, now := range parsed {
				sketchtest.Hold(t, schema.Options{Policy: schema.Strict}, old, now, now)
				sketchtest.Hold(t, schema.Options{}, old, parsed[0], foreign, now)
			}
		}
	}
}

func TestAChainHoldsAcrossDraftsAndAssumptions(t *testing.T) {
	const draft4 = `{"$schema":"http://json-schema.org/draft-04/schema#",`
	var parsed []schema.Schema
	for _, text := range []string{
		`{}`, `{"properties":{"b":{"type":"string","default":""}}}`, `{"properties":{"b":{"type":"null"}}}`, `{"maxProperties":0}`,
		`{"properties":{"b":{"type":["string","number","boolean","null","array","object"],"default":""}}}`,
		`{"type":"integer"}`, draft4 + `"type":"integer"}`, `{"enum":[1.0]}`, `{"pattern":"^(a)\\1"}`, `{"pattern":"^a"}`, `{"format":"date"}`,
	} {
		parsed = append(parsed, parse(t, schema.JSON, schema.Source{Text: text}))
	}
	for _, old := range parsed {
		for _, between := range parsed {
			for _, now := range parsed {
				sketchtest.Hold(t, schema.Options{}, old, between, now)
			}
		}
	}
}

func TestSketchesDoNotJudgeDefaultsThatNeedEachOther(t *testing.T) {
	// Whether g's default is usable depends on whether it is judged before f's.
	// A sketch comes to g first, and the checker to f.
	const layout = `{"type":"record","name":"R","fields":[
		{"name":"x","type":{"type":"record","name":"W","fields":[{"name":"w","type":{"type":"record","name":"G","fields":[%s]}}]}},
		{"name":"y","type":%s}]}`
	const g = `{"name":"g","default":{},"type":{"type":"record","name":"F","fields":[
		{"name":"f","default":{},"type":["G",{"type":"map","values":"int"}]}]}}`
	holdSketchesTo(t, schema.Avro, fmt.Sprintf(layout, "", `{"type":"record","name":"F","fields":[]}`), fmt.Sprintf(layout, g, `"F"`))
}

func TestALongNamespaceIsNotDigestedForEachUse(t *testing.T) {
	text := `{"type":"record","name":"R","namespace":"` + strings.Repeat("n", 2000) + `","fields":[{"name":"a","type":["null","R"]}]}`
	if parts := schema.SketchOf(parse(t, schema.Avro, schema.Source{Text: text})).Parts(); parts != nil {
		t.Errorf("got %d parts", len(parts))
	}
}

func TestAFailedParseLeavesNoLinkForLaterChecks(t *testing.T) {
	maximum := func(n int) schema.Schema {
		return parse(t, schema.JSON, schema.Source{Text: fmt.Sprintf(`{"maximum":%d}`, n)})
	}
	first, second, candidate := maximum(9), maximum(1), maximum(2)
	history := []schema.Version{
		{Number: 2, Schema: second, Sketch: schema.SketchOf(second)},
		{Number: 1, Sketch: schema.SketchOf(first)},
	}
	options, dropped := schema.Options{Level: schema.BackwardTransitive}, maximum(1)
	history[1].Parse = func() schema.Schema { return dropped }
	schema.Check(dropped, slices.Values(history), options)
	history[1].Parse = func() schema.Schema { return first }
	if got := schema.Check(candidate, slices.Values(history), options); got.Compatible {
		t.Errorf("got %+v", got)
	}
}

func TestAWarningThatRecursHoldsNoVersions(t *testing.T) {
	const versions = 200
	var seen []weak.Pointer[avro.Schema]
	held := 0
	schema.Check(parse(t, schema.Avro, schema.Source{Text: `"double"`}), func(yield func(schema.Version) bool) {
		for number := versions; number > 0; number-- {
			old := parse(t, schema.Avro, schema.Source{Text: `"long"`})
			seen = append(seen, weak.Make(old.(*avro.Schema)))
			yield(schema.Version{Number: number, Schema: old})
		}
		runtime.GC()
		held = len(slices.DeleteFunc(seen, func(p weak.Pointer[avro.Schema]) bool { return p.Value() == nil }))
	}, schema.Options{Level: schema.BackwardTransitive})
	if held == 0 || held > versions/10 {
		t.Errorf("%d versions are held", held)
	}
}
