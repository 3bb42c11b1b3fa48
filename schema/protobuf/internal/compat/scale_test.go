package compat_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
)

// repeat joins n lines. In the format, %[1]d is a count from 1, %[2]d the next
// count, and %[3]d a field number, which steps over the range that Protobuf keeps.
func repeat(n int, format string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		number := i
		if i >= 19000 {
			number += 1000
		}
		fmt.Fprintf(&text, format+"\n", i, i+1, number)
	}
	return text.String()
}

func reversed(lines string) string {
	list := strings.SplitAfter(lines, "\n")
	slices.Reverse(list)
	return strings.Join(list, "")
}

// hardChange gives a schema of some size and a successor, and tells whether it passes under FULL.
type hardChange struct {
	name       string
	compatible bool
	texts      func(n int) (old, now string)
}

var hardChanges = []hardChange{
	{"field added", true, func(n int) (string, string) {
		return m3(repeat(n, "string f%[1]d = %[3]d;")), m3(repeat(n+1, "string f%[1]d = %[3]d;"))
	}},
	{"fields reversed", true, func(n int) (string, string) {
		fields := repeat(n, "string f%[1]d = %[3]d;")
		return m3(fields), m3(reversed(fields))
	}},
	{"one field retyped", false, func(n int) (string, string) {
		fields := repeat(n, "string f%[1]d = %[3]d;")
		return m3(fields + "int32 z = 999999;"), m3(fields + "float z = 999999;")
	}},
	{"every field retyped", false, func(n int) (string, string) {
		return m3(repeat(n, "string f%[1]d = %[3]d;")), m3(repeat(n, "float f%[1]d = %[3]d;"))
	}},
	{"fields reserved", true, func(n int) (string, string) {
		return m3(repeat(n, "string f%[1]d = %[3]d;")), m3("reserved 1 to max;")
	}},
	{"enum reversed", true, func(n int) (string, string) {
		values := repeat(n, "V%[1]d = %[3]d;")
		return e2("Z = 0;" + values), e2("Z = 0;" + reversed(values))
	}},
	{"oneof reversed", true, func(n int) (string, string) {
		members := repeat(n, "string f%[1]d = %[3]d;")
		return m3("oneof o {" + members + "}"), m3("oneof p {" + reversed(members) + "}")
	}},
	{"each type uses the next twice", false, func(n int) (string, string) {
		chain := proto3 + repeat(n, "message M%[1]d { M%[2]d a = 1; M%[2]d b = 2; }")
		return fmt.Sprintf("%s message M%d { int32 v = 1; }", chain, n+1), fmt.Sprintf("%s message M%d { int64 v = 1; }", chain, n+1)
	}},
	{"chain replaced", false, func(n int) (string, string) {
		chains := repeat(n/2, "message A%[1]d { A%[2]d a = 1; A%[2]d b = 2; } message B%[1]d { B%[2]d a = 1; B%[2]d b = 2; }") +
			fmt.Sprintf("message A%[1]d { int32 v = 1; } message B%[1]d { int64 v = 1; }", n/2+1)
		return m3("A1 v = 1;") + chains, m3("B1 v = 1;") + chains
	}},
}

func TestHardChangesAreDecided(t *testing.T) {
	for _, c := range hardChanges {
		t.Run(c.name, func(t *testing.T) {
			old, now := c.texts(5000)
			result := check(t, schema.Options{Level: schema.Full}, old, now)
			if result.Compatible != c.compatible || strings.Contains(summary(result), string(schema.Undecided)) {
				t.Errorf("%.300s", summary(result))
			}
		})
	}
}

func TestChainOfImports(t *testing.T) {
	ending := func(kind string) schema.Schema {
		imports := []schema.Import{{Name: "100.proto", Text: proto3 + "message M100 { " + kind + " v = 1; }"}}
		for i := 99; i >= 0; i-- {
			imports = append(imports, schema.Import{
				Name: fmt.Sprintf("%d.proto", i),
				Text: fmt.Sprintf("%simport \"%[3]d.proto\"; message M%[2]d { M%[3]d a = 1; M%[3]d b = 2; }", proto3, i, i+1),
			})
		}
		return parse(t, imports[100].Text, imports[:100]...)
	}
	expect(t, schema.Check(ending("int64"), schema.Versions(ending("int32")), schema.Options{Level: schema.Full}), "FIELD_TYPE_NARROWED #/M0/1")
}

// Two rings whose lengths share no factor pair each type with every other.
func TestEndlessPairingIsUndecided(t *testing.T) {
	rings := repeat(999, "message A%[1]d { A%[2]d v = 1; }") + "message A1000 { A1 v = 1; }" +
		repeat(1000, "message B%[1]d { B%[2]d v = 1; }") + "message B1001 { B1 v = 1; }"
	result := check(t, schema.Options{}, m3("A1 v = 1;")+rings, m3("B1 v = 1;")+rings)
	if result.Compatible || result.Findings[0].Rule != schema.Undecided {
		t.Errorf("%.300s", summary(result))
	}
}

// A new number is looked for in every version, even at a level that is not transitive.
func BenchmarkLongHistory(b *testing.B) {
	old, now := hardChanges[0].texts(100)
	history, candidate := schema.Versions(slices.Repeat([]schema.Schema{parse(b, old)}, 1000)...), parse(b, now)
	b.ReportAllocs()
	for b.Loop() {
		if !schema.Check(candidate, history, schema.Options{}).Compatible {
			b.Fatal("wrong verdict")
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, c := range hardChanges {
		for _, n := range []int{100, 5000, 50000} {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				old, now := c.texts(n)
				history, candidate := schema.Versions(parse(b, old)), parse(b, now)
				b.ReportAllocs()
				for b.Loop() {
					if schema.Check(candidate, history, schema.Options{Level: schema.Full}).Compatible != c.compatible {
						b.Fatal("wrong verdict")
					}
				}
			})
		}
	}
}
