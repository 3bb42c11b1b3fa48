package protoserde

import (
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// Building a dynamic message takes several times as long as passing from its bytes
// to JSON or back. So a message is walked by its layout, if it is written as encoders
// write it. Anything else, such as a fault, a field that comes twice, a group or an
// extension, makes a walk give up, and the library decides. Both give the same bytes.

// A walk gives up past these. The library holds a very long list in less memory.
const deepest, mostValues = 100, 1 << 20

// layout is a message type, indexed.
type layout struct {
	descriptor protoreflect.MessageDescriptor
	// empty is shared, and only read.
	empty    protoreflect.Message
	byNumber map[protowire.Number]*slot
	// first repeats the start of byNumber, for speed.
	first [32]*slot
	// byName has the names that JSON may use.
	byName   map[string]*slot
	required int
	// isSpecial is set for a type that may have a JSON form of its own, or none.
	isSpecial bool
}

// slot is a field. Its members spare the calls of the descriptor.
type slot struct {
	protoreflect.FieldDescriptor
	number   protowire.Number
	kind     protoreflect.Kind
	wireType protowire.Type
	// key is the name in JSON, with its colon.
	name, key string
	// printed and encoded order the fields as the library does. A oneof's members share theirs.
	printed, encoded int64

	isRepeated, isMap, isPacked, isRequired, omitsZero, isNull bool
	// inner is set for a message or a map's entry.
	inner func() *layout
}

// layouts makes each of a file's at its first use.
type layouts struct{ known sync.Map }

func (all *layouts) of(message protoreflect.MessageDescriptor) *layout {
	if known, ok := all.known.Load(message); ok {
		return known.(*layout)
	}
	fields := message.Fields()
	l := &layout{
		descriptor: message, empty: dynamicpb.NewMessage(message), byNumber: map[protowire.Number]*slot{}, byName: map[string]*slot{}, required: message.RequiredNumbers().Len(),
		isSpecial: message.FullName().Parent() == "google.protobuf" || fields.Len() == 0 && message.ExtensionRanges().Len() > 0,
	}
	for i := range fields.Len() {
		if field := fields.Get(i); field.Kind() != protoreflect.GroupKind {
			l.byNumber[field.Number()] = all.slotOf(field)
		}
	}
	for i := range fields.Len() {
		for _, name := range []string{fields.Get(i).JSONName(), fields.Get(i).TextName()} {
			meant := fields.ByJSONName(name)
			if meant == nil {
				meant = fields.ByTextName(name)
			}
			if !strings.HasPrefix(name, "[") {
				l.byName[name] = l.byNumber[meant.Number()]
			}
		}
	}
	for number := range l.first {
		l.first[number] = l.byNumber[protowire.Number(number)]
	}
	all.known.Store(message, l)
	return l
}

func (l *layout) numbered(number protowire.Number) *slot {
	if uint(number) < uint(len(l.first)) {
		return l.first[number]
	}
	return l.byNumber[number]
}

func (all *layouts) slotOf(field protoreflect.FieldDescriptor) *slot {
	key, _ := jsontext.AppendQuote(nil, field.TextName()) // an identifier
	s := &slot{
		FieldDescriptor: field, number: field.Number(), kind: field.Kind(), wireType: wireTypeOf(field.Kind()), name: string(field.Name()), key: string(key) + ":",
		printed: int64(field.Index()), encoded: int64(field.Number()),
		isRepeated: field.Cardinality() == protoreflect.Repeated, isMap: field.IsMap(), isPacked: field.IsPacked(), isRequired: field.Cardinality() == protoreflect.Required,
		isNull: field.Enum() != nil && field.Enum().FullName() == "google.protobuf.NullValue",
	}
	s.omitsZero = !s.isRepeated && !field.HasPresence()
	if oneof := field.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
		s.printed, s.encoded = int64(oneof.Fields().Get(0).Index()), int64(protowire.MaxValidNumber)+1+int64(oneof.Index())
	}
	if field.Message() != nil {
		s.inner = sync.OnceValue(func() *layout { return all.of(field.Message()) })
	}
	return s
}

// entry returns the two fields of a map's entries. The second is nil if no walk takes it.
func (s *slot) entry() (key, value *slot) { return s.inner().byNumber[1], s.inner().byNumber[2] }

func wireTypeOf(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind, protoreflect.FloatKind:
		return protowire.Fixed32Type
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind:
		return protowire.Fixed64Type
	}
	return protowire.VarintType
}

// integerOf gives the size of a kind of whole number, and else 0.
func integerOf(kind protoreflect.Kind) (bits int, isSigned bool) {
	switch kind {
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind, protoreflect.EnumKind:
		return 32, true
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return 64, true
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return 32, false
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return 64, false
	}
	return 0, false
}
