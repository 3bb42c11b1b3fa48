package compat

import (
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"
)

// The bounds of a witness. Most decoders stop at 100 levels.
const (
	mostWitnessLevels = 100
	mostWitnessSteps  = 200_000
)

// sampler writes small messages in the wire format, where maps, groups and
// extensions need no care of their own.
type sampler struct {
	*checker
	// steps counts the fields that were looked at.
	steps int
}

func (s *sampler) exhausted() bool { return s.steps > mostWitnessSteps }

// least returns a message with zeros in the fields that it must have, but for
// the one with the given number. Zeros keep the reader's other faults quiet.
func (s *sampler) least(message protoreflect.MessageDescriptor, except protoreflect.FieldNumber, level int) []byte {
	if level > mostWitnessLevels {
		s.steps = mostWitnessSteps + 1
	}
	if message.RequiredNumbers().Len() == 0 && !message.IsMapEntry() {
		if message.FullName() == "google.protobuf.Value" && except == 0 {
			return number(message.Fields().Get(0), 0) // It has no JSON form while empty.
		}
		return nil
	}
	var encoded []byte
	for i, fields := 0, message.Fields(); i < fields.Len() && !s.exhausted(); i++ {
		s.steps++
		switch field := fields.Get(i); {
		case labelOf(field) != protoreflect.Required || field.Number() == except:
		case field.Message() != nil:
			encoded = append(encoded, enclose(field, s.least(field.Message(), 0, level+1))...)
		case field.Enum() != nil:
			encoded = append(encoded, number(field, int64(s.defaultEnumValue(field).number))...)
		case encodingOf(field.Kind()) == text:
			encoded = append(encoded, enclose(field, nil)...)
		default:
			encoded = append(encoded, number(field, 0)...)
		}
	}
	return encoded
}

// settings returns ways to set a field, the plainest first.
func (s *sampler) settings(field protoreflect.FieldDescriptor) [][]byte {
	values := s.values(field)
	if field.Cardinality() != protoreflect.Repeated || len(values) == 0 {
		return values
	}
	return append(values, slices.Concat(values[0], values[min(1, len(values)-1)]), slices.Concat(values[0], values[0]))
}

// values returns single values of a field, among them the edges of its range.
func (s *sampler) values(field protoreflect.FieldDescriptor) [][]byte {
	message := field.Message()
	if message == nil {
		return s.scalars(field)
	}
	empty := enclose(field, s.least(message, 0, 0))
	for i, fields := 0, message.Fields(); i < fields.Len(); i++ {
		if inner := fields.Get(i); inner.Message() == nil {
			if values := s.scalars(inner); len(values) > 0 {
				return [][]byte{enclose(field, append(s.least(message, inner.Number(), 0), values[0]...)), empty}
			}
		}
	}
	if message.Fields().Len() > 0 && message.Fields().Get(0).Message() != nil {
		inner := message.Fields().Get(0)
		filled := append(s.least(message, inner.Number(), 0), enclose(inner, s.least(inner.Message(), 0, 0))...)
		return [][]byte{enclose(field, filled), empty}
	}
	return [][]byte{empty}
}

func (s *sampler) scalars(field protoreflect.FieldDescriptor) [][]byte {
	switch field.Kind() {
	case protoreflect.StringKind:
		if field.FullName() == "google.protobuf.Any.type_url" {
			// The JSON form needs a type that is known wherever Any is.
			return [][]byte{enclose(field, []byte("type.googleapis.com/"+proto.MessageName(&anypb.Any{})))}
		}
		return [][]byte{enclose(field, []byte("a")), enclose(field, []byte("b"))}
	case protoreflect.BytesKind:
		return [][]byte{enclose(field, []byte{0xFF}), enclose(field, []byte("a"))}
	}
	numbers := []int64{1, 2, 0, -1, 1 << 31, 1<<32 + 1, math.MinInt64}
	within := s.spanOf(field)
	if enum := field.Enum(); enum != nil && enum.Values().Len() > 0 {
		numbers = append(numbers, int64(enum.Values().Get(0).Number()), int64(enum.Values().Get(enum.Values().Len()-1).Number()), within.least, int64(within.greatest))
	}
	var values [][]byte
	for _, n := range numbers {
		switch enum := field.Enum(); {
		case n < within.least && (n != math.MinInt64 || within.greatest != math.MaxUint64):
		case n > 0 && uint64(n) > within.greatest:
		case enum != nil && enum.IsClosed() && !s.factsOf(enum).numbered(int32(n)).exists():
		default:
			values = append(values, number(field, n))
		}
	}
	return values
}

// number encodes a field of a numeric kind.
func number(field protoreflect.FieldDescriptor, n int64) []byte {
	tag := func(wire protowire.Type) []byte { return protowire.AppendTag(nil, field.Number(), wire) }
	switch encodingOf(field.Kind()) {
	case zigzag:
		return protowire.AppendVarint(tag(protowire.VarintType), protowire.EncodeZigZag(n))
	case fixed32:
		return protowire.AppendFixed32(tag(protowire.Fixed32Type), uint32(n))
	case fixed64:
		return protowire.AppendFixed64(tag(protowire.Fixed64Type), uint64(n))
	case float:
		return protowire.AppendFixed32(tag(protowire.Fixed32Type), math.Float32bits(float32(n)))
	case double:
		return protowire.AppendFixed64(tag(protowire.Fixed64Type), math.Float64bits(float64(n)))
	default:
		return protowire.AppendVarint(tag(protowire.VarintType), uint64(n))
	}
}

// enclose encodes a string, bytes, message or group field.
func enclose(field protoreflect.FieldDescriptor, content []byte) []byte {
	if field.Kind() == protoreflect.GroupKind {
		return protowire.AppendGroup(protowire.AppendTag(nil, field.Number(), protowire.StartGroupType), field.Number(), content)
	}
	return protowire.AppendBytes(protowire.AppendTag(nil, field.Number(), protowire.BytesType), content)
}
