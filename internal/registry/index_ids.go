package registry

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/tidwall/btree"
)

// The indexes here have an entry for each schema or version, so they hold no
// keys of their own: an entry is a number to sort by, and at most one pointer.

// slot is a hash of a context, followed by an id. Contexts may share a hash, so
// what is found in a slot must be checked.
type slot uint64

var slotSeed = maphash.MakeSeed()

func slotOf(context string, id int) slot {
	if context == DefaultContext {
		return slot(uint32(id))
	}
	return slot(maphash.String(slotSeed, context)<<32 | uint64(uint32(id)))
}

func (p slot) contextHash() uint32 { return uint32(p >> 32) }

// slotted is an entry. One with no value sorts before all others in its slot.
type slotted[T Schema | Version] struct {
	at    slot
	value *T
}

func newSlottedTree[T Schema | Version](compare func(a, b *T) int) *btree.BTreeG[slotted[T]] {
	return newTree(func(a, b slotted[T]) bool {
		if a.at != b.at {
			return a.at < b.at
		}
		return b.value != nil && (a.value == nil || compare(a.value, b.value) < 0)
	})
}

func newTree[Entry any](less func(a, b Entry) bool) *btree.BTreeG[Entry] {
	return btree.NewBTreeGOptions(less, btree.Options{Degree: indexDegree, NoLocks: true})
}

// lead points from the first bytes of a hash to a slot where it may be found.
// It has no pointer, so the collector passes over the trees' leaves.
type lead struct{ hash, context, id uint32 }

func leadTo(at slot, hash []byte) lead {
	return lead{binary.BigEndian.Uint32(hash), at.contextHash(), uint32(at)}
}

func (l lead) slot() slot { return slot(l.context)<<32 | slot(l.id) }

func (l lead) less(other lead) bool {
	return l.hash < other.hash || l.hash == other.hash && l.slot() < other.slot()
}

// schemaIndex finds schemas by context and id, by sameness and by GUID.
type schemaIndex struct {
	byID               *btree.BTreeG[slotted[Schema]]
	bySameness, byGUID *btree.BTreeG[lead]
	// shownBy, if set, hides each schema of which it shows no holder.
	shownBy *holderIndex
}

func newSchemaIndex() schemaIndex {
	byID := newSlottedTree(func(a, b *Schema) int { return strings.Compare(a.Context, b.Context) })
	return schemaIndex{byID: byID, bySameness: newTree(lead.less), byGUID: newTree(lead.less)}
}

func (x *schemaIndex) fork() schemaIndex {
	return schemaIndex{byID: x.byID.Copy(), bySameness: x.bySameness.Copy(), byGUID: x.byGUID.Copy()}
}

// Len counts hidden schemas too.
func (x *schemaIndex) Len() int { return x.byID.Len() }

func (x *schemaIndex) shows(stored *Schema) bool {
	if x.shownBy == nil {
		return true
	}
	for range x.shownBy.of(stored) {
		return true
	}
	return false
}

// at yields the schemas in a slot: one at most, unless contexts share a hash.
func (x *schemaIndex) at(at slot) iter.Seq[*Schema] {
	return func(yield func(*Schema) bool) {
		x.byID.Ascend(slotted[Schema]{at: at}, func(e slotted[Schema]) bool {
			return e.at == at && (!x.shows(e.value) || yield(e.value))
		})
	}
}

func (x *schemaIndex) withID(context string, id int) *Schema {
	for stored := range x.at(slotOf(context, id)) {
		if stored.Context == context {
			return stored
		}
	}
	return nil
}

// get takes a [Schema.key].
func (x *schemaIndex) get(key string) *Schema {
	if context, id, ok := splitNumberedKey(key); ok {
		return x.withID(context, id)
	}
	return nil
}

// all yields the schemas in no useful order.
func (x *schemaIndex) all() iter.Seq[*Schema] {
	return func(yield func(*Schema) bool) {
		x.byID.Scan(func(e slotted[Schema]) bool { return !x.shows(e.value) || yield(e.value) })
	}
}

// highestID is 0 for a context without schemas.
func (x *schemaIndex) highestID(context string) (highest int) {
	past := slotOf(context, math.MaxInt32) + 1
	x.byID.Descend(slotted[Schema]{at: past}, func(e slotted[Schema]) bool {
		if e.value.Context == context && x.shows(e.value) {
			highest = e.value.ID
			return false
		}
		return e.at.contextHash() == past.contextHash()
	})
	return highest
}

// withSameness returns the newest schema in a context with some content, if any.
func (x *schemaIndex) withSameness(context string, sameness digest) (newest *Schema) {
	first := leadTo(slotOf(context, 0), sameness[:])
	x.bySameness.Ascend(first, func(l lead) bool {
		if l.hash != first.hash || l.context != first.context {
			return false
		}
		known := x.withID(context, int(l.id))
		if known != nil && known.sameness == sameness && (newest == nil || known.sequence > newest.sequence) {
			newest = known
		}
		return true
	})
	return newest
}

// withGUID returns the schemas with a GUID, in the order of context and id.
func (x *schemaIndex) withGUID(guid uuid.UUID) (found []*Schema) {
	first := leadTo(0, guid[:])
	x.byGUID.Ascend(first, func(l lead) bool {
		if l.hash != first.hash {
			return false
		}
		for stored := range x.at(l.slot()) {
			if stored.GUID == guid {
				found = append(found, stored)
			}
		}
		return true
	})
	slices.SortFunc(found, func(a, b *Schema) int { return cmp.Or(strings.Compare(a.Context, b.Context), a.ID-b.ID) })
	return found
}

// set stores a schema under a [Schema.key], or with nil removes the one there.
func (x *schemaIndex) set(key string, stored *Schema) {
	if old := x.get(key); old != nil {
		x.remove(old)
	}
	if stored != nil {
		x.add(stored)
	}
}

func (x *schemaIndex) add(stored *Schema) {
	at := slotOf(stored.Context, stored.ID)
	x.byID.Load(slotted[Schema]{at, stored})
	x.bySameness.Set(leadTo(at, stored.sameness[:]))
	x.byGUID.Set(leadTo(at, stored.GUID[:]))
}

func (x *schemaIndex) remove(old *Schema) {
	at := slotOf(old.Context, old.ID)
	x.byID.Delete(slotted[Schema]{at, old})
	x.bySameness.Delete(leadTo(at, old.sameness[:]))
	x.byGUID.Delete(leadTo(at, old.GUID[:]))
	// Another schema in the slot may have had the same leads.
	for _, other := range slices.Collect(x.at(at)) {
		x.add(other)
	}
}

// holderIndex finds the versions that hold an id, in the order of subject and number.
type holderIndex struct {
	tree *btree.BTreeG[slotted[Version]]
	// sieve, if set, gets no keys, and skips to a qualified name.
	sieve sieve[*Version]
}

func newHolderIndex() holderIndex {
	return holderIndex{tree: newSlottedTree(func(a, b *Version) int {
		return cmp.Or(strings.Compare(a.Subject.Context, b.Subject.Context), strings.Compare(a.Subject.Subject, b.Subject.Subject), a.Number-b.Number)
	})}
}

func (x *holderIndex) fork() holderIndex { return holderIndex{tree: x.tree.Copy()} }

// Len counts hidden versions too.
func (x *holderIndex) Len() int { return x.tree.Len() }

func (x *holderIndex) put(v *Version, present bool) {
	if entry := (slotted[Version]{slotOf(v.Subject.Context, v.Schema.ID), v}); present {
		x.tree.Set(entry)
	} else {
		x.tree.Delete(entry)
	}
}

func (x *holderIndex) of(stored *Schema) iter.Seq[*Version] {
	return x.in(Name{Context: stored.Context}, stored.ID)
}

// in yields the versions of a subject, or of a whole context, that hold an id.
func (x *holderIndex) in(scope Name, id int) iter.Seq[*Version] {
	return func(yield func(*Version) bool) { x.visit(scope, id, yield) }
}

// visit walks from the id's first holder, since most ids have no other, and seeks
// only where that one is not wanted: a schema may be held by every subject.
func (x *holderIndex) visit(scope Name, id int, yield func(*Version) bool) {
	from := slotted[Version]{at: slotOf(scope.Context, id)}
	for seeks := true; seeks; {
		seeks = false
		seek := func(subject string) bool {
			from.value, seeks = &Version{Subject: Name{scope.Context, subject}}, true
			return false
		}
		x.tree.Ascend(from, func(e slotted[Version]) bool {
			if e.at != from.at {
				return false
			}
			switch held := e.value.Subject; {
			case held.Context != scope.Context:
				return held.Context < scope.Context && seek(scope.Subject)
			case !scope.isContext() && held.Subject != scope.Subject:
				return held.Subject < scope.Subject && seek(scope.Subject)
			case x.sieve == nil:
				return yield(e.value)
			}
			if v, shown := x.sieve.Sift("", e.value); shown {
				return yield(v)
			}
			next := x.sieve.Skip("", e.value)
			if next <= e.value.Subject.String() {
				return true
			}
			subject, inContext := strings.CutPrefix(next, scope.scope().String())
			return inContext && seek(subject)
		})
	}
}
