package avro_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/testcases"
	"github.com/stempel-registry/stempel/schema"
)

func TestBeyondCases(t *testing.T)   { runCases(t, testcases.Beyond(t)) }
func TestBorrowedCases(t *testing.T) { runCases(t, testcases.Borrowed(t)) }

func runCases(t *testing.T, cases []testcases.Case) {
	for _, c := range cases {
		if c.Format != schema.Avro {
			continue
		}
		t.Run(c.ID, func(t *testing.T) {
			sources, candidate := c.Sources()
			var history []schema.Schema
			for _, old := range sources {
				history = append(history, parseAs(t, schema.New, old))
			}
			result := schema.Check(parseAs(t, schema.New, candidate), schema.Versions(history...), schema.Options{Level: c.Level, Policy: c.Policy, Explain: true})
			if result.Compatible != c.Compatible() {
				t.Errorf("compatible = %v: %+v", result.Compatible, result.Findings)
			}
			// A list that must have a tail has no message.
			if !strings.Contains(candidate.Text, `{"name":"tail","type":"List"}`) {
				requireWitnesses(t, result)
			}
		})
	}
}

type change struct{ writer, reader, rules string }

func scalarChanges() []change {
	fixedDecimal := func(keys string) string { return with(fixed(4), "'logicalType':'decimal',"+keys) }
	return []change{
		{"'int'", "'long'", ""},
		{"'int'", "'double'", ""},
		{"'int'", "'float'", "PROMOTION_ROUNDS"},
		{"'long'", "'double'", "PROMOTION_ROUNDS"},
		{"'string'", "'bytes'", ""},
		{"'bytes'", "'string'", "BYTES_READ_AS_STRING"},
		{decimal(9, 2), "'string'", "BYTES_READ_AS_STRING"},
		{decimal(9, 2), decimal(12, 2), ""},
		{decimal(9, 2), decimal(8, 2), "DECIMAL_PRECISION_DECREASED"},
		{decimal(9, 2), decimal(12, 4), "DECIMAL_SCALE_CHANGED"},
		{decimal(9, 0), with(logical("bytes", "decimal"), "'precision':9"), ""},
		{decimal(9, 2), decimal(2, 9), "LOGICAL_TYPE_REMOVED"},
		{decimal(2, 9), decimal(2, 8), ""},
		{decimal(9, 2), logical("bytes", "big-decimal"), "LOGICAL_TYPE_CHANGED"},
		{"'bytes'", decimal(9, 2), "LOGICAL_TYPE_NARROWS"},
		{"'string'", logical("bytes", "big-decimal"), "LOGICAL_TYPE_NARROWS"},
		{fixedDecimal("'precision':9,'scale':2"), fixedDecimal("'precision':9"), "DECIMAL_SCALE_CHANGED"},
		{fixedDecimal("'precision':10,'scale':2"), fixedDecimal("'precision':10"), ""},
		{fixed(4), fixedDecimal("'precision':9"), "LOGICAL_TYPE_NARROWS"},
		{fixed(4), fixed(5), "FIXED_SIZE_MISMATCH"},
		{fixed(16), with(fixed(16), "'logicalType':'uuid'"), "LOGICAL_TYPE_ADDED"},
		{with(fixed(12), "'logicalType':'duration'"), with(fixed(12), "'logicalType':'decimal','precision':9"), "LOGICAL_TYPE_CHANGED"},
		{"'string'", logical("string", "uuid"), "LOGICAL_TYPE_NARROWS"},
		{logical("string", "uuid"), "'string'", "LOGICAL_TYPE_REMOVED"},
		{"'int'", logical("int", "time-millis"), "LOGICAL_TYPE_NARROWS"},
		{"'int'", logical("long", "timestamp-millis"), "LOGICAL_TYPE_ADDED"},
		{logical("int", "date"), "'long'", "LOGICAL_TYPE_REMOVED"},
		{logical("int", "timestamp-millis"), logical("int", "timestamp-micros"), ""},
		{logical("long", "ours"), logical("long", "theirs"), ""},
	}
}

func unionChanges() []change {
	p := func(name, typ string) string { return record(name, field("x", typ)) }
	return []change{
		{union("'null'", "'int'"), "'int'", "TYPE_MISMATCH"},
		{union("'null'", "'int'", "'string'"), union("'long'"), "MISSING_UNION_BRANCH"},
		{"'int'", union("'float'", "'long'"), "PROMOTION_ROUNDS"},
		{"'int'", union("'float'", "'int'"), ""},
		{"'bytes'", union("'string'", "'bytes'"), ""},
		{"'string'", union("'bytes'", logical("string", "uuid")), "LOGICAL_TYPE_NARROWS"},
		{logical("int", "date"), union(logical("long", "timestamp-millis"), "'double'"), "LOGICAL_TYPE_CHANGED"},
		{p("a.P", "'int'"), union(p("b.P", "'string'"), p("a.P", "'int'")), ""},
		{p("c.P", "'int'"), union(p("b.P", "'string'"), p("a.P", "'int'")), "TYPE_MISMATCH"},
		{p("P", "'int'"), union(p("O", "'string'"), with(p("Q", "'int'"), "'aliases':['P']")), ""},
		{p("P", "'int'"), union(p("P", "'int'"), with(p("Q", "'string'"), "'aliases':['P']")), "TYPE_MISMATCH"},
		{union("'null'", p("P", "'int'")), union("'null'", p("Q", "'int'")), "NAME_MISMATCH"},
		{union("'null'", enum("a.E", "A")), union("'null'", enum("b.E", "A")), ""},
		{union("'null'", enum("a.E", "A")), union("'null'", enum("b.E", "A", "B")), "NAMESPACE_CHANGE_NEEDS_ALIAS"},
		{enum("a.E", "A"), union("'null'", with(enum("b.E", "A"), "'aliases':['a.E']")), ""},
		{union(array("'int'"), enum("a.E", "A")), union(array("'long'"), enum("b.E", "A")), "NAMESPACE_CHANGE_NEEDS_ALIAS"},
		{array("[]"), array("'int'"), ""},
		{array("[]"), "'int'", "TYPE_MISMATCH"},
		{union("'int'", p("P", "[]"), "{'type':'enum','name':'E','symbols':[]}"), "'int'", ""},
		{p("P", "'P'"), "'int'", "TYPE_MISMATCH"},
		{union("'int'", p("P", "['null','P']")), "'int'", "TYPE_MISMATCH"},
	}
}

func fieldChanges() []change {
	a, b, fromA := field("a", "'int'"), field("b", "'int'"), "'aliases':['a']"
	added := func(typ, value, rules string) change {
		return change{record("P"), record("P", field("n", typ, "'default':"+value)), rules}
	}
	const unusable = "READER_FIELD_UNUSABLE_DEFAULT_VALUE"
	return []change{
		{record("P", a), record("P", with(b, fromA)), ""},
		{record("P", with(b, fromA)), record("P", a), "READER_FIELD_MISSING_DEFAULT_VALUE"},
		{record("P", a, b), record("P", with(b, fromA)), "ALIAS_MATCHES_TWO_FIELDS"},
		{record("P", a), record("P", with(b, fromA), with(a, "'default':0")), "ALIAS_TAKES_FIELD"},
		{record("P", a), record("P", with(b, fromA), field("c", "'int'", fromA)), "ALIAS_TAKES_FIELD"},
		{record("P", a), record("P", with(a, fromA)), ""},
		{record("x.P", a), record("y.P", a), ""},
		{record("x.P", a), record("y.P", with(b, fromA)), "NAMESPACE_CHANGE_NEEDS_ALIAS"},
		{record("x.P", a), with(record("y.P", with(b, fromA)), "'aliases':['x.P']"), ""},
		{enum("E", "A", "B"), with(enum("E", "A"), "'default':'A'"), "ENUM_SYMBOLS_READ_AS_DEFAULT"},
		added("['null','string']", "'nl'", ""),
		added(enum("E", "A"), "'B'", unusable),
		added(array(enum("E", "A")), "['A','B']", unusable),
		added(fixed(2), "'\\u00ffa'", ""),
		added(fixed(2), "'a'", unusable),
		added("'bytes'", "'€'", unusable),
		added(decimal(4, 2), "''", unusable),
		added(logical("string", "uuid"), "''", unusable),
		added(logical("int", "time-millis"), "-1", unusable),
		added(record("Q", field("e", enum("E", "A"), "'default':'B'")), "{}", unusable),
		added(record("Q", field("e", enum("E", "A"), "'default':'B'")), "{'e':'A'}", ""),
		added("'P'", "{}", unusable),
	}
}

func temporalChanges() (changes []change) {
	types := []string{logical("int", "date"), logical("int", "time-millis"), logical("long", "time-micros")}
	for _, unit := range []string{"millis", "micros", "nanos"} {
		types = append(types, logical("long", "timestamp-"+unit), logical("long", "local-timestamp-"+unit))
	}
	for w, writer := range types {
		for r, reader := range types {
			if w >= 2 && r < 2 {
				changes = append(changes, change{writer, reader, "TYPE_MISMATCH"})
			} else if w != r {
				changes = append(changes, change{writer, reader, "LOGICAL_TYPE_CHANGED"})
			}
		}
	}
	return changes
}

func TestChangesAtAnyDepthInBothDirections(t *testing.T) {
	surroundings := map[string]func(typ string) schema.Source{
		"root":  func(typ string) schema.Source { return source(typ) },
		"array": func(typ string) schema.Source { return source(array(typ)) },
		"map":   func(typ string) schema.Source { return source("{'type':'map','values':" + typ + "}") },
		"union": func(typ string) schema.Source { return source(union("'null'", record("R", field("v", typ)))) },
		"import used twice": func(typ string) schema.Source {
			return source(record("R", field("a", "'I'"), field("b", array("'I'"))), record("I", field("v", typ)))
		},
	}
	for name, surround := range surroundings {
		for _, c := range slices.Concat(scalarChanges(), unionChanges(), fieldChanges(), temporalChanges()) {
			writer, reader := parseAs(t, schema.New, surround(c.writer)), parseAs(t, schema.New, surround(c.reader))
			for _, result := range []schema.Result{explain(writer, reader, schema.Backward), explain(reader, writer, schema.Forward)} {
				if got := rulesOf(result); got != c.rules {
					t.Errorf("%s: %s read as %s: got %q, want %q", name, c.writer, c.reader, got, c.rules)
				}
				for _, f := range result.Findings {
					if !strings.Contains(f.Message, "version 1") || !strings.HasSuffix(f.Advice, ".") || f.Line != 1 {
						t.Errorf("%s: incomplete finding %+v", name, f)
					}
				}
				if !slices.ContainsFunc(unwitnessed, func(part string) bool { return strings.Contains(c.writer+c.reader, part) }) {
					requireWitnesses(t, result, name, c)
				}
			}
		}
	}
}

// unwitnessed marks the changes above that the decoder cannot bear out: a record
// or a default without end, and two on which only Avro for Java fails.
var unwitnessed = []string{"'type':'P'}", "'type':'P','default':{}", "'scale':2},'default':''", "'string'}],'aliases':['P']"}

func requireWitnesses(t *testing.T, result schema.Result, context ...any) {
	t.Helper()
	for _, f := range result.Findings {
		if f.Severity == schema.Error && f.Witness == nil && f.Rule != schema.AvroNamespaceNeedsAlias {
			t.Errorf("no witness for %s: %s %v", f.Rule, f.Message, context)
		}
	}
}

func TestFindings(t *testing.T) {
	old := parse(t, record("Klant", field("email", "'string'"), field("woning", union("'null'", record("Woning")))))
	candidate := parse(t, record("Klant",
		"\n"+field("email", "'int'"),
		"\n"+field("woning", union("'null'", record("Woning", "\n"+field("straat", "'string'")))),
		"\n"+field("postcode", "'string'")))
	want := []struct {
		path    string
		at      schema.Position
		message string
	}{
		{"/fields/0/type", schema.Position{Line: 2, Column: 24}, "In field email, the new schema writes int but version 1 reads string."},
		{"/fields/2", schema.Position{Line: 5, Column: 1}, "New field postcode has no default, and messages of version 1 lack it."},
		{"/fields/1/type/1/fields/0", schema.Position{Line: 4, Column: 1}, "New field Woning.straat has no default, and messages of version 1 lack it. " +
			"So the union around it cannot read the value (MISSING_UNION_BRANCH)."},
	}
	got := check(old, candidate, schema.Full).Findings
	if len(got) != len(want) {
		t.Fatalf("got %+v", got)
	}
	for i, f := range got {
		if f.Path != want[i].path || f.Position != want[i].at || f.Message != want[i].message {
			t.Errorf("got %+v, want %+v", f, want[i])
		}
	}
}

func TestFaultInImportPointsAtItsName(t *testing.T) {
	text := record("R", field("a", "\n'I'"))
	old, candidate := parse(t, text, record("I", field("v", "'long'"))), parse(t, text, record("I", field("v", "'int'")))
	if got := check(old, candidate, schema.Backward).Findings; len(got) != 1 || got[0].Position != (schema.Position{Line: 2, Column: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestLenientWarnsOfWhatConfluentAccepts(t *testing.T) {
	for reader, compatible := range map[string]bool{decimal(9, 4): true, "'string'": true, "'int'": false} {
		result := schema.Check(parse(t, reader), schema.Versions(parse(t, decimal(9, 2))), schema.Options{Policy: schema.Lenient})
		if result.Compatible != compatible || len(result.Findings) != 1 {
			t.Errorf("%s: got %+v", reader, result)
		}
	}
}
