package schema

import (
	"math/bits"
	"sync/atomic"

	"github.com/stempel-registry/stempel/schema/internal/sketch"
)

// Sketch is a small stand-in for a parsed schema, by which [Check] can often prove
// that a comparison would find nothing. It is safe for concurrent use, and means
// nothing outside its process.
type Sketch struct {
	format Format
	parts  sketch.Parts
	serial uint64
	// links holds, for each direction, the last successor that this schema was held
	// against: twice its serial, plus one if that showed no difference.
	links [2]atomic.Uint64
}

var sketchesMade atomic.Uint64

// SketchOf works out a schema's sketch.
func SketchOf(parsed Schema) *Sketch {
	s := &Sketch{format: parsed.Format(), serial: sketchesMade.Add(1)}
	if parted, ok := parsed.(interface{ Parts() sketch.Parts }); ok {
		s.parts = parted.Parts()
	}
	return s
}

// Bytes is the memory that the sketch takes.
func (s *Sketch) Bytes() int { return 64 + s.parts.Bytes() }

// Parts is for the formats' checkers. It is nil for a nil sketch.
func (s *Sketch) Parts() sketch.Parts {
	if s == nil {
		return nil
	}
	return s.parts
}

// shortcut tells, of the versions in a history in turn, which need no comparison.
type shortcut struct {
	candidate  Schema
	directions []Direction
	// parts are the candidate's, and are worked out when first needed.
	parts    sketch.Parts
	sketched bool
	previous Version
	// unproven counts the versions in a row that have needed one.
	unproven uint
}

// clears never holds for the first version, with which some rules begin.
func (s *shortcut) clears(old Version) bool {
	if _, chained := old.Schema.(includer); chained && old.Sketch == nil {
		// A chain settles some pairs that the checker leaves undecided or passes with a
		// warning, and the result must not depend on whether the caller keeps sketches.
		old.Sketch = SketchOf(old.Schema)
	}
	cleared := old.Sketch != nil && s.previous.Sketch != nil && old.Sketch.format == s.candidate.Format()
	for _, direction := range s.directions {
		if old.Sketch != nil && old.Sketch.format == JSON {
			cleared = cleared && s.chains(old, direction)
		} else {
			cleared = cleared && s.agrees(old, direction)
		}
	}
	s.previous = old
	if s.unproven++; cleared {
		s.unproven = 0
	}
	return cleared
}

func (s *shortcut) agrees(old Version, direction Direction) bool {
	if !s.sketched {
		s.parts, s.sketched = SketchOf(s.candidate).parts, true
	}
	return sketch.Agree(s.parts, old.Sketch.parts, direction == NewReadsOld)
}

// includer is a JSON Schema.
type includer interface {
	// Includes is true only if it takes every value of the other, with no assumption.
	Includes(Schema) bool
}

// chains is for JSON Schema, where a strict reader takes a superset of the writer's
// values. So what reads a version also reads all that this version reads, and needs no
// assumption for it. That is not so in Avro and Protobuf, whose readers skip fields.
func (s *shortcut) chains(old Version, direction Direction) bool {
	previous, link := s.previous, &old.Sketch.links[0]
	// Ever fewer versions try to begin a chain: a candidate that needs an assumption
	// for one mostly does for all, and each try costs as much as a comparison.
	if previous.Sketch.format != JSON || bits.OnesCount(s.unproven) > 1 {
		return false
	}
	if direction == OldReadsNew {
		link = &old.Sketch.links[1]
	}
	includes := func(newer, older Schema) bool {
		reader, writer := newer, older
		if direction == OldReadsNew {
			reader, writer = older, newer
		}
		return reader.(includer).Includes(writer)
	}
	known := link.Load()
	if known/2 != previous.Sketch.serial {
		newer, older := previous.peeked(), old.peeked()
		if known = 2 * previous.Sketch.serial; includes(newer, older) {
			known++
		}
		// The candidate may stand in for a parse that failed, and later checks trust a link.
		if newer != s.candidate && older != s.candidate {
			link.Store(known)
		}
	}
	return known%2 == 1 && (s.unproven == 0 || includes(s.candidate, previous.Parsed().Schema))
}
