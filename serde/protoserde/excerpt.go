package protoserde

import (
	"bytes"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// excerpt is a message for reading some named fields, with Has and Get. It holds
// single scalars itself, at less cost than the dynamic message, which has the rest.
type excerpt struct {
	protoreflect.Message
	scalars []scalar
	room    [2]scalar
}

type scalar struct {
	number protoreflect.FieldNumber
	value  protoreflect.Value
}

func (e *excerpt) ProtoReflect() protoreflect.Message { return e }
func (e *excerpt) Interface() proto.Message           { return e }

func (e *excerpt) find(field protoreflect.FieldDescriptor) int {
	number := field.Number()
	return slices.IndexFunc(e.scalars, func(s scalar) bool { return s.number == number })
}

func (e *excerpt) Has(field protoreflect.FieldDescriptor) bool {
	return e.find(field) >= 0 || e.Message.Has(field)
}

func (e *excerpt) Get(field protoreflect.FieldDescriptor) protoreflect.Value {
	if i := e.find(field); i >= 0 {
		return e.scalars[i].value
	}
	return e.Message.Get(field)
}

// excerpt gives up unless all of the message is sound.
func (l *layout) excerpt(payload []byte, names []string) (_ *excerpt, ok bool) {
	s := splitters.Get().(*splitter)
	defer s.release()
	values, ok := s.split(l, payload, 0)
	if !ok || l.isSpecial || !s.areSound(values, 0) {
		return nil, false
	}
	e := &excerpt{Message: l.empty}
	e.scalars = e.room[:0]
	var rest []byte
	for _, v := range values {
		switch {
		case !slices.Contains(names, v.name) || v.isOmitted():
		case v.isRepeated || v.inner != nil:
			rest = v.appendTagged(rest)
		default:
			e.scalars = append(e.scalars, scalar{v.slot.number, v.reflected()})
		}
	}
	if rest == nil {
		return e, true
	}
	message := dynamicpb.NewMessage(l.descriptor)
	e.Message = message
	return e, proto.UnmarshalOptions{Merge: true, AllowPartial: true}.Unmarshal(rest, message) == nil
}

// areSound looks into each message among the values.
func (s *splitter) areSound(values []value, depth int) bool {
	for _, v := range values {
		if v.inner == nil {
			continue
		}
		inner, ok := s.split(v.inner(), v.data, depth+1)
		// An entry without its message stands for an empty one, which may lack a required field.
		if !ok || v.isMap && len(inner) < 2 || !s.areSound(inner, depth+1) {
			return false
		}
		s.pop(inner)
	}
	return true
}

func (v value) reflected() protoreflect.Value {
	switch v.kind {
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(string(v.data))
	case protoreflect.BytesKind:
		return protoreflect.ValueOfBytes(bytes.Clone(v.data))
	case protoreflect.BoolKind:
		return protoreflect.ValueOfBool(v.number != 0)
	case protoreflect.EnumKind:
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(v.number))
	case protoreflect.FloatKind:
		return protoreflect.ValueOfFloat32(math.Float32frombits(uint32(v.number)))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOfFloat64(math.Float64frombits(v.number))
	}
	switch bits, isSigned := integerOf(v.kind); {
	case bits == 32 && isSigned:
		return protoreflect.ValueOfInt32(int32(v.number))
	case bits == 32:
		return protoreflect.ValueOfUint32(uint32(v.number))
	case isSigned:
		return protoreflect.ValueOfInt64(int64(v.number))
	}
	return protoreflect.ValueOfUint64(v.number)
}
