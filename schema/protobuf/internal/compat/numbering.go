package compat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// numbering is what the fixes know of, and do to, the numbers of one of the
// candidate's messages or enums.
type numbering struct {
	scope protoreflect.Descriptor
	// old holds the members of the newest earlier form of the type.
	own, old index
	reserved reservations
	// taken holds all that any of its forms uses or sets aside.
	taken       reservations
	next, limit int64
	retired     []numberRange
	restored    []member
	// fix is the first that touched the type, and carries its reserved statements.
	fix int
}

func (m *mender) numbersOf(scope protoreflect.Descriptor, earlier ...protoreflect.Descriptor) *numbering {
	if known := m.numberings[scope]; known != nil {
		return known
	}
	n := &numbering{scope: scope, reserved: reservedIn(scope), next: 1, limit: syntax.MaxEnumNumber, fix: m.current}
	var taken []numberRange
	for i, form := range append([]protoreflect.Descriptor{scope}, earlier...) {
		file := form.ParentFile()
		if m.sides[file] == nil {
			m.sides[file] = &side{file: file}
		}
		members := slices.Clone(m.sides[file].members(form))
		switch i {
		case 0:
			n.own.members = members
		case 1:
			n.old.members = members
		}
		taken = append(taken, reservedIn(form)...)
		for _, used := range members {
			taken = append(taken, numberRange{int64(used.number), int64(used.number)})
			if field := used.field(); field == nil || !field.IsExtension() {
				n.next = max(n.next, int64(used.number)+1)
			}
		}
		if message, ok := form.(protoreflect.MessageDescriptor); ok {
			n.limit = syntax.MaxFieldNumber
			taken = append(taken, numberRange{int64(protowire.FirstReservedNumber), int64(protowire.LastReservedNumber)})
			for j, list := 0, message.ExtensionRanges(); j < list.Len(); j++ {
				taken = append(taken, numberRange{int64(list.Get(j)[0]), int64(list.Get(j)[1]) - 1})
			}
		}
	}
	n.taken = merge(taken)
	m.numberings[scope], m.touched = n, append(m.touched, n)
	return n
}

// fresh takes no number from a gap, which an unseen version may have used.
func (n *numbering) fresh() (int32, bool) {
	if taken, ok := n.taken.around(n.next); ok {
		n.next = taken.last + 1
	}
	n.next++
	return int32(n.next - 1), n.next-1 <= n.limit
}

// successorOf returns the candidate's oneof with the name or a member of an old one, or nil.
func (n *numbering) successorOf(old protoreflect.OneofDescriptor) protoreflect.Descriptor {
	if namesake := n.scope.(protoreflect.MessageDescriptor).Oneofs().ByName(old.Name()); namesake != nil {
		return namesake
	}
	for i := range old.Fields().Len() {
		if kept := n.own.numbered(int32(old.Fields().Get(i).Number())); kept.exists() && oneofOf(kept.field()) != nil {
			return oneofOf(kept.field())
		}
	}
	return nil
}

func (m *mender) reserve(scope protoreflect.Descriptor, number int32) {
	n := m.numbersOf(scope)
	n.retired = append(n.retired, numberRange{int64(number), int64(number)})
}

// writeReservations reserves what was retired, and frees what was put back.
func (m *mender) writeReservations(n *numbering) {
	if len(n.retired) > 0 {
		var parts []string
		for _, r := range merge(n.retired) {
			parts = append(parts, n.spell(r))
		}
		m.appendTo(n.scope, "reserved "+strings.Join(parts, ", ")+";")
	}
	if len(n.restored) == 0 {
		return
	}
	restored, numbers := index{members: n.restored}, make([]int64, len(n.restored))
	for i, back := range n.restored {
		numbers[i] = int64(back.number)
	}
	slices.Sort(numbers)
	at, _ := m.places.find(n.scope)
	for _, statement := range at.reserved {
		var parts []string
		changed := false
		for _, r := range statement.Ranges {
			switch {
			case !r.IsName:
				whole := numberRange{int64(r.First), int64(r.Last)}
				left := whole.without(numbers)
				changed = changed || !slices.Equal(left, []numberRange{whole})
				for _, part := range left {
					parts = append(parts, n.spell(part))
				}
			case restored.named(r.Name).exists():
				changed = true
			case n.scope.Syntax() == protoreflect.Editions:
				parts = append(parts, r.Name)
			default:
				parts = append(parts, strconv.Quote(r.Name))
			}
		}
		if len(parts) == 0 {
			m.remove(statement.Offset, statement.End)
		} else if changed {
			m.edit(statement.Offset, statement.End, "reserved "+strings.Join(parts, ", ")+";")
		}
	}
}

// without returns what is left of a range once some sorted numbers are taken out.
func (r numberRange) without(numbers []int64) []numberRange {
	var left []numberRange
	for i, _ := slices.BinarySearch(numbers, r.first); i < len(numbers) && numbers[i] <= r.last; i++ {
		if numbers[i] > r.first {
			left = append(left, numberRange{r.first, numbers[i] - 1})
		}
		r.first = numbers[i] + 1
	}
	if r.first <= r.last {
		left = append(left, r)
	}
	return left
}

func (n *numbering) spell(r numberRange) string {
	switch r.last {
	case r.first:
		return strconv.FormatInt(r.first, 10)
	case n.limit:
		return fmt.Sprintf("%d to max", r.first)
	default:
		return fmt.Sprintf("%d to %d", r.first, r.last)
	}
}
