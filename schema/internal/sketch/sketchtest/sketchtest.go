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

// shortHistory is one that a check reads to its end, even after an error.
const shortHistory = 32

// Run calls [Hold] for many histories, and wants that sketches spare a twentieth of
// the parses at least.
func Run(t *testing.T, usualHistories int, history func(seed uint64) []schema.Schema) {
	histories, err := strconv.ParseUint(cmp.Or(os.Getenv("STEMPEL_PAIRS"), strconv.Itoa(usualHistories)), 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	spared, offered := 0, 0
	for seed := range histories {
		some, of := Hold(t, schema.Options{Policy: schema.Policies()[seed%3], Explain: seed%5 == 0}, history(seed)...)
		spared, offered = spared+some, offered+of
	}
	if t.Logf("sketches spared %d of %d parses", spared, offered); spared < offered/20 {
		t.Fail()
	}
}

// Hold wants the same results either way under several levels, for the last schema
// after those before it.
func Hold(t *testing.T, options schema.Options, all ...schema.Schema) (spared, offered int) {
	olds, candidate := all[:len(all)-1], all[len(all)-1]
	fail := func(format string, values ...any) {
		for _, s := range all {
			t.Log(s.Text())
		}
		t.Fatalf("%+v: "+format, append([]any{options}, values...)...)
	}
	sketched, parsed := slices.Collect(schema.Versions(olds...)), map[int]bool{}
	for i, old := range sketched {
		sketched[i] = schema.Version{Number: old.Number, Sketch: schema.SketchOf(old.Schema), Parse: func() schema.Schema {
			parsed[old.Number] = true
			return old.Schema
		}}
	}
	for _, options.Level = range []schema.Level{schema.BackwardTransitive, schema.ForwardTransitive, schema.FullTransitive, schema.Backward} {
		want := schema.Check(candidate, schema.Versions(olds...), options)
		for range 2 {
			clear(parsed)
			if got := schema.Check(candidate, slices.Values(sketched), options); !reflect.DeepEqual(got, want) {
				fail("\ngot  %+v\nwant %+v", got, want)
			}
		}
		if !options.Level.Transitive() {
			continue
		}
		spared, offered = spared+len(olds)-len(parsed), offered+len(olds)
		// JSON Schema is chained either way, so only its checker can tell whether that is right.
		for old := range schema.Versions(olds...) {
			if !parsed[old.Number] && len(olds) <= shortHistory {
				if found := provenAgainst(candidate, old, options.Level); found != nil {
					fail("%s was passed over, but gives %+v", old, found)
				}
			}
		}
	}
	return spared, offered
}

func provenAgainst(candidate schema.Schema, old schema.Version, level schema.Level) *schema.Difference {
	for _, direction := range level.Directions() {
		for _, d := range candidate.Compare(schema.Comparison{Old: old, Direction: direction, Policy: schema.Strict}) {
			if d.Rule != schema.Undecided {
				return &d
			}
		}
	}
	return nil
}
