package compat

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/sketch"
)

// past is an older version, and whether the level makes a promise about it.
type past struct {
	schema.Version
	covered bool
	file    File
}

// claim is a number that the candidate uses and the latest version does not.
type claim struct {
	member
	// reservedBy is the newest version that reserves the number.
	reservedBy *past
	// heldBy is the newest version that uses it, for holder.
	heldBy *past
	holder member
}

// claims holds those of one message or enum.
type claims struct {
	scope
	byNumber map[int32]*claim
	list     []*claim
	// open counts the claims with no known holder.
	open int
	// least is the lowest of the numbers.
	least int32
	// earlier holds the older forms of the type that a fresh number must avoid.
	earlier []protoreflect.Descriptor
	// searched counts the versions that were looked at while a claim was open.
	searched int
}

// newClaims returns nil if the candidate takes up no number.
func newClaims(in scope, members *alignment) *claims {
	var taken *claims
	old := index{members: members.from}
	for _, m := range members.toRest.members {
		// Only enum values can share a number with one outside the part that differs.
		if members.fromRest.numbered(m.number).exists() || m.field() == nil && old.numbered(m.number).exists() {
			continue
		}
		if taken == nil {
			taken = &claims{scope: in, byNumber: map[int32]*claim{}, least: m.number}
		}
		if taken.byNumber[m.number] == nil {
			taken.byNumber[m.number] = &claim{member: m}
			taken.list = append(taken.list, taken.byNumber[m.number])
			taken.open++
			taken.least = min(taken.least, m.number)
		}
	}
	return taken
}

func (t *claims) noteReservations(version *past, old protoreflect.Descriptor) {
	reserved := reservedIn(old)
	if len(reserved) == 0 {
		return
	}
	for _, c := range t.list {
		if c.reservedBy == nil && c.heldBy == nil && reserved.has(c.number) {
			c.reservedBy = version
		}
	}
}

func (t *claims) noteHolders(version *past, old []member) {
	for _, m := range old {
		switch c := t.byNumber[m.number]; {
		case c == nil:
		case c.heldBy == nil:
			c.heldBy, c.holder = version, m
			t.open--
		case c.heldBy == version && m.name == c.name:
			c.holder = m
		}
	}
}

func (l *lineage) hasOpenClaims() bool {
	return slices.ContainsFunc(l.claims, func(t *claims) bool { return t.open > 0 })
}

// claimsLieAbove reports whether the open claims lie above all of the history's numbers.
func (l *lineage) claimsLieAbove(latest schema.Version) bool {
	if latest.Ceiling == nil {
		return false
	}
	ceiling := latest.Ceiling()
	return ceiling != nil && !slices.ContainsFunc(l.claims, func(t *claims) bool {
		highest, known := ceiling[t.key.String()]
		return t.open > 0 && known && highest >= int64(t.least)
	})
}

// trace looks in one more version for what the claimed numbers used to mean.
func (l *lineage) trace(version schema.Version, covered bool) {
	if !l.hasOpenClaims() {
		return
	}
	if l.searched = append(l.searched, version); version.Parse != nil {
		l.searched[len(l.searched)-1].Schema = nil
	}
	for _, t := range l.claims {
		if t.open == 0 {
			continue
		}
		if t.searched++; version.Schema == nil && !l.mayExplain(t, version.Sketch.Parts()) {
			continue
		}
		version = version.Parsed()
		file := l.fileOf(version.Schema)
		if was := t.formIn(file); was != nil {
			l.old = side{file: file.Descriptor, scratch: l.old.scratch}
			older := &past{version, covered, file}
			t.noteHolders(older, l.old.members(was))
			t.noteReservations(older, was)
		}
	}
}

// mayExplain is false if a version neither uses nor reserves a claimed number.
func (l *lineage) mayExplain(t *claims, parts sketch.Parts) bool {
	in := sketch.ScopeOf(t.key)
	return slices.ContainsFunc(t.list, func(c *claim) bool { return c.heldBy == nil && parts.MayHave(in, sketch.Numbered(c.number)) }) ||
		parts.MayHave(in, reservesSlot) && !l.claimsAreNew()
}

// formIn returns the type in an older file, if its numbers reach up to the claims.
// A new field mostly takes a number above all earlier ones.
func (t *claims) formIn(file File) protoreflect.Descriptor {
	if was := file.scopes()[t.key]; was.highest >= int64(t.least) {
		return was.Descriptor
	}
	return nil
}

// gatherEarlier parses every version that was searched, so it is only for a mend.
func (l *lineage) gatherEarlier() {
	for i, version := range l.searched {
		file := l.fileOf(version.Parsed().Schema)
		for _, t := range l.claims {
			if form := t.formIn(file); form != nil && i < t.searched {
				t.earlier = append(t.earlier, form)
			}
		}
	}
	l.searched = nil
}

func (l *lineage) judgeClaims() {
	for _, t := range l.claims {
		for _, c := range t.list {
			l.judge(t, c)
		}
	}
}

// judge refuses a new meaning for a number only if a version that the level
// covers has used or reserved it. Otherwise a field could not always be added.
func (l *lineage) judge(in *claims, c *claim) {
	held := c.heldBy != nil
	if held && c.holder.name == c.name && (c.heldBy.covered || sameType(c.holder, c.member)) {
		return
	}
	// The version that held the number is the one that can write a witness.
	rule, version := schema.EarlierNumberReused, cmp.Or(c.heldBy, c.reservedBy)
	switch {
	case c.reservedBy != nil && c.reservedBy.covered:
		rule = schema.ReservedNumberReused
	case held && c.heldBy.covered:
		if !sameEncoding(c.holder, c.member) {
			return // The comparison with that version reports the change of type.
		}
		rule = schema.NumberReused
	case version == nil:
		return
	}
	at, message := c.Descriptor, c.describe()
	if in.anchor != nil {
		at = in.anchor
		if keyOf(in.Descriptor, l.candidate.file) == in.key {
			message += usedThrough(in.anchor, in.Descriptor)
		} else {
			message = replacement(in.anchor, localName(in.Descriptor), in.key.name) + message
		}
	}
	l.add(version.Version, rule, pathOf(at), at, message,
		fmt.Sprintf("Give %s a number that was never used, and keep %d reserved.", c.Name(), c.number))
	if held {
		l.last().Witness = func() *schema.Witness { return l.witness(in.Descriptor, c) }
	}
	if in.anchor == nil {
		l.last().Fix = l.mender().offer(func() {
			l.gatherEarlier()
			l.fixes.vacate(c.Descriptor, in.earlier...)
		})
	}
}

func (c *claim) describe() string {
	message := fmt.Sprintf("%s takes number %d, which ", title(c.Descriptor), c.number)
	if c.reservedBy != nil {
		message += fmt.Sprintf("%s reserves", c.reservedBy)
		if c.heldBy == nil {
			return message + ", so older messages may hold something else under it."
		}
		message += " and "
	}
	holder := c.holder.name
	if field := c.holder.field(); field != nil {
		holder = fmt.Sprintf("%s (%s)", holder, typeName(field))
	}
	return message + fmt.Sprintf("%s uses for %s, so one is read as the other.", c.heldBy, holder)
}

// sameType reports whether two members are enum values, or fields of one type.
func sameType(a, b member) bool {
	x, y := a.field(), b.field()
	return x == nil || x.IsList() == y.IsList() && typeName(x) == typeName(y)
}

// sameEncoding reports whether the bytes of one member can pass for the other's.
func sameEncoding(a, b member) bool {
	if a.field() == nil {
		return true
	}
	x, y := a.field().Kind(), b.field().Kind()
	return encodingOf(x) == encodingOf(y) ||
		x == protoreflect.MessageKind && y == protoreflect.BytesKind ||
		x == protoreflect.BytesKind && y == protoreflect.MessageKind
}
