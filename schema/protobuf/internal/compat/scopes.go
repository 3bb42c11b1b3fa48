package compat

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
)

// scope is a message or enum: something within which numbers have a meaning.
type scope struct {
	protoreflect.Descriptor
	key scopeKey
	// anchor is the file's field that leads to a type that is imported or takes
	// the place of another.
	anchor protoreflect.FieldDescriptor
}

// scopeKey is equal for the versions of one type.
type scopeKey struct {
	// name is local for a declared type and full for an imported one.
	name             string
	isEnum, imported bool
}

func (k scopeKey) String() string { return fmt.Sprintf("%s %t %t", k.name, k.isEnum, k.imported) }

func keyOf(d protoreflect.Descriptor, file protoreflect.FileDescriptor) scopeKey {
	_, isEnum := d.(protoreflect.EnumDescriptor)
	if d.ParentFile() == file {
		return scopeKey{name: localName(d), isEnum: isEnum}
	}
	return scopeKey{name: string(d.FullName()), isEnum: isEnum, imported: true}
}

// heldBy returns the message or enum of a field or of a map's values, or nil.
func heldBy(field protoreflect.FieldDescriptor) protoreflect.Descriptor {
	if field.IsMap() {
		field = field.MapValue()
	}
	return typeOf(field)
}

// successors returns the types that take the place of others in the fields of
// a message, each under the key of the type whose numbers it inherits. A type
// takes part once, which keeps the work linear.
func (l *lineage) successors(in scope, fields *alignment, paired map[protoreflect.Descriptor]bool) []scope {
	var found []scope
	for i := 0; !in.key.isEnum && i < len(fields.from); i++ {
		was := heldBy(fields.from[i].field())
		if was == nil {
			continue
		}
		field, _ := fields.counterparts(i)
		if !field.exists() || heldBy(field.field()) == nil {
			continue
		}
		now := heldBy(field.field())
		oldKey, key := keyOf(was, l.old.file), keyOf(now, l.candidate.file)
		if oldKey != key && oldKey.isEnum == key.isEnum && !paired[was] && !paired[now] {
			paired[was], paired[now] = true, true
			found = append(found, scope{now, oldKey, cmp.Or(in.anchor, field.field())})
		}
	}
	return found
}

// scopesOf lists the types that a file declares, and the imported ones that
// its messages can hold.
func scopesOf(file protoreflect.FileDescriptor) []scope {
	var scopes []scope
	pairDeclared(file, file, func(declared, _ protoreflect.Descriptor) {
		scopes = append(scopes, scope{Descriptor: declared, key: keyOf(declared, file)})
	})
	if file.Imports().Len() == 0 {
		return scopes
	}
	seen := map[protoreflect.Descriptor]bool{}
	for next := 0; next < len(scopes); next++ {
		message, ok := scopes[next].Descriptor.(protoreflect.MessageDescriptor)
		for i := 0; ok && i < message.Fields().Len(); i++ {
			field := message.Fields().Get(i)
			if used := heldBy(field); used != nil && used.ParentFile() != file && !seen[used] {
				seen[used] = true
				scopes = append(scopes, scope{used, keyOf(used, file), cmp.Or(scopes[next].anchor, field)})
			}
		}
	}
	return scopes
}

// Scopes remembers a file's types, since a subject's whole history is searched
// for each new number. The zero value is ready for use.
type Scopes struct {
	once  sync.Once
	byKey map[scopeKey]numberedScope
}

// numberedScope is a type and the highest number that it uses or reserves.
type numberedScope struct {
	protoreflect.Descriptor
	highest int64
}

func (f File) scopes() map[scopeKey]numberedScope {
	f.Scopes.once.Do(func() {
		scopes, file := scopesOf(f.Descriptor), side{file: f.Descriptor}
		f.Scopes.byKey = make(map[scopeKey]numberedScope, len(scopes))
		for _, s := range scopes {
			highest := int64(math.MinInt64)
			if reserved := reservedIn(s.Descriptor); len(reserved) > 0 {
				highest = reserved[len(reserved)-1].last
			}
			for _, m := range file.members(s.Descriptor) {
				highest = max(highest, int64(m.number))
			}
			f.Scopes.byKey[s.key] = numberedScope{s.Descriptor, highest}
		}
	})
	return f.Scopes.byKey
}

// Raise lifts a ceiling to the file's numbers.
func (f File) Raise(ceiling schema.Ceiling) {
	for key, s := range f.scopes() {
		name := key.String()
		if highest, known := ceiling[name]; !known || highest < s.highest {
			ceiling[name] = s.highest
		}
	}
}

// numberRange holds both its ends.
type numberRange struct{ first, last int64 }

// reservations are sorted and do not overlap.
type reservations []numberRange

// reservedIn returns the numbers that a message or enum reserves; nil has none.
func reservedIn(scope protoreflect.Descriptor) reservations {
	var ranges reservations
	switch scope := scope.(type) {
	case protoreflect.MessageDescriptor:
		for i, list := 0, scope.ReservedRanges(); i < list.Len(); i++ {
			ranges = append(ranges, numberRange{int64(list.Get(i)[0]), int64(list.Get(i)[1]) - 1})
		}
	case protoreflect.EnumDescriptor:
		for i, list := 0, scope.ReservedRanges(); i < list.Len(); i++ {
			ranges = append(ranges, numberRange{int64(list.Get(i)[0]), int64(list.Get(i)[1])})
		}
	}
	return merge(ranges)
}

// merge sorts ranges and joins those that touch, in place.
func merge(ranges []numberRange) reservations {
	slices.SortFunc(ranges, func(a, b numberRange) int { return cmp.Compare(a.first, b.first) })
	merged := ranges[:0]
	for _, r := range ranges {
		if n := len(merged); n > 0 && r.first <= merged[n-1].last+1 {
			merged[n-1].last = max(merged[n-1].last, r.last)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (r reservations) around(number int64) (numberRange, bool) {
	i, _ := slices.BinarySearchFunc(r, number, func(x numberRange, n int64) int { return cmp.Compare(x.last, n) })
	if i == len(r) || r[i].first > number {
		return numberRange{}, false
	}
	return r[i], true
}

func (r reservations) has(number int32) bool {
	_, ok := r.around(int64(number))
	return ok
}

// firstFreed returns the least of these numbers that is now neither reserved nor used.
func (r reservations) firstFreed(now reservations, used *index) (int64, bool) {
	for _, old := range r {
		for number := old.first; number <= old.last; number++ {
			if kept, ok := now.around(number); ok {
				number = kept.last
			} else if !used.numbered(int32(number)).exists() {
				return number, true
			}
		}
	}
	return 0, false
}
