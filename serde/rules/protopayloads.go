package rules

import (
	"fmt"
	"math"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/internal/walk"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

type protoPayloads struct {
	*protoserde.Payloads
	named walk.Named
}

func newProtoPayloads(contract serde.Contract) (*protoPayloads, error) {
	p, err := protoserde.NewPayloads(contract.Binding)
	if err != nil {
		return nil, err
	}
	return &protoPayloads{p, walk.Name(p.Structure(), contract.Metadata)}, nil
}

// Equal keys must give equal bytes, or they land in different partitions.
var deterministic = proto.MarshalOptions{Deterministic: true}

func (p *protoPayloads) Decode(indexes serde.Indexes, payload []byte, _ walk.Selection) (any, error) {
	return p.Unmarshal(indexes, payload)
}

func (p *protoPayloads) Encode(indexes serde.Indexes, result any) ([]byte, error) {
	message, err := p.Empty(indexes)
	if err == nil {
		err = fill(message, result)
	}
	if err != nil {
		return nil, err
	}
	return deterministic.Marshal(message)
}

func (p *protoPayloads) Rewrite(indexes serde.Indexes, payload []byte, visitor *walk.Visitor) ([]byte, error) {
	message, err := p.Unmarshal(indexes, payload)
	if err != nil {
		return nil, err
	}
	w := protoRewriter{Visitor: visitor, named: p.named}
	if err := w.message(message, false); err != nil || !w.isChanged {
		return payload, err
	}
	return deterministic.Marshal(message)
}

type protoRewriter struct {
	*walk.Visitor
	named     walk.Named
	isChanged bool
}

func (w *protoRewriter) message(message protoreflect.Message, isSecret bool) error {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		// A field without presence has a value even if it is empty.
		if field := fields.Get(i); message.Has(field) || !field.HasPresence() && !field.IsList() && !field.IsMap() {
			if err := w.field(message, field, isSecret); err != nil {
				return err
			}
		}
	}
	return nil
}

// richKinds are the messages that CEL_FIELD sees as one value.
var richKinds = map[protoreflect.FullName]schema.Kind{"google.protobuf.Timestamp": schema.KindLong, "confluent.type.Decimal": schema.KindBytes}

func (w *protoRewriter) field(holder protoreflect.Message, field protoreflect.FieldDescriptor, isSecret bool) (err error) {
	place := w.named[string(field.FullName())]
	if place == nil {
		// The structure does not look into the well-known types.
		place = &walk.Field{Name: string(field.Name()), FullName: string(field.FullName())}
	}
	isSelected, item := w.Selects(place), field
	if field.IsMap() {
		item = field.MapValue()
	}
	one := func(value protoreflect.Value, set func(protoreflect.Value)) error {
		kind, seen := leafOf(item, value)
		switch {
		case item.Message() != nil && (w.Raw || kind == ""):
			return w.message(value.Message(), isSecret || isSelected && w.Encrypts)
		case !isSelected && isSecret:
			return place.Blame(walk.ErrLeftClear)
		case !isSelected || field.IsMap() && !w.Raw:
			return nil
		}
		result, isChanged, err := w.Visit(place.As(kind), holder.Interface(), seen)
		if err == nil && isChanged {
			if value, err = valueOf(item, result, func() protoreflect.Message { return value.Message().New() }); err == nil {
				set(value)
				w.isChanged = true
			}
		}
		return place.Blame(err)
	}
	switch value := holder.Get(field); {
	case field.IsMap():
		value.Map().Range(func(key protoreflect.MapKey, entry protoreflect.Value) bool {
			err = one(entry, func(result protoreflect.Value) { value.Map().Set(key, result) })
			return err == nil
		})
	case field.IsList():
		for i := 0; i < value.List().Len() && err == nil; i++ {
			err = one(value.List().Get(i), func(result protoreflect.Value) { value.List().Set(i, result) })
		}
	default:
		err = one(value, func(result protoreflect.Value) { holder.Set(field, result) })
	}
	return err
}

func leafOf(field protoreflect.FieldDescriptor, value protoreflect.Value) (schema.Kind, any) {
	switch v := value.Interface().(type) {
	case protoreflect.Message:
		return richKinds[field.Message().FullName()], v.Interface()
	case protoreflect.EnumNumber:
		return schema.KindEnum, int64(v)
	case int32:
		return schema.KindInt, int64(v)
	case uint32:
		return schema.KindInt, uint64(v)
	case int64, uint64:
		return schema.KindLong, v
	case float32:
		return schema.KindFloat, float64(v)
	case float64:
		return schema.KindDouble, v
	case bool:
		return schema.KindBoolean, v
	case string:
		return schema.KindString, v
	default:
		return schema.KindBytes, v
	}
}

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
			value, fits = float32(v), true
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
