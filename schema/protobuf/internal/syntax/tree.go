// Package syntax reads .proto text into a tree, and prints a tree in the layout
// of Confluent's registry.
//
// It takes the union of two grammars: protoc's, and the looser one of Square
// Wire, which that registry parses with. Where they give a text different
// meanings, protoc's holds, since it generates the code that writes messages.
package syntax

import "slices"

// The values of [File.Syntax] besides the empty one, which means proto2.
const (
	Proto2   = "proto2"
	Proto3   = "proto3"
	Editions = "editions"
)

// The labels of fields.
const (
	Optional = "optional"
	Required = "required"
	Repeated = "repeated"
)

// The modifiers of imports.
const (
	Public = "public"
	Weak   = "weak"
)

// The highest numbers, for which a range says "max".
const (
	MaxFieldNumber = 1<<29 - 1
	MaxEnumNumber  = 1<<31 - 1
)

// File is a .proto file without its comments. Offsets count bytes of its text.
type File struct {
	// Offset is that of the package statement, or else of the first one.
	Offset  int
	Syntax  string
	Package string
	Imports []Import
	Options []Option
	Declarations
	Services []*Service
}

// Import is an import statement.
type Import struct {
	Modifier string
	Path     string
}

// Declarations is what both files and messages hold.
type Declarations struct {
	Messages []*Message
	Enums    []*Enum
	Extends  []*Extend
}

// Message is a message, or the body of a group.
type Message struct {
	Name        string
	Offset, End int
	Reserved    []Ranges
	Options     []Option
	Fields      []*Field
	Oneofs      []*Oneof
	Extensions  []Ranges
	Declarations
}

// Field is a field, a map field or a group.
type Field struct {
	Label string
	// KeyType is set for a map, whose values are of Type.
	KeyType     string
	Type        string
	Name        string
	Number      int32
	Offset, End int
	Numbering
	Options []Option
	// Group is set for a group, whose Type and Name are both the group's name.
	Group *Message
}

// Numbering tells where the parts of "name = number" stand.
type Numbering struct{ NameEnd, NumberOffset, NumberEnd int }

// Oneof is a set of fields that exclude each other.
type Oneof struct {
	Name    string
	End     int
	Options []Option
	Fields  []*Field
}

// Extend adds fields to another message.
type Extend struct {
	Type   string
	Offset int
	Fields []*Field
}

// Ranges is one reserved or extensions statement.
type Ranges struct {
	Offset, End int
	Ranges      []Range
	Options     []Option
}

// Range is a reserved name, or the numbers from First up to and including Last.
type Range struct {
	Name        string
	First, Last int32
	IsName      bool
	// IsSpan tells "1 to 1" from "1".
	IsSpan bool
}

// Enum is an enum.
type Enum struct {
	Name        string
	Offset, End int
	Reserved    []Ranges
	Options     []Option
	Values      []*EnumValue
}

// EnumValue is a constant of an enum.
type EnumValue struct {
	Name        string
	Number      int32
	Offset, End int
	Numbering
	Options []Option
}

// Service is a service.
type Service struct {
	Name    string
	Options []Option
	Methods []*Method
}

// Method is an rpc.
type Method struct {
	Name          string
	Offset        int
	Input, Output Payload
	Options       []Option
}

// Payload is what a method takes or returns.
type Payload struct {
	Type   string
	Stream bool
}

// AllFields yields the plain fields and then those of the oneofs.
func (m *Message) AllFields(yield func(*Field) bool) {
	for _, field := range m.Fields {
		if !yield(field) {
			return
		}
	}
	for _, oneof := range m.Oneofs {
		for _, field := range oneof.Fields {
			if !yield(field) {
				return
			}
		}
	}
}

// IsMapEntry reports whether the message says that it is the entry of a map.
func (m *Message) IsMapEntry() bool {
	value, _ := Find(m.Options, "map_entry")
	return value.Text == "true"
}

// Option is an option and its value.
type Option struct {
	Name  []NamePart
	Value Value
}

// NamePart is one step in the name of an option.
type NamePart struct {
	Name        string
	IsExtension bool
}

// NewOption returns an option whose name has one part.
func NewOption(name string, isExtension bool, value Value) Option {
	return Option{Name: []NamePart{{Name: name, IsExtension: isExtension}}, Value: value}
}

// Is reports whether the option is the standard one of that name.
func (o Option) Is(name string) bool {
	return len(o.Name) == 1 && o.Name[0] == NamePart{Name: name}
}

// Find returns the last value given to a standard option.
func Find(options []Option, name string) (Value, bool) {
	for _, option := range slices.Backward(options) {
		if option.Is(name) {
			return option.Value, true
		}
	}
	return Value{}, false
}

// Kind is the form of an option's value.
type Kind uint8

// The kinds. A Word is a number or an identifier, as it was spelled.
const (
	Word Kind = iota
	String
	List
	Aggregate
)

// Value is the value of an option, or a part of one.
type Value struct {
	Kind Kind
	// Key names a member of an aggregate; that of an extension is in brackets.
	Key string
	// Text is a word, or the bytes of a string.
	Text string
	// Items holds the elements of a list or the members of an aggregate.
	Items []Value
}

// Elements returns the items of a list, and any other value as a list of one.
func (v Value) Elements() []Value {
	if v.Kind == List {
		return v.Items
	}
	return []Value{v}
}

// Nested returns the value as the first part of the name receives it:
// (a).b.c = 1 gives {b: {c: 1}}.
func (o Option) Nested() Value {
	return nest(o.Name[1:], o.Value)
}

func nest(path []NamePart, value Value) Value {
	for _, part := range slices.Backward(path) {
		value.Key = part.Name
		if part.IsExtension {
			value.Key = "[" + part.Name + "]"
		}
		value = Value{Kind: Aggregate, Items: []Value{value}}
	}
	return value
}
