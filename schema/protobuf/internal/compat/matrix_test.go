package compat_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/stempel-registry/stempel/schema"
)

var (
	integers = strings.Fields("int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64")
	scalars  = append(strings.Fields("bool float double string bytes"), integers...)
)

// Each syntax declares the same types, so that no change removes a message.
const (
	proto2Types = `message N { optional int32 a = 1; } message V { optional int32 a = 1; }
		enum Bit { B0 = 0; B1 = 1; } enum Wide { W0 = 0; W1 = 1; W5 = 5; WM = -1; } enum Late { L1 = 1; L0 = 0; L2 = 2; }`
	proto3Types  = `message N { int32 a = 1; } message V { int32 a = 1; } enum Bit { B0 = 0; B1 = 1; }`
	editionTypes = `message N { int32 a = 1; } message V { int32 a = 1; } enum Bit { B0 = 0; B1 = 1; }
		enum Shut { option features.enum_type = CLOSED; S0 = 0; S1 = 1; }`
)

func fieldVariants() []string {
	var texts []string
	add := func(header, types string, kinds []string, forms ...string) {
		for _, kind := range kinds {
			for _, form := range forms {
				texts = append(texts, header+"message M { "+fmt.Sprintf(form, kind)+" }\n"+types)
			}
		}
	}
	with := func(more ...string) []string { return append(more, scalars...) }
	add(proto2, proto2Types, with("N", "Bit", "Wide", "Late"), "optional %s v = 1;", "required %s v = 1;", "repeated %s v = 1;")
	add(proto2, proto2Types, append([]string{"float", "double"}, integers...), "optional %s v = 1 [default = 1];")
	add(proto2, proto2Types, []string{"string", "bytes"}, `optional %s v = 1 [default = "a"];`)
	add(proto2, proto2Types, []string{"bool"}, "optional %s v = 1 [default = true];")
	add(proto2, proto2Types, []string{"Bit"}, "optional %s v = 1 [default = B1];", "repeated %s v = 1 [packed = true];")
	add(proto2, `message N { optional int32 a = 1; } message V {}`, []string{"optional", "required", "repeated"}, "%s group V = 1 { optional int32 a = 1; }")
	add(proto3, proto3Types, with("N", "Bit"), "%s v = 1;", "repeated %s v = 1;", "oneof o { %s v = 1; }")
	add(proto3, proto3Types, []string{"int32", "string"}, "optional %s v = 1;")
	add(edition, editionTypes, []string{"int32", "string", "N", "Bit", "Shut"}, "%s v = 1;", "repeated %s v = 1;", "%s v = 1 [features.field_presence = LEGACY_REQUIRED];")
	add(edition, editionTypes, []string{"int32"}, "%s v = 1 [features.field_presence = IMPLICIT];", "repeated %s v = 1 [features.repeated_field_encoding = EXPANDED];")
	add(edition, editionTypes, []string{"string"}, "%s v = 1 [features.utf8_validation = NONE];")
	add(edition, editionTypes, []string{"N"}, "%s v = 1 [features.message_encoding = DELIMITED];")
	return texts
}

func mapVariants() []string {
	var texts []string
	for _, key := range append([]string{"bool", "string"}, integers...) {
		texts = append(texts, proto3+"message M { map<"+key+", int32> v = 1; }"+proto3Types)
	}
	for _, value := range append([]string{"N", "Bit"}, scalars...) {
		texts = append(texts, proto3+"message M { map<int32, "+value+"> v = 1; }"+proto3Types,
			proto2+"message M { map<int32, "+value+"> v = 1; }"+proto2Types)
	}
	return append(texts, edition+"message M { map<int32, string> v = 1 [features.utf8_validation = NONE]; }"+editionTypes,
		edition+"message M { map<int32, string> v = 1; }"+editionTypes)
}

// TestMatrix holds every pair of fields to what a real decoder does: a change
// is refused if and only if one of the writer's messages is misread.
func TestMatrix(t *testing.T) {
	for name, texts := range map[string][]string{"fields": fieldVariants(), "maps": mapVariants()} {
		t.Run(name, func(t *testing.T) {
			schemas := make([]schema.Schema, len(texts))
			messages := make([]protoreflect.MessageDescriptor, len(texts))
			for i, text := range texts {
				schemas[i], messages[i] = parse(t, text), compile(t, text)
			}
			for w, writer := range schemas {
				written := samples(t, messages[w])
				for r, reader := range schemas {
					misread := slices.ContainsFunc(written, func(s sample) bool { return !s.readBy(messages[r]) })
					backward := schema.Check(reader, schema.Versions(writer), schema.Options{Level: schema.Backward})
					forward := schema.Check(writer, schema.Versions(reader), schema.Options{Level: schema.Forward})
					if unreadable(backward) != misread || unreadable(forward) != misread {
						t.Fatalf("misread is %v for\n%s\nread by\n%s\nbackward: %v\nforward: %v", misread, texts[w], texts[r], backward, forward)
					}
				}
			}
		})
	}
}

// unreadable disregards the name that a group takes with it.
func unreadable(result schema.Result) bool {
	return slices.ContainsFunc(result.Findings, func(f schema.Finding) bool {
		return f.Severity == schema.Error && f.Rule != schema.MessageRemoved
	})
}

// compile builds message M with the Go runtime's own descriptors.
func compile(t *testing.T, text string) protoreflect.MessageDescriptor {
	t.Helper()
	compiler := protocompile.Compiler{Resolver: &protocompile.SourceResolver{
		Accessor: protocompile.SourceAccessorFromMap(map[string]string{"m.proto": text}),
	}}
	files, err := compiler.Compile(t.Context(), "m.proto")
	if err != nil {
		t.Fatal(text, err)
	}
	file, err := protodesc.NewFile(protodesc.ToFileDescriptorProto(files[0]), nil)
	if err != nil {
		t.Fatal(text, err)
	}
	return file.Messages().ByName("M")
}

type sample struct {
	message *dynamicpb.Message
	bytes   []byte
}

// samples returns messages with the edge values of M's field, as far as the
// encoder agrees to write them.
func samples(t *testing.T, m protoreflect.MessageDescriptor) []sample {
	var all []sample
	field := m.Fields().Get(0)
	add := func(fill func(*dynamicpb.Message)) {
		message := dynamicpb.NewMessage(m)
		fill(message)
		if bytes, err := proto.Marshal(message); err == nil {
			all = append(all, sample{message, bytes})
		}
	}
	add(func(*dynamicpb.Message) {})
	switch {
	case field.IsMap():
		for _, key := range edgeValues(field.MapKey()) {
			for _, value := range edgeValues(field.MapValue()) {
				add(func(m *dynamicpb.Message) { m.Mutable(field).Map().Set(key.MapKey(), value) })
			}
		}
	case field.IsList():
		for _, value := range edgeValues(field) {
			add(func(m *dynamicpb.Message) {
				m.Mutable(field).List().Append(value)
				m.Mutable(field).List().Append(value)
			})
		}
	default:
		for _, value := range edgeValues(field) {
			add(func(m *dynamicpb.Message) { m.Set(field, value) })
		}
	}
	if len(all) < 2 {
		t.Fatalf("too few samples of %v", field)
	}
	return all
}

func valuesOf[T any](plain ...T) []protoreflect.Value {
	values := make([]protoreflect.Value, len(plain))
	for i, value := range plain {
		values[i] = protoreflect.ValueOf(value)
	}
	return values
}

func edgeValues(field protoreflect.FieldDescriptor) []protoreflect.Value {
	switch field.Kind() {
	case protoreflect.BoolKind:
		return valuesOf(false, true)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return valuesOf[int32](0, 1, math.MinInt32, math.MaxInt32)
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return valuesOf[int64](0, 1, math.MinInt64, math.MaxInt64)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return valuesOf[uint32](0, 1, math.MaxUint32)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return valuesOf[uint64](0, 1, math.MaxUint64)
	case protoreflect.FloatKind:
		return valuesOf[float32](0, 1.5)
	case protoreflect.DoubleKind:
		return valuesOf(0, 1.5)
	case protoreflect.StringKind:
		return valuesOf("", "a", "é")
	case protoreflect.BytesKind:
		return valuesOf([]byte{}, []byte{0xff})
	case protoreflect.EnumKind:
		var numbers []protoreflect.EnumNumber
		for i := range field.Enum().Values().Len() {
			numbers = append(numbers, field.Enum().Values().Get(i).Number())
		}
		if !field.Enum().IsClosed() {
			numbers = append(numbers, math.MinInt32, math.MaxInt32)
		}
		return valuesOf(numbers...)
	default:
		full := dynamicpb.NewMessage(field.Message())
		full.Set(field.Message().Fields().Get(0), protoreflect.ValueOfInt32(-1))
		return valuesOf[protoreflect.Message](dynamicpb.NewMessage(field.Message()), full)
	}
}

// readBy reports whether a reader gets the values that were written.
func (s sample) readBy(reader protoreflect.MessageDescriptor) bool {
	read := dynamicpb.NewMessage(reader)
	if proto.Unmarshal(s.bytes, read) != nil {
		return false
	}
	from, to := s.message.Descriptor().Fields().Get(0), reader.Fields().Get(0)
	if !s.message.Has(from) && (to.Cardinality() == protoreflect.Repeated || from.Cardinality() == protoreflect.Repeated) {
		return !read.Has(to)
	}
	return slices.Equal(meanings(s.message.Get(from), from, from), meanings(read.Get(to), to, from))
}

func meanings(value protoreflect.Value, field, written protoreflect.FieldDescriptor) []string {
	var all []string
	switch {
	case field.IsMap():
		value.Map().Range(func(key protoreflect.MapKey, value protoreflect.Value) bool {
			all = append(all, meaning(key.Value(), field.MapKey(), written.MapKey()), meaning(value, field.MapValue(), written.MapValue()))
			return true
		})
	case field.IsList():
		for i := range value.List().Len() {
			all = append(all, meaning(value.List().Get(i), field, written))
		}
	default:
		all = append(all, meaning(value, field, written))
	}
	return all
}

// meaning spells equal values of different types alike. Go's decoder keeps an
// unknown number of a closed enum, and raw bytes in an unchecked string, where
// Java's does not; those count as lost.
func meaning(value protoreflect.Value, field, written protoreflect.FieldDescriptor) string {
	switch plain := value.Interface().(type) {
	case bool:
		return map[bool]string{false: "0", true: "1"}[plain]
	case protoreflect.EnumNumber:
		if field.Enum().IsClosed() && field.Enum().Values().ByNumber(plain) == nil {
			return "lost"
		}
	case float32, float64:
		return fmt.Sprint("float ", plain)
	case string:
		if written.Kind() != protoreflect.StringKind && !utf8.ValidString(plain) {
			return "lost"
		}
		return "bytes " + plain
	case []byte:
		return "bytes " + string(plain)
	case protoreflect.Message:
		bytes, _ := proto.Marshal(plain.Interface())
		return "bytes " + string(bytes)
	}
	return fmt.Sprint(value.Interface())
}
