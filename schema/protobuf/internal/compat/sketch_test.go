package compat_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/sketch/sketchtest"
)

func TestSketchesChangeNoResult(t *testing.T) {
	sketchtest.Run(t, 100, func(seed uint64) (history []schema.Schema) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		for models := []model{g.model()}; len(history) < 5; {
			next := g.mutate(pick(g, models...))
			// A message whose few numbers are used, reserved and used again.
			text := next.String() + pick(g, "", "message Extra {}", "message Extra { reserved 1; }",
				"message Extra { repeated int32 a = 1; }", "message Extra { repeated int32 b = 1; }", "message Extra { repeated int32 a = 2; }",
				"message Extra { map<int32, int32> c = 3; }", "message Extra { message CEntry { repeated string key = 1; } }")
			history, models = append(history, parse(t, text)), append(models, next)
		}
		return history
	})
}

func TestASketchedVersionIsParsedOnlyForANumberThatItKnows(t *testing.T) {
	message := func(number int) schema.Schema {
		return parse(t, fmt.Sprintf(`syntax = "proto3"; message M { int32 a = 100; string f%d = %[1]d; }`, number))
	}
	var history []schema.Version
	var parsed []int
	for number := 50; number > 0; number-- {
		history = append(history, schema.Version{Number: number, Sketch: schema.SketchOf(message(number)), Parse: func() schema.Schema {
			parsed = append(parsed, number)
			return message(number)
		}})
	}
	candidate := parse(t, strings.Replace(message(7).Text(), "f7", "other", 1))
	got := schema.Check(candidate, slices.Values(history), schema.Options{Level: schema.FullTransitive})
	if got.Compatible || got.Findings[0].Rule != schema.NumberReused || !slices.Equal(parsed, []int{50, 7}) {
		t.Errorf("parsed %v for %+v", parsed, got)
	}
}
