// Package sketch lets a check pass over an old version without parsing it.
//
// Most versions of a subject differ only in their docs, and in parts that may come
// and go. A sketch lists a schema's parts, each as a digest of all that a checker
// reads of it. Two schemas whose common parts are the same, and that lack none which
// the other needs, have no difference to report. Anything else is left to the checker.
package sketch

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"unsafe"
)

// Needs says in which role the other schema must have a part too.
type Needs uint8

const (
	Optional Needs = 0
	InReader Needs = 1 << iota
	InWriter
	InNewer
)

// Scope is a type. Its parts count only if both schemas have it.
type Scope uint32

// Slot is a place in a scope. If two share a hash, their meanings still differ, so
// that costs only a parse.
type Slot uint64

// The hashes are salted, so nobody can look for two texts that share one.
var (
	seed = maphash.MakeSeed()
	salt = rand.Text()[:16]
)

func ScopeOf[Key comparable](key Key) Scope { return Scope(maphash.Comparable(seed, key)) }

func Named(name string) Slot { return Slot(maphash.String(seed, name)) }

func Numbered(number int32) Slot { return Slot(uint32(number)) + 1 }

// heading is the slot of what a scope says of itself.
const heading Slot = 0

type part struct {
	slot  Slot
	scope Scope
	needs Needs
	// writes and reads are sets of values that the meaning leaves out.
	writes, reads uint8
	meaning       [9]byte
}

func byPlace(a, b part) int {
	if a.scope != b.scope {
		return cmp.Compare(a.scope, b.scope)
	}
	return cmp.Compare(a.slot, b.slot)
}

// Parts are in order of place, and nil for a schema that is beyond a sketch.
type Parts []part

func (p Parts) Bytes() int { return len(p) * int(unsafe.Sizeof(part{})) }

// MayHave is false only if the slot is certainly empty.
func (p Parts) MayHave(scope Scope, slot Slot) bool {
	_, found := slices.BinarySearchFunc(p, part{slot: slot, scope: scope}, byPlace)
	return found || p == nil
}

// Agree reports whether the parts show that a checker would find nothing.
func Agree(newer, older Parts, newerReads bool) bool {
	if newer == nil || older == nil {
		return false
	}
	newerIs, olderIs := InNewer|InWriter, InReader
	if newerReads {
		newerIs, olderIs = InNewer|InReader, InWriter
	}
	// A heading comes first in its scope, so this is set before the scope's other parts.
	var shared Scope
	for len(newer) > 0 || len(older) > 0 {
		switch {
		case len(newer) > 0 && len(older) > 0 && newer[0] == older[0]:
			shared, newer, older = newer[0].scope, newer[1:], older[1:]
		case len(older) == 0 || len(newer) > 0 && byPlace(newer[0], older[0]) < 0:
			if newer[0].needs&olderIs != 0 && newer[0].scope == shared {
				return false
			}
			newer = newer[1:]
		case len(newer) == 0 || byPlace(newer[0], older[0]) > 0:
			if older[0].needs&newerIs != 0 && older[0].scope == shared {
				return false
			}
			older = older[1:]
		case newer[0].meaning != older[0].meaning,
			newerReads && older[0].writes&^newer[0].reads != 0,
			!newerReads && newer[0].writes&^older[0].reads != 0:
			return false
		default:
			shared, newer, older = newer[0].scope, newer[1:], older[1:]
		}
	}
	return true
}

// Builder takes a meaning piece by piece, and then the place that has it. The meaning
// must name that place.
type Builder struct {
	parts         Parts
	meaning       []byte
	writes, reads uint8
	gaveUp        bool
}

// longestText keeps the work linear: one long namespace is part of many names.
const longestText = 1 << 10

// GaveUp reports whether the parts will be nil, whatever follows.
func (b *Builder) GaveUp() bool { return b.gaveUp }

func (b *Builder) Number(number int64) *Builder {
	b.meaning = binary.AppendVarint(b.meaning, number)
	return b
}

func (b *Builder) Text(text string) *Builder {
	if len(text) > longestText {
		b.gaveUp = true
		return b
	}
	b.Number(int64(len(text)))
	b.meaning = append(b.meaning, text...)
	return b
}

func (b *Builder) Flag(set bool) *Builder {
	if set {
		return b.Number(1)
	}
	return b.Number(0)
}

// Values adds to the meaning what a part writes, and what it reads, which takes that in.
func (b *Builder) Values(writes, reads uint8) *Builder {
	b.writes, b.reads = writes, reads
	return b
}

// Open makes the meaning that of a scope itself. Each scope needs one.
func (b *Builder) Open(scope Scope) { b.Put(scope, Optional, heading) }

// Put makes the meaning that of some slots.
func (b *Builder) Put(scope Scope, needs Needs, slots ...Slot) {
	const usualParts = 64
	if b.parts == nil {
		b.parts = make(Parts, 0, usualParts)
	}
	b.meaning = append(b.meaning, salt...)
	sum := sha256.Sum256(b.meaning)
	for _, slot := range slots {
		b.parts = append(b.parts, part{slot, scope, needs, b.writes, b.reads, [9]byte(sum[:])})
	}
	b.meaning, b.writes, b.reads = b.meaning[:0], 0, 0
}

// Parts is nil if a slot was filled twice, or a text was too long.
func (b *Builder) Parts() Parts {
	if b.gaveUp {
		return nil
	}
	slices.SortFunc(b.parts, byPlace)
	for i := 1; i < len(b.parts); i++ {
		if byPlace(b.parts[i-1], b.parts[i]) == 0 {
			return nil
		}
	}
	return slices.Clone(b.parts)
}
