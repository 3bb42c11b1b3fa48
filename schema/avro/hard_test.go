package avro_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/avro"
)

func typeName(i int) string { return fmt.Sprint("T", i) }
func typeRef(i int) string  { return "'" + typeName(i) + "'" }

// chain defines T0, which holds leaf, and count types that each use the one before.
func chain(count int, leaf string, link func(previous string) []string) []string {
	return times(count+1, func(i int) string {
		if i == 0 {
			return record(typeName(0), field("v", leaf, "'default':0"))
		}
		return record(typeName(i), link(typeRef(i-1))...)
	})
}

func once(previous string) []string { return []string{field("a", previous)} }

func wide(count int, leaf string) schema.Source {
	types := []string{"'string'", "['null','string'],'default':null", logical("long", "timestamp-millis"), "'int','doc':'A count.'"}
	fields := times(count, func(i int) string { return field(fmt.Sprint("field_", i), types[i%len(types)]) })
	return source(record("R", append(fields, field("v", leaf))...))
}

// hardSources each have one leaf whose type decides the verdict.
var hardSources = map[string]func(leaf string) schema.Source{
	"10 fields":    func(leaf string) schema.Source { return wide(9, leaf) },
	"5000 fields":  func(leaf string) schema.Source { return wide(5000, leaf) },
	"50000 fields": func(leaf string) schema.Source { return wide(50000, leaf) },
	"recursion": func(leaf string) schema.Source {
		return source(record("R", field("next", "['null','R']"), field("all", array("'R'")), field("v", leaf)))
	},
	"40 levels used twice": func(leaf string) schema.Source {
		return source(typeRef(40), chain(40, leaf, func(previous string) []string {
			return []string{field("a", previous, "'default':{}"), field("b", previous, "'default':{}")}
		})...)
	},
	"5000 branches": func(leaf string) schema.Source {
		return source(union(append(times(5000, func(i int) string { return record(fmt.Sprintf("n%d.P", i)) }), leaf)...))
	},
	"5000 symbols in 5000 unions": func(leaf string) schema.Source {
		fields := times(5000, func(i int) string { return field(typeName(i), "['null','E']") })
		return source(record("R", append(fields, field("e", enum("E", times(5000, typeName)...)), field("v", leaf))...))
	},
	"20000 defaults of 20000 fields": func(leaf string) schema.Source {
		big := record("Big", times(20000, func(i int) string { return field(typeName(i), "'int'", "'default':0") })...)
		return source(record("R", field("a", array(big), "'default':[{}"+strings.Repeat(",{}", 20000)+"]"), field("v", leaf)))
	},
	"2000 references":     func(leaf string) schema.Source { return source(typeRef(2000), chain(2000, leaf, once)...) },
	"50000 chained types": func(leaf string) schema.Source { return source(union(chain(50000, leaf, once)...)) },
	"50000 chained types used before their definition": func(leaf string) schema.Source {
		types := chain(50000, leaf, once)
		slices.Reverse(types)
		return source(union(types...))
	},
}

func TestHardInput(t *testing.T) {
	for name, build := range hardSources {
		t.Run(name, func(t *testing.T) {
			text := build("'long'")
			narrow, broad := parseAs(t, schema.New, build("'int'")), parseAs(t, schema.New, text)
			if got := check(narrow, broad, schema.Backward); !got.Compatible {
				t.Errorf("promotion: %s", rulesOf(got))
			}
			if got := check(broad, narrow, schema.Backward); got.Compatible || len(got.Findings) != 1 || got.Findings[0].Rule == schema.Undecided {
				t.Errorf("narrowing: %s", rulesOf(got))
			}
			if resolved, err := broad.Render(schema.Resolved); err != nil || len(resolved) < len(broad.Canonical()) {
				t.Errorf("resolved text of %d bytes: %v", len(resolved), err)
			}
			for _, text.Text = range []string{broad.Canonical(), broad.Normalized()} {
				if again := parseAs(t, schema.New, text); again.Canonical() != text.Text || again.Identity() != broad.Identity() {
					t.Error("the printed text reads back as another schema")
				}
			}
		})
	}
}

func TestDefaultBuiltFromSharedDefaults(t *testing.T) {
	imports := hardSources["40 levels used twice"]("'int'").Imports
	candidate := parseAs(t, schema.New, schema.Source{Text: q(withDefault(typeRef(40), "{}")), Imports: imports})
	if got := check(parse(t, record("R")), candidate, schema.Backward); !got.Compatible {
		t.Error(rulesOf(got))
	}
}

func TestFloodOfFaultsIsCounted(t *testing.T) {
	got := check(parse(t, record("R")), parse(t, record("R", times(1500, func(i int) string { return field(typeName(i), "'int'") })...)), schema.Backward)
	if len(got.Findings) != 1000 || !strings.HasSuffix(got.Findings[999].Message, "not listed: 500.") {
		t.Errorf("got %d findings", len(got.Findings))
	}
}

// Two rings whose lengths share no factor pair each type with each other.
func TestUntamablePairIsUndecided(t *testing.T) {
	ring := func(length int) schema.Source {
		return source("'n0.P'", union(times(length, func(i int) string {
			return record(fmt.Sprintf("n%d.P", i), field("next", fmt.Sprintf("'n%d.P'", (i+1)%length)))
		})...))
	}
	if got := rulesOf(check(parseAs(t, schema.New, ring(1000)), parseAs(t, schema.New, ring(1001)), schema.Backward)); got != "UNDECIDED" {
		t.Errorf("got %q", got)
	}
}

func TestLongNamespaceIsRefused(t *testing.T) {
	fields := times(5000, func(i int) string { return field(typeName(i), "'R'") })
	_, err := avro.Parse(source(record(strings.Repeat("n", 1<<20)+".R", fields...)), schema.ParseOptions{})
	if err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkParse(b *testing.B) {
	for name, build := range hardSources {
		b.Run(name, func(b *testing.B) {
			text := build("'int'")
			b.ReportAllocs()
			for b.Loop() {
				_ = parseAs(b, schema.New, text).Identity()
			}
		})
	}
}

func BenchmarkCheck(b *testing.B) {
	for name, build := range hardSources {
		b.Run(name, func(b *testing.B) {
			old, candidate := parseAs(b, schema.New, build("'int'")), parseAs(b, schema.New, build("'long'"))
			b.ReportAllocs()
			for b.Loop() {
				if !check(old, candidate, schema.Backward).Compatible {
					b.Fatal("refused")
				}
			}
		})
	}
}
