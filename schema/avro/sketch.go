package avro

import (
	"strconv"
	"sync"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/sketch"
)

// Parts is for [schema.SketchOf]. It must cover all that the checker reads of two
// types that it pairs by their full names.
func (s *Schema) Parts() sketch.Parts {
	var b sketch.Builder
	defaults, plain := defaultJudge{decodable: true}, true
	sketchUse(&b, s.root.node).Open(sketch.ScopeOf(0))
	s.walk(func(t *node) {
		if plain = plain && !b.GaveUp(); !plain {
			return
		}
		if t.kind == kindUnion {
			picker, _ := newBranchPicker(t.inner)
			for i, branch := range t.inner {
				plain = plain && picker.pick(branch.node) == i
			}
		}
		if !t.kind.isNamed() {
			return
		}
		// An alias can pair types of different names.
		plain = plain && len(t.aliases) == 0
		scope := sketch.ScopeOf(t.name.full)
		sketchUse(&b, t).Number(int64(t.size)).Open(scope)
		for _, symbol := range t.symbols {
			b.Text(symbol).Put(scope, sketch.InReader, sketch.Named(symbol))
		}
	}, func(record *node, f *field) {
		if !plain {
			return
		}
		scope, needs := sketch.ScopeOf(record.name.full), sketch.InWriter
		if defaults.hasDefault(f) {
			needs = sketch.Optional
		}
		sketchBranches(b.Text(f.name), branchesOf(f.typ)).Put(scope, needs, sketch.Named(f.name))
		for _, alias := range f.aliases {
			b.Number(-1).Text(alias).Text(f.name).Put(scope, sketch.Optional, sketch.Named(alias))
		}
	})
	// The checker comes to the defaults in another order, which matters if they
	// need each other or lie very deep.
	if !plain || defaults.metUnusable || defaults.steps > maxDefaultDepth {
		return nil
	}
	return b.Parts()
}

// sketchBranches gives the plain primitives as sets, so that a field may become
// optional or be promoted.
func sketchBranches(b *sketch.Builder, branches []use) *sketch.Builder {
	isPlain := func(t use) bool { return t.kind.isPrimitive() && t.logical == logicalType{} }
	var writes, reads uint8
	for _, branch := range branches {
		if isPlain(branch) {
			writes |= 1 << branch.kind
		} else {
			sketchUse(b, branch.node)
		}
	}
	if writes == 0 {
		return b
	}
	picker, _ := newBranchPicker(branches)
	for written := range plainTypes {
		if i := picker.pick(&plainTypes[written]); i >= 0 && isPlain(branches[i]) {
			reads |= readsPlainly()[branches[i].kind] & (1 << written)
		}
	}
	return b.Values(writes, reads)
}

// readsPlainly holds for each primitive those that the checker lets it read with no finding.
var readsPlainly = sync.OnceValue(func() (reads [kindString + 1]uint8) {
	var primitives [len(reads)]*Schema
	for k := range primitives {
		primitives[k], _ = Parse(schema.Source{Text: strconv.Quote(kind(k).String())}, schema.ParseOptions{})
	}
	for r, reader := range primitives {
		for w, writer := range primitives {
			if len(check(reader, writer, schema.Comparison{Direction: schema.NewReadsOld}, nil)) == 0 {
				reads[r] |= 1 << w
			}
		}
	}
	return reads
})

// sketchUse stops at named types, which are scopes of their own.
func sketchUse(b *sketch.Builder, t *node) *sketch.Builder {
	b.Number(int64(t.kind)).Text(t.logical.name).Number(int64(t.logical.precision)).Number(int64(t.logical.scale))
	if t.kind.isNamed() {
		return b.Text(t.name.full)
	}
	b.Number(int64(len(t.inner)))
	for _, inner := range t.inner {
		sketchUse(b, inner.node)
	}
	return b
}
