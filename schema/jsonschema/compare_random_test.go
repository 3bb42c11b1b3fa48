package jsonschema

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
)

// TestRandomPairs holds each verdict to a validator. STEMPEL_PAIRS sets the number of pairs.
func TestRandomPairs(t *testing.T) {
	t.Parallel()
	pairs, err := strconv.Atoi(os.Getenv("STEMPEL_PAIRS"))
	if err != nil {
		pairs = 600
	}
	var accepted, refused, undecided, read, suggested int
	for seed := range uint64(pairs) {
		writer, reader := parsed(t, randomSchema(seed, false)), parsed(t, randomSchema(seed, true))
		if seed%2 == 0 {
			writer, reader = reader, writer
		}
		fail := func(format string, args ...any) {
			t.Fatalf("seed %d: %s\nwriter %s\nreader %s", seed, fmt.Sprintf(format, args...), writer.Text(), reader.Text())
		}
		writes, writerErr := validator(writer)
		reads, readerErr := validator(reader)
		if writerErr != nil || readerErr != nil {
			fail("%v, %v", writerErr, readerErr)
		}
		faults := backwardFaults(writer, reader, schema.Strict)
		for _, f := range faults {
			if f.Rule == schema.Undecided {
				undecided++
				t.Logf("seed %d is undecided\nwriter %s\nreader %s", seed, writer.Text(), reader.Text())
			} else if text, _ := f.Example.JSON(1 << 20); !writes(text) || reads(text) || !slices.Contains(schema.Rules(), f.Rule) {
				fail("%s does not show %q: %s", text, f.Rule, f.Message)
			}
		}
		for _, f := range schema.Check(reader, schema.Versions(writer), schema.Options{Policy: schema.Strict, Explain: true}).Findings {
			if f.Rule != schema.Undecided && (f.Witness == nil || !writes(string(f.Witness.Value)) || reads(string(f.Witness.Value))) {
				fail("%s has the witness %v", f.Rule, f.Witness)
			}
		}
		options := schema.Options{Level: []schema.Level{schema.Backward, schema.Backward, schema.Full}[seed%3], Explain: true}
		result := schema.Check(reader, schema.Versions(writer), options)
		if !result.Compatible && len(faults) == 0 && options.Level == schema.Backward {
			fail("STANDARD refuses what STRICT accepts")
		}
		if result.Suggestion != "" {
			suggested++
			mended := parsed(t, result.Suggestion)
			if _, err := validator(mended); err != nil || !schema.Check(mended, schema.Versions(writer), options).Compatible {
				fail("the suggestion %s does not pass: %v", result.Suggestion, err)
			}
		}
		if len(faults) > 0 {
			refused++
			continue
		}
		accepted++
		values := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		for range 150 {
			text := values.value(3)
			valid := writes(text)
			if err := writer.Validate([]byte(text)); valid != (err == nil) {
				fail("the writer's own validator says of %s: %v", text, err)
			}
			if valid {
				if read++; !reads(text) {
					fail("accepted, but the reader refuses %s", text)
				}
			}
		}
	}
	t.Logf("%d accepted with %d values read, %d refused, %d of them undecided; %d suggestions", accepted, read, refused, undecided, suggested)
	if accepted < pairs/10 || refused < pairs/10 || read < accepted || suggested == 0 || undecided > pairs/1000 {
		t.Error("too few pairs were put to the test")
	}
}

// generator makes schemas and values from so few names and numbers that they often meet.
type generator struct {
	*rand.Rand
	draft int
	// mutant is the number of the keyword that is made anew, counted down.
	mutant int
}

func randomSchema(seed uint64, mutated bool) string {
	write := func(mutant int) (string, int) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), mutant: mutant}
		g.draft = g.IntN(len(randomDrafts))
		text := fmt.Sprintf(`{"$schema":%q,"definitions":{"d":{%s}},%s}`, randomDrafts[g.draft], g.keywords(2, false), g.keywords(3, true))
		return text, mutant - g.mutant
	}
	text, keywords := write(-1)
	if mutated {
		text, _ = write(1 + rand.New(rand.NewPCG(seed, 2)).IntN(keywords))
	}
	return text
}

var randomDrafts = []string{
	"http://json-schema.org/draft-04/schema#", "http://json-schema.org/draft-06/schema#", "http://json-schema.org/draft-07/schema#",
	"https://json-schema.org/draft/2019-09/schema", "https://json-schema.org/draft/2020-12/schema",
}

func (g *generator) pick(options ...string) string { return options[g.IntN(len(options))] }

// some joins the texts for one to three different options.
func (g *generator) some(text func(string) string, options ...string) string {
	var parts []string
	for _, i := range g.Perm(len(options))[:1+g.IntN(min(3, len(options)))] {
		parts = append(parts, text(options[i]))
	}
	return strings.Join(parts, ",")
}

func (g *generator) value(depth int) string {
	switch kind := g.IntN(5); {
	case depth > 0 && kind < 2 && g.IntN(8) > 0:
		return "{" + g.some(func(name string) string { return strconv.Quote(name) + ":" + g.value(depth-1) }, "a", "b", "c", "ab", "x") + "}"
	case depth > 0 && kind == 2:
		return "[" + g.some(func(string) string { return g.value(depth - 1) }, "", "", "") + "]"
	default:
		return g.pick("null", "true", "false", "0", "1", "2", "3", "6", "-1", "0.5", "1.25", `""`, `"a"`, `"b"`, `"ab"`, `"abc"`, `"2020-01-01"`, "{}", "[]")
	}
}

// schema may refer to others only if that cannot loop on one value.
func (g *generator) schema(depth int, mayRefer bool) string {
	switch n := g.IntN(12); {
	case n == 0 && g.draft > 0:
		return g.pick("true", "false", "{}")
	case n == 1 && mayRefer:
		return `{"$ref":"#/definitions/d"}`
	default:
		return "{" + g.keywords(depth, mayRefer) + "}"
	}
}

func (g *generator) inner(depth int) string {
	if g.IntN(12) == 0 {
		return `{"$ref":"#"}`
	}
	return g.schema(depth-1, true)
}

// keywords gives each its own stream of numbers, so that a mutant leaves the rest as it was.
func (g *generator) keywords(depth int, mayRefer bool) string {
	var all, keys []string
	for range 1 + g.IntN(3) {
		outer, seed := g.Rand, g.Uint64()
		if g.mutant--; g.mutant == 0 {
			seed++
		}
		g.Rand = rand.New(rand.NewPCG(seed, 3))
		if key, value := g.keyword(depth, mayRefer); !slices.Contains(keys, key) {
			keys, all = append(keys, key), append(all, strconv.Quote(key)+":"+value)
		}
		g.Rand = outer
	}
	return strings.Join(all, ",")
}

func (g *generator) keyword(depth int, mayRefer bool) (key, value string) {
	if depth <= 0 || g.IntN(3) == 0 {
		return g.assertion()
	}
	same := func(string) string { return g.schema(depth-1, mayRefer) }
	named := func(name string) string { return strconv.Quote(name) + ":" + g.inner(depth) }
	switch g.IntN(11) {
	case 0, 1:
		return "properties", "{" + g.some(named, "a", "b", "c") + "}"
	case 2:
		return "patternProperties", "{" + g.some(named, "^a", "b$", "^x$") + "}"
	case 3:
		return g.pick("additionalProperties", "unevaluatedProperties", "additionalItems", "unevaluatedItems"), g.pick("false", g.inner(depth))
	case 4:
		return g.pick("items", "contains", "propertyNames"), g.inner(depth)
	case 5:
		if key = "items"; g.draft == len(randomDrafts)-1 {
			key = "prefixItems"
		}
		return key, "[" + g.some(func(string) string { return g.inner(depth) }, "", "") + "]"
	case 6:
		return "not", same("")
	case 7:
		return "if", same("") + `,"then":` + same("") + `,"else":` + same("")
	case 8:
		return g.pick("dependencies", "dependentSchemas"), `{"a":` + same("") + "}"
	default:
		branches := g.some(same, "", "", "")
		for range 9 * (g.IntN(10) / 9) {
			branches += fmt.Sprintf(`,{"properties":{"a":{"enum":[%s]}},"required":[%q]}`, g.value(0), g.pick("a", "a", "b"))
		}
		return g.pick("allOf", "anyOf", "oneOf"), "[" + branches + "]"
	}
}

func (g *generator) assertion() (key, value string) {
	switch g.IntN(12) {
	case 0, 1, 2:
		return "type", "[" + g.some(strconv.Quote, "object", "array", "string", "integer", "number", "boolean", "null") + "]"
	case 3:
		return "enum", "[" + g.some(func(v string) string { return v }, "1", "2", `"a"`, `"ab"`, "null", "true", `{"a":1}`, "[1]") + "]"
	case 4:
		return g.pick("const", "default"), g.value(1)
	case 5:
		if g.draft > 0 && g.IntN(2) == 0 {
			return g.pick("exclusiveMinimum", "exclusiveMaximum"), g.pick("0", "1", "2")
		}
		return g.pick("minimum", "maximum", "multipleOf"), g.pick("0.5", "1", "2", "3")
	case 6, 7:
		return g.pick("min", "max") + g.pick("Length", "Items", "Properties", "Contains"), g.pick("0", "1", "2", "3")
	case 8:
		return "pattern", g.pick(`"^a"`, `"b$"`, `"^[ab]+$"`, `"^a*$"`)
	case 9:
		return "required", "[" + g.some(strconv.Quote, "a", "b", "c") + "]"
	case 10:
		return g.pick("dependencies", "dependentRequired"), `{"b":[` + g.some(strconv.Quote, "a", "c") + "]}"
	default:
		if g.IntN(3) == 0 {
			return "format", `"date"`
		}
		return "uniqueItems", "true"
	}
}
