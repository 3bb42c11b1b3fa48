package verify

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

// protobufRewrite finds the message's type in the candidate by name, as readers do.
func protobufRewrite(written serde.Binding, candidate schema.Source) (rewrite, error) {
	writer, err := protoserde.NewPayloads(written)
	if err != nil {
		return nil, err
	}
	reader, err := protoserde.NewPayloads(serde.Binding{Format: schema.Protobuf, Registered: candidate})
	if err != nil {
		return nil, err
	}
	var byRank []serde.Indexes
	if written.Framing.IsGlue() {
		byRank, err = protoserde.IndexesByRank(written)
	}
	writerFile, readerFile := writer.File(), reader.File()
	return func(indexes serde.Indexes, payload []byte) (serde.Indexes, []byte, error) {
		if byRank != nil {
			indexes = byRank[indexes.Rank()]
		}
		var from, to protoreflect.MessageDescriptor
		var positions []int
		froms, tos := writerFile.Messages(), readerFile.Messages()
		for position := range indexes.Positions {
			if position >= froms.Len() || byRank == nil && from != nil && position > 0 && hasMap(from) {
				// Clients count differently beside a map.
				return nil, nil, errAmbiguousType
			}
			from = froms.Get(position)
			if to = tos.ByName(from.Name()); to == nil || to.FullName() != from.FullName() {
				return nil, nil, errUnreadable
			}
			froms, tos, positions = from.Messages(), to.Messages(), append(positions, to.Index())
		}
		meant, meantErr := writer.UnmarshalAs(from, payload)
		read, readErr := reader.UnmarshalAs(to, payload)
		if meantErr != nil || readErr != nil || !keepsFields(meant, read) {
			return nil, nil, errUnreadable
		}
		return serde.IndexesOf(positions...), payload, nil
	}, err
}

func hasMap(message protoreflect.MessageDescriptor) bool {
	for i := range message.Fields().Len() {
		if message.Fields().Get(i).IsMap() {
			return true
		}
	}
	return false
}

// keepsFields reports whether each field that the reader declares has the value
// that was written. A decoder takes one of another wire type for unknown, in silence.
func keepsFields(meant, read protoreflect.Message) (kept bool) {
	kept = true
	meant.Range(func(from protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		to := read.Descriptor().Fields().ByNumber(from.Number())
		switch {
		case to == nil:
		case from.IsMap() && to.IsMap():
			kept = value.Map().Len() == read.Get(to).Map().Len() && from.MapKey().Kind() == to.MapKey().Kind()
			value.Map().Range(func(key protoreflect.MapKey, entry protoreflect.Value) bool {
				kept = kept && keepsValue(entry, read.Get(to).Map().Get(key))
				return kept
			})
		case from.IsMap(), to.IsMap():
			kept = read.Has(to)
		case to.HasPresence() && !read.Has(to):
			kept = false
		default:
			kept = slices.EqualFunc(valuesOf(from, value), valuesOf(to, read.Get(to)), keepsValue)
		}
		return kept
	})
	return kept
}

func valuesOf(field protoreflect.FieldDescriptor, value protoreflect.Value) []protoreflect.Value {
	if !field.IsList() {
		return []protoreflect.Value{value}
	}
	values := make([]protoreflect.Value, value.List().Len())
	for i := range values {
		values[i] = value.List().Get(i)
	}
	return values
}

func keepsValue(meant, read protoreflect.Value) bool {
	switch written := meant.Interface().(type) {
	case protoreflect.Message:
		if message, ok := read.Interface().(protoreflect.Message); ok {
			return keepsFields(written, message)
		}
		_, isBytes := read.Interface().([]byte)
		return isBytes
	case string:
		return isText(read, written)
	case []byte:
		_, isMessage := read.Interface().(protoreflect.Message)
		return isMessage || isText(read, string(written))
	case float32, float64:
		return meant.Equal(read)
	}
	// Whole numbers of different sizes, and enums, are the same if they print the same.
	return meant.Equal(read) || fmt.Sprint(meant.Interface()) == fmt.Sprint(read.Interface())
}

func isText(value protoreflect.Value, text string) bool {
	switch value := value.Interface().(type) {
	case string:
		return value == text
	case []byte:
		return string(value) == text
	}
	return false
}
