// Package sketchtest holds checks that use sketches to those that do not.
package sketchtest

import (
	"cmp"
	"os"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/stempel-registry/stempel/schema"
)

// Run wants the same results either way, for the last schema of each history after
// those before it, and that sketches spare a twentieth of the parses at least.
func Run(t *testing.T, usualHistories int, history func(seed uint64) []schema.Schema) {
	histories, err := strconv.ParseUint(cmp.Or(os.Getenv("STEMPEL_PAIRS"), strconv.Itoa(usualHistories)), 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	levels := []schema.Level{schema.BackwardTransitive, schema.ForwardTransitive, schema.FullTransitive, schema.Backward}
	spared, offered := 0, 0
	for seed := range histories {
		all := history(seed)
		olds, candidate := all[:len(all)-1], all[len(all)-1]
		sketched, parsed := slices.Collect(schema.Versions(olds...)), map[int]bool{}
		for i, old := range sketched {
			sketched[i] = schema.Version{Number: old.Number, Sketch: schema.SketchOf(old.Schema), Parse: func() schema.Schema {
				parsed[old.Number] = true
				return old.Schema
			}}
		}
		for _, level := range levels {
			options := schema.Options{Level: level, Policy: schema.Policies()[seed%3], Explain: seed%5 == 0}
			check := func(history schema.History) schema.Result {
				result := schema.Check(candidate, history, options)
				// JSON Schema's checker may warn of an assumption that it could do without.
				result.Findings = append([]schema.Finding{}, slices.DeleteFunc(result.Findings, func(f schema.Finding) bool {
					return f.Rule == schema.JSONOptionalPropertyWithDefaultAddedToOpen &&
						len(candidate.Compare(schema.Comparison{Old: schema.Version{Schema: olds[f.Version-1]}, Direction: f.Direction, Policy: schema.Strict})) == 0
				})...)
				return result
			}
			want := check(schema.Versions(olds...))
			for range 2 {
				clear(parsed)
				if got := check(slices.Values(sketched)); !reflect.DeepEqual(got, want) {
					for _, s := range all {
						t.Log(s.Text())
					}
					t.Fatalf("seed %d, %+v:\ngot  %+v\nwant %+v", seed, options, got, want)
				}
			}
			if level.Transitive() {
				spared, offered = spared+len(olds)-len(parsed), offered+len(olds)
			}
		}
	}
	if t.Logf("sketches spared %d of %d parses", spared, offered); spared < offered/20 {
		t.Fail()
	}
}
