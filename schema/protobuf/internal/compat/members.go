package compat

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// member is a field, an extension or an enum value.
type member struct {
	protoreflect.Descriptor
	number int32
	// name is unique within the message or enum.
	name string
}

func (m member) exists() bool { return m.Descriptor != nil }

func (m member) field() protoreflect.FieldDescriptor {
	field, _ := m.Descriptor.(protoreflect.FieldDescriptor)
	return field
}

// side is a file, and what has been worked out about it.
type side struct {
	file       protoreflect.FileDescriptor
	extensions map[protoreflect.FullName][]member
	scratch    []member
	// types is set once a witness needs it.
	types *protoregistry.Types
}

// members lists the values of an enum, or the fields of a message with the
// extensions that the file can see. The list lasts until the next call.
func (s *side) members(scope protoreflect.Descriptor) []member {
	if count := s.count(scope); cap(s.scratch) < count {
		s.scratch = make([]member, 0, count)
	}
	list := s.scratch[:0]
	switch scope := scope.(type) {
	case protoreflect.EnumDescriptor:
		for i, values := 0, scope.Values(); i < values.Len(); i++ {
			value := values.Get(i)
			list = append(list, member{value, int32(value.Number()), string(value.Name())})
		}
	case protoreflect.MessageDescriptor:
		for i, fields := 0, scope.Fields(); i < fields.Len(); i++ {
			field := fields.Get(i)
			list = append(list, member{field, int32(field.Number()), string(field.Name())})
		}
		list = append(list, s.extensionsOf(scope)...)
	}
	return list
}

func (s *side) count(scope protoreflect.Descriptor) int {
	if message, ok := scope.(protoreflect.MessageDescriptor); ok {
		return message.Fields().Len() + len(s.extensionsOf(message))
	}
	return scope.(protoreflect.EnumDescriptor).Values().Len()
}

func (s *side) extensionsOf(message protoreflect.MessageDescriptor) []member {
	if message.ExtensionRanges().Len() == 0 {
		return nil
	}
	if s.extensions == nil {
		s.extensions = map[protoreflect.FullName][]member{}
		s.collectFile(s.file, map[string]bool{})
	}
	return s.extensions[message.FullName()]
}

func (s *side) collectFile(file protoreflect.FileDescriptor, seen map[string]bool) {
	s.collectExtensions(file)
	for i, imports := 0, file.Imports(); i < imports.Len(); i++ {
		if imported := imports.Get(i).FileDescriptor; imported != nil && !seen[imported.Path()] {
			seen[imported.Path()] = true
			s.collectFile(imported, seen)
		}
	}
}

func (s *side) collectExtensions(in container) {
	for i, extensions := 0, in.Extensions(); i < extensions.Len(); i++ {
		field := extensions.Get(i)
		name := string(field.FullName())
		if field.ParentFile() == s.file {
			name = localName(field)
		}
		extended := field.ContainingMessage().FullName()
		s.extensions[extended] = append(s.extensions[extended], member{field, int32(field.Number()), "[" + name + "]"})
	}
	for i, messages := 0, in.Messages(); i < messages.Len(); i++ {
		s.collectExtensions(messages.Get(i))
	}
}

// alignment pairs the members of two types. Most changes leave the start and
// the end of the list alone, so only what lies between is indexed.
type alignment struct {
	from, to         []member
	head, tail       int
	fromRest, toRest index
}

func align(from, to []member) alignment {
	a := alignment{from: from, to: to}
	same := func(x, y member) bool { return x.number == y.number && x.name == y.name }
	shorter := min(len(from), len(to))
	for a.head < shorter && same(from[a.head], to[a.head]) {
		a.head++
	}
	for a.head+a.tail < shorter && same(from[len(from)-1-a.tail], to[len(to)-1-a.tail]) {
		a.tail++
	}
	a.fromRest.members = from[a.head : len(from)-a.tail]
	a.toRest.members = to[a.head : len(to)-a.tail]
	return a
}

// counterparts returns the members of the other type that have the number and
// the name of from[i]. Either may not exist.
func (a *alignment) counterparts(i int) (byNumber, byName member) {
	switch {
	case i < a.head:
		return a.to[i], a.to[i]
	case i >= len(a.from)-a.tail:
		same := a.to[i+len(a.to)-len(a.from)]
		return same, same
	default:
		return a.toRest.numbered(a.from[i].number), a.toRest.named(a.from[i].name)
	}
}

// index finds members by number or name. It builds its maps on first use, and
// only for a long list.
type index struct {
	members  []member
	byNumber map[int32]int
	byName   map[string]int
}

func (x *index) numbered(number int32) member {
	return find(x.members, &x.byNumber, number, func(m member) int32 { return m.number })
}

func (x *index) named(name string) member {
	return find(x.members, &x.byName, name, func(m member) string { return m.name })
}

// find returns the first member with a key.
func find[Key comparable](members []member, positions *map[Key]int, key Key, keyOf func(member) Key) member {
	const shortList = 16
	if len(members) <= shortList {
		for _, m := range members {
			if keyOf(m) == key {
				return m
			}
		}
		return member{}
	}
	if *positions == nil {
		*positions = make(map[Key]int, len(members))
		for i := len(members) - 1; i >= 0; i-- {
			(*positions)[keyOf(members[i])] = i
		}
	}
	if i, ok := (*positions)[key]; ok {
		return members[i]
	}
	return member{}
}

// container is a file or a message.
type container interface {
	Messages() protoreflect.MessageDescriptors
	Enums() protoreflect.EnumDescriptors
	Extensions() protoreflect.ExtensionDescriptors
}

// pairDeclared calls pair with each message and enum of from, map entries
// aside, and its namesake in to. Where there is none it passes nil, and skips
// the nested types.
func pairDeclared(from, to container, pair func(from, to protoreflect.Descriptor)) {
	messages := namesakes[protoreflect.MessageDescriptor]{list: to.Messages()}
	for i, list := 0, from.Messages(); i < list.Len(); i++ {
		message := list.Get(i)
		if message.IsMapEntry() {
			continue
		}
		namesake := messages.of(message)
		pair(message, namesake)
		if namesake != nil {
			pairDeclared(message, namesake, pair)
		}
	}
	enums := namesakes[protoreflect.EnumDescriptor]{list: to.Enums()}
	for i, list := 0, from.Enums(); i < list.Len(); i++ {
		pair(list.Get(i), enums.of(list.Get(i)))
	}
}

// namesakes finds types by name, trying the same position first.
type namesakes[D protoreflect.Descriptor] struct {
	list interface {
		Len() int
		Get(int) D
	}
	byName map[protoreflect.Name]D
}

func (n *namesakes[D]) of(other D) D {
	if i := other.Index(); i < n.list.Len() && n.list.Get(i).Name() == other.Name() {
		return n.list.Get(i)
	}
	if n.byName == nil {
		n.byName = make(map[protoreflect.Name]D, n.list.Len())
		for i := range n.list.Len() {
			n.byName[n.list.Get(i).Name()] = n.list.Get(i)
		}
	}
	return n.byName[other.Name()]
}

// localName is the full name without the package.
func localName(d protoreflect.Descriptor) string {
	return strings.TrimPrefix(string(d.FullName()[len(d.ParentFile().Package()):]), ".")
}

func isMapEntry(d protoreflect.Descriptor) bool {
	message, ok := d.(protoreflect.MessageDescriptor)
	return ok && message.IsMapEntry()
}

// oneofOf returns the oneof that a field is declared in, and not the one that
// stands behind proto3's optional.
func oneofOf(field protoreflect.FieldDescriptor) protoreflect.OneofDescriptor {
	if oneof := field.ContainingOneof(); oneof != nil && !field.HasOptionalKeyword() {
		return oneof
	}
	return nil
}

// typeOf returns a field's message or enum, or nil.
func typeOf(field protoreflect.FieldDescriptor) protoreflect.Descriptor {
	if message := field.Message(); message != nil {
		return message
	}
	return field.Enum()
}
