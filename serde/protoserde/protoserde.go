// Package protoserde writes and reads Protobuf messages with a schema registry.
//
// Make a serializer with [NewSerializer] and a deserializer with [NewDeserializer],
// once, and share them. Package serde has their methods and options.
//
// The type is a pointer to a generated message, or proto.Message for topics that
// hold several types.
package protoserde

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

// NewSerializer returns a serializer whose schema is the file that declares a
// message's type. The files that it imports are registered first, each under
// its path, but for those that registries have built in.
func NewSerializer[T proto.Message](c *client.Client, options ...serde.Option) (*serde.Serializer[T], error) {
	if generated := generatedType[T](); generated != nil {
		return serde.NewSerializer[T](c, writer[T]{generated.Descriptor()}, options...)
	}
	return serde.NewMixedSerializer(c, func(message T) serde.Writer[T] {
		return writer[T]{message.ProtoReflect().Descriptor()}
	}, options...)
}

// NewDeserializer returns a deserializer. For a generated T, a message of any
// other type is an error. For proto.Message or *dynamicpb.Message it builds each
// message from the writer's schema, and needs no generated code.
func NewDeserializer[T proto.Message](c *client.Client, options ...serde.Option) (*serde.Deserializer[T], error) {
	if generated := generatedType[T](); generated != nil {
		return serde.NewDeserializer(c, func(b serde.Binding) (serde.Decoder[T], error) {
			return bindGenerated[T](generated, b)
		}, append(slices.Clip(options), serde.MessageType(string(generated.Descriptor().FullName())))...)
	}
	if _, ok := any((*dynamicpb.Message)(nil)).(T); !ok {
		return nil, errors.New("the type must be a generated message, proto.Message or *dynamicpb.Message")
	}
	return serde.NewDeserializer(c, bindDynamic[T], options...)
}

// generatedType is nil if values of T can be of several message types.
func generatedType[T proto.Message]() protoreflect.MessageType {
	if t := reflect.TypeFor[T](); t.Kind() == reflect.Interface || t == reflect.TypeFor[*dynamicpb.Message]() {
		return nil
	}
	var zero T
	return zero.ProtoReflect().Type()
}

type writer[T proto.Message] struct {
	message protoreflect.MessageDescriptor
}

func (w writer[T]) Describe([]schema.Import) (serde.Own, error) {
	own, err := describe(w.message.ParentFile())
	if err != nil {
		return serde.Own{}, err
	}
	return serde.Own{File: *own.file, Format: schema.Protobuf, RecordName: string(w.message.FullName())}, nil
}

func (w writer[T]) Bind(b serde.Binding) (serde.Encoder[T], error) {
	registered, err := parseRegistered(b)
	if err != nil {
		return serde.Encoder[T]{}, err
	}
	// The registered file may order its messages in another way than ours.
	target := findMessage(registered.Descriptor(), w.message.FullName())
	if target == nil {
		return serde.Encoder[T]{}, fmt.Errorf("%w: it declares no message %s", serde.ErrMismatch, w.message.FullName())
	}
	if !b.IsOwn {
		if err := checkFit(w.message, registered, schema.OldReadsNew); err != nil {
			return serde.Encoder[T]{}, err
		}
		if lost := lostField(w.message, target, map[[2]protoreflect.FullName]bool{}); lost != "" {
			return serde.Encoder[T]{}, fmt.Errorf("%w: it has no field %s, whose value readers would not see", serde.ErrMismatch, lost)
		}
	}
	options := proto.MarshalOptions{AllowPartial: !mayLackRequired(w.message)}
	return serde.Encoder[T]{Indexes: locatorOf(registered, b.Framing).indexesOf(target), Append: func(dst []byte, message T) ([]byte, error) {
		return options.MarshalAppend(dst, message)
	}}, nil
}

func bindGenerated[T proto.Message](own protoreflect.MessageType, b serde.Binding) (serde.Decoder[T], error) {
	registered, err := parseRegistered(b)
	if err != nil {
		return nil, err
	}
	name, locator := own.Descriptor().FullName(), locatorOf(registered, b.Framing)
	written := findMessage(registered.Descriptor(), name)
	var expected serde.Indexes
	if err := b.RefuseMigration(func(version serde.Binding) bool {
		parsed, err := parseRegistered(version)
		return err == nil && hasSameFields(own.Descriptor(), findMessage(parsed.Descriptor(), name), messageSet{})
	}); err != nil {
		return nil, err
	}
	if written != nil {
		if err := checkFit(own.Descriptor(), registered, schema.NewReadsOld); err != nil {
			return nil, err
		}
		expected = locator.indexesOf(written)
	}
	options := proto.UnmarshalOptions{Merge: true, AllowPartial: !mayLackRequired(own.Descriptor())}
	var none proto.Message = *new(T)
	return func(indexes serde.Indexes, payload []byte, into *T) error {
		if string(indexes) != string(expected) {
			if actual, err := locator.messageAt(indexes, written); err != nil {
				return err
			} else if actual != written {
				return fmt.Errorf("%w: the message is a %s, and this program expects a %s", serde.ErrMismatch, actual.FullName(), name)
			}
		}
		var message proto.Message = *into
		if message == none {
			message = own.New().Interface()
			*into = message.(T)
		} else {
			proto.Reset(message)
		}
		return options.Unmarshal(payload, message)
	}, nil
}

func bindDynamic[T proto.Message](b serde.Binding) (serde.Decoder[T], error) {
	file, err := newDynamicFile(b)
	if err != nil {
		return nil, err
	}
	return func(indexes serde.Indexes, payload []byte, into *T) error {
		message, err := file.decode(indexes, payload)
		*into = any(message).(T)
		return err
	}, nil
}
