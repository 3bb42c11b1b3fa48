package protoserde

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// value is one value of a field: a string's, bytes' or a message's data, or else a
// number. That has a float's bits, or a whole number widened to 64.
type value struct {
	*slot
	number uint64
	data   []byte
}

func (v value) isOmitted() bool { return v.omitsZero && v.number == 0 && len(v.data) == 0 }

// compareKeys orders the keys of a map as the library does.
func compareKeys(a, b value) int {
	if _, isSigned := integerOf(a.kind); isSigned {
		return cmp.Compare(int64(a.number), int64(b.number))
	}
	return cmp.Or(cmp.Compare(a.number, b.number), bytes.Compare(a.data, b.data))
}

// consume reads a value without its tag. The size is negative for a fault.
func (s *slot) consume(in []byte) (v value, size int) {
	switch v.slot = s; s.wireType {
	case protowire.BytesType:
		if v.data, size = protowire.ConsumeBytes(in); s.kind == protoreflect.StringKind && !utf8.Valid(v.data) {
			size = -1
		}
		return v, size
	case protowire.Fixed32Type:
		var low uint32
		low, size = protowire.ConsumeFixed32(in)
		v.number = uint64(low)
	case protowire.Fixed64Type:
		v.number, size = protowire.ConsumeFixed64(in)
	default:
		v.number, size = protowire.ConsumeVarint(in)
	}
	switch s.kind {
	case protoreflect.BoolKind:
		v.number = min(v.number, 1)
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind, protoreflect.EnumKind:
		v.number = uint64(int32(v.number))
	case protoreflect.Uint32Kind:
		v.number = uint64(uint32(v.number))
	case protoreflect.Sint32Kind:
		v.number = uint64(protowire.DecodeZigZag(uint64(uint32(v.number))))
	case protoreflect.Sint64Kind:
		v.number = uint64(protowire.DecodeZigZag(v.number))
	}
	return v, size
}

// appendTo writes a value without its tag.
func (v value) appendTo(dst []byte) []byte {
	switch {
	case v.wireType == protowire.BytesType:
		return protowire.AppendBytes(dst, v.data)
	case v.wireType == protowire.Fixed32Type:
		return protowire.AppendFixed32(dst, uint32(v.number))
	case v.wireType == protowire.Fixed64Type:
		return protowire.AppendFixed64(dst, v.number)
	case v.kind == protoreflect.Sint32Kind, v.kind == protoreflect.Sint64Kind:
		return protowire.AppendVarint(dst, protowire.EncodeZigZag(int64(v.number)))
	}
	return protowire.AppendVarint(dst, v.number)
}

func (v value) appendTagged(dst []byte) []byte {
	return v.appendTo(protowire.AppendTag(dst, v.slot.number, v.wireType))
}

// splitter holds the values of the messages that a walk is in.
type splitter struct {
	stack []value
	// used is the most that the stack has held.
	used int
}

var splitters = sync.Pool{New: func() any { return new(splitter) }}

func (s *splitter) release() {
	// The values point into the payload.
	clear(s.stack[:s.used])
	s.stack, s.used = s.stack[:0], 0
	splitters.Put(s)
}

func (s *splitter) push(v value) {
	s.stack = append(s.stack, v)
	s.used = max(s.used, len(s.stack))
}

func (s *splitter) pop(values []value) { s.stack = s.stack[:len(s.stack)-len(values)] }

// split pushes the values of one message, in the order of their fields in the file.
func (s *splitter) split(l *layout, in []byte, depth int) (values []value, ok bool) {
	start := len(s.stack)
	for len(in) > 0 {
		number, wireType, size := protowire.ConsumeTag(in)
		field := l.numbered(number)
		if size < 0 || field == nil {
			return nil, false
		}
		if in, ok = s.take(field, wireType, in[size:]); !ok {
			return nil, false
		}
	}
	values = s.stack[start:]
	required, isSorted := 0, true
	for i := 1; i < len(values) && isSorted; i++ {
		isSorted = values[i-1].printed <= values[i].printed
	}
	if !isSorted {
		slices.SortStableFunc(values, func(a, b value) int { return cmp.Compare(a.printed, b.printed) })
	}
	for i, v := range values {
		if i > 0 && !v.isRepeated && values[i-1].printed == v.printed {
			return nil, false
		} else if v.isRequired {
			required++
		}
	}
	return values, required == l.required && depth < deepest
}

func (s *splitter) take(field *slot, wireType protowire.Type, in []byte) (rest []byte, ok bool) {
	if wireType == field.wireType {
		v, size := field.consume(in)
		s.push(v)
		return in[max(size, 0):], size > 0 && len(s.stack) <= mostValues
	}
	packed, size := protowire.ConsumeBytes(in)
	ok = wireType == protowire.BytesType && field.isRepeated && size > 0
	for ok && len(packed) > 0 {
		packed, ok = s.take(field, field.wireType, packed)
	}
	return in[max(size, 0):], ok
}
