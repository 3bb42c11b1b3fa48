package celrule

import (
	"strings"
	"time"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// protoRecord reads any message by its own descriptor, so that no type need be
// known when a rule is compiled.
type protoRecord struct{ protoreflect.Message }

func (m protoRecord) Field(name string) (any, bool) {
	field := m.Descriptor().Fields().ByName(protoreflect.Name(name))
	if field == nil {
		return nil, false
	}
	return m.value(field), true
}

func (m protoRecord) FieldNames() []string {
	fields := m.Descriptor().Fields()
	names := make([]string, fields.Len())
	for i := range names {
		names[i] = string(fields.Get(i).Name())
	}
	return names
}

func (m protoRecord) isSet(name string) bool {
	field := m.Descriptor().Fields().ByName(protoreflect.Name(name))
	return field != nil && m.Has(field)
}

func (m protoRecord) value(field protoreflect.FieldDescriptor) ref.Val {
	switch value := m.Get(field); {
	case field.IsList():
		return types.NewProtoList(protoAdapter{}, value.List())
	case field.IsMap():
		entries := make(map[ref.Val]ref.Val, value.Map().Len())
		value.Map().Range(func(key protoreflect.MapKey, item protoreflect.Value) bool {
			entries[protoAdapter{}.NativeToValue(key.Interface())] = protoAdapter{}.NativeToValue(item.Interface())
			return true
		})
		return types.NewRefValMap(adapter{}, entries)
	default:
		return protoAdapter{}.NativeToValue(value.Interface())
	}
}

func (m protoRecord) numbered(number protoreflect.FieldNumber) ref.Val {
	return m.value(m.Descriptor().Fields().ByNumber(number))
}

// protoAdapter takes what a protoreflect.Value holds.
type protoAdapter struct{}

func (protoAdapter) NativeToValue(value any) ref.Val {
	switch value := value.(type) {
	case protoreflect.Value:
		return protoAdapter{}.NativeToValue(value.Interface())
	case protoreflect.Message:
		return protoValue(value)
	}
	return adapter{}.NativeToValue(value)
}

func isWrapper(name protoreflect.FullName) bool {
	switch name {
	case "google.protobuf.StringValue", "google.protobuf.BytesValue", "google.protobuf.BoolValue",
		"google.protobuf.Int32Value", "google.protobuf.Int64Value", "google.protobuf.UInt32Value", "google.protobuf.UInt64Value",
		"google.protobuf.FloatValue", "google.protobuf.DoubleValue":
		return true
	}
	return false
}

// protoValue gives the well-known types their meaning in CEL.
func protoValue(message protoreflect.Message) ref.Val {
	m, name := protoRecord{message}, message.Descriptor().FullName()
	switch name {
	case "google.protobuf.Timestamp":
		return types.Timestamp{Time: time.Unix(int64(m.numbered(1).(types.Int)), int64(m.numbered(2).(types.Int))).UTC()}
	case "google.protobuf.Duration":
		seconds, nanos := int64(m.numbered(1).(types.Int)), int64(m.numbered(2).(types.Int))
		return types.Duration{Duration: time.Duration(seconds)*time.Second + time.Duration(nanos)}
	case "google.protobuf.Struct", "google.protobuf.ListValue":
		return m.numbered(1)
	case "google.protobuf.Value":
		if held := m.WhichOneof(m.Descriptor().Oneofs().Get(0)); held != nil && held.Enum() == nil {
			return m.value(held)
		}
		return types.NullValue
	}
	switch {
	case !isWrapper(name):
		return record{m}
	case !m.IsValid():
		return types.NullValue
	}
	return m.numbered(1)
}

// protoDecimal reads a confluent.type.Decimal, which is a message to all but decimal().
func protoDecimal(value record) (ref.Val, bool) {
	m, ok := value.Record.(protoRecord)
	if !ok || string(m.Descriptor().FullName()) != decimalType.TypeName() {
		return nil, false
	}
	return decimalOfBytes(m.numbered(1).(types.Bytes), int64(m.numbered(3).(types.Int))), true
}

// enumConstantFor finds a name such as shop.Status.PAID among the types that
// the message's file knows.
func enumConstantFor(message any, name string) (any, bool) {
	if message, ok := message.(proto.Message); ok {
		return enumConstant(message.ProtoReflect().Descriptor().ParentFile(), name, map[string]bool{})
	}
	return nil, false
}

func enumConstant(file protoreflect.FileDescriptor, name string, seen map[string]bool) (ref.Val, bool) {
	if file == nil || seen[file.Path()] {
		return nil, false
	}
	seen[file.Path()] = true
	messages, enums := file.Messages(), file.Enums()
	path := strings.Split(strings.TrimPrefix(name, string(file.Package())+"."), ".")
	for ; len(path) > 2; path = path[1:] {
		outer := messages.ByName(protoreflect.Name(path[0]))
		if outer == nil {
			break
		}
		messages, enums = outer.Messages(), outer.Enums()
	}
	if enum := enums.ByName(protoreflect.Name(path[0])); enum != nil && len(path) == 2 {
		if constant := enum.Values().ByName(protoreflect.Name(path[1])); constant != nil {
			return types.Int(constant.Number()), true
		}
	}
	for i := range file.Imports().Len() {
		if constant, ok := enumConstant(file.Imports().Get(i).FileDescriptor, name, seen); ok {
			return constant, true
		}
	}
	return nil, false
}
