package protoserde

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

// Transcoder uses Protobuf's JSON mapping, with the names that fields have in
// the file: 64-bit integers are strings, bytes are base64, and a field without a
// value is left out. A message with a field that its schema lacks is an error.
type Transcoder struct{}

// Format returns [schema.Protobuf].
func (Transcoder) Format() schema.Format { return schema.Protobuf }

// FromJSON implements [serde.Transcoder]. The message type's name may leave out the package.
func (Transcoder) FromJSON(b serde.Binding) (serde.Encoder[serde.JSON], error) {
	file, err := newDynamicFile(b)
	if err != nil {
		return serde.Encoder[serde.JSON]{}, err
	}
	descriptor, err := file.named(b.MessageType)
	if err != nil {
		return serde.Encoder[serde.JSON]{}, err
	}
	return serde.Encoder[serde.JSON]{Indexes: file.locator.indexesOf(descriptor), Append: func(dst []byte, text serde.JSON) ([]byte, error) {
		message := dynamicpb.NewMessage(descriptor)
		if err := (protojson.UnmarshalOptions{Resolver: file.types}).Unmarshal(text, message); err != nil {
			return nil, err
		}
		// Equal keys must give equal bytes, or they land in different partitions.
		return proto.MarshalOptions{Deterministic: true}.MarshalAppend(dst, message)
	}}, nil
}

// ToJSON implements [serde.Transcoder].
func (Transcoder) ToJSON(b serde.Binding) (serde.Decoder[serde.JSON], error) {
	file, err := newDynamicFile(b)
	if err != nil {
		return nil, err
	}
	return func(indexes serde.Indexes, payload []byte, into *serde.JSON) (err error) {
		// Printing decodes what an Any holds.
		defer refuseOnPanic(&err)
		message, err := file.decode(indexes, payload)
		if err != nil {
			return err
		}
		if err := refuseUnknown(message); err != nil {
			return err
		}
		if b.MaxJSONSize > 0 {
			if err := file.limitNames(message, b.MaxJSONSize); err != nil {
				return err
			}
		}
		if *into, err = (protojson.MarshalOptions{UseProtoNames: true, Resolver: file.types}).MarshalAppend((*into)[:0], message); err != nil {
			return fmt.Errorf("%w: %w", serde.ErrMismatch, err)
		}
		// The library varies its spacing from build to build.
		return (*jsontext.Value)(into).Compact()
	}, nil
}

// limitNames fails if the names of fields and enum values alone would take more bytes in JSON.
func (f dynamicFile) limitNames(message protoreflect.Message, mostBytes int) error {
	return protorange.Options{Resolver: f.types}.Range(message, func(path protopath.Values) error {
		last := path.Index(-1)
		field := last.Step.FieldDescriptor()
		if field != nil {
			mostBytes -= len(field.TextName())
		}
		if number, isEnum := last.Value.Interface().(protoreflect.EnumNumber); isEnum {
			if field == nil {
				field = path.Index(-2).Step.FieldDescriptor()
			}
			if field.IsMap() {
				field = field.MapValue()
			}
			if value := field.Enum().Values().ByNumber(number); value != nil {
				mostBytes -= len(value.Name())
			}
		}
		if mostBytes < 0 {
			return serde.ErrTooLarge
		}
		return nil
	}, nil)
}

// refuseUnknown fails for a field that the JSON mapping would drop.
func refuseUnknown(message protoreflect.Message) (err error) {
	if unknown := message.GetUnknown(); len(unknown) > 0 {
		number, _, _ := protowire.ConsumeTag(unknown)
		return fmt.Errorf("%w: %s has no field %d of the message's type", serde.ErrMismatch, message.Descriptor().FullName(), number)
	}
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil || field.IsMap() && field.MapValue().Message() == nil:
		case field.IsMap():
			value.Map().Range(func(_ protoreflect.MapKey, entry protoreflect.Value) bool {
				err = refuseUnknown(entry.Message())
				return err == nil
			})
		case field.IsList():
			for i := 0; i < value.List().Len() && err == nil; i++ {
				err = refuseUnknown(value.List().Get(i).Message())
			}
		default:
			err = refuseUnknown(value.Message())
		}
		return err == nil
	})
	return err
}
