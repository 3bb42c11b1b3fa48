package rules

import (
	"fmt"
	"math"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// fill sets an empty message to what a rule has made.
func fill(message protoreflect.Message, result any) error {
	switch value := result.(type) {
	case time.Time:
		return fill(message, timestamppb.New(value))
	case time.Duration:
		return fill(message, durationpb.New(value))
	case proto.Message:
		if value.ProtoReflect().Descriptor().FullName() != message.Descriptor().FullName() {
			break
		}
		// The two may have different descriptors of one type.
		encoded, err := proto.Marshal(value)
		if err != nil {
			return err
		}
		return proto.Unmarshal(encoded, message.Interface())
	case map[string]any:
		for name, member := range value {
			field := message.Descriptor().Fields().ByName(protoreflect.Name(name))
			if field == nil {
				return fmt.Errorf("%s has no field %q", message.Descriptor().FullName(), name)
			}
			if err := setField(message, field, member); err != nil {
				return fmt.Errorf("field %s: %w", field.FullName(), err)
			}
		}
		return nil
	default:
		// CEL sees a wrapper as the value inside it.
		if d := message.Descriptor(); d.ParentFile().Path() == "google/protobuf/wrappers.proto" {
			return setField(message, d.Fields().Get(0), result)
		}
	}
	return walk.Misfit(result, string(message.Descriptor().FullName()))
}

func setField(message protoreflect.Message, field protoreflect.FieldDescriptor, result any) error {
	items, isList := result.([]any)
	entries, isMap := result.(map[string]any)
	switch {
	case result == nil:
	case field.IsList() && isList:
		list := message.Mutable(field).List()
		for _, item := range items {
			value, err := valueOf(field, item, func() protoreflect.Message { return list.NewElement().Message() })
			if err != nil {
				return err
			}
			list.Append(value)
		}
	case field.IsMap() && isMap && field.MapKey().Kind() == protoreflect.StringKind:
		target := message.Mutable(field).Map()
		for key, entry := range entries {
			value, err := valueOf(field.MapValue(), entry, func() protoreflect.Message { return target.NewValue().Message() })
			if err != nil {
				return err
			}
			target.Set(protoreflect.ValueOfString(key).MapKey(), value)
		}
	case field.IsList() || field.IsMap():
		return walk.Misfit(result, "this list or map")
	default:
		value, err := valueOf(field, result, func() protoreflect.Message { return message.NewField(field).Message() })
		if err != nil {
			return err
		}
		message.Set(field, value)
	}
	return nil
}

// valueOf converts a result to one value of a field.
func valueOf(field protoreflect.FieldDescriptor, result any, empty func() protoreflect.Message) (protoreflect.Value, error) {
	if field.Message() != nil {
		message := empty()
		return protoreflect.ValueOfMessage(message), fill(message, result)
	}
	kind := field.Kind()
	value, fits := result, false
	switch v := result.(type) {
	case bool:
		fits = kind == protoreflect.BoolKind
	case []byte:
		fits = kind == protoreflect.BytesKind
	case string:
		if fits = kind == protoreflect.StringKind; kind == protoreflect.EnumKind {
			if symbol := field.Enum().Values().ByName(protoreflect.Name(v)); symbol != nil {
				value, fits = symbol.Number(), true
			}
		}
	case float64:
		if fits = kind == protoreflect.DoubleKind; kind == protoreflect.FloatKind {
			value, fits = float32(v), !walk.OverflowsFloat(v)
		}
	case int64:
		value, fits = integerOf(kind, v)
	case uint64:
		if fits = kind == protoreflect.Uint64Kind || kind == protoreflect.Fixed64Kind; !fits && v <= math.MaxInt64 {
			value, fits = integerOf(kind, int64(v))
		}
	}
	if !fits {
		return protoreflect.Value{}, walk.Misfit(result, kind.String())
	}
	return protoreflect.ValueOf(value), nil
}

func integerOf(kind protoreflect.Kind, v int64) (value any, fits bool) {
	switch kind {
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return v, true
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return int32(v), v == int64(int32(v))
	case protoreflect.EnumKind:
		return protoreflect.EnumNumber(v), v == int64(int32(v))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return uint64(v), v >= 0
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return uint32(v), v == int64(uint32(v))
	case protoreflect.FloatKind:
		return float32(v), true
	default:
		return float64(v), kind == protoreflect.DoubleKind
	}
}
