package rules

import (
	"errors"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// maxAnyDepth is small because each level is decoded anew.
const maxAnyDepth = 32

var (
	errUnknownField = errors.New("it has a field that the schema lacks, which may be a secret")
	errUnknownAny   = errors.New("it holds a type that the schema does not declare or import, which may have secrets")
	errAnyTooDeep   = errors.New("more than 32 of them lie inside each other")
)

type protoRewriter struct {
	*walk.Visitor
	*protoPayloads
	anyDepth  int
	isChanged bool
}

func (w *protoRewriter) message(message protoreflect.Message, isSecret bool) (err error) {
	descriptor := message.Descriptor()
	fields := descriptor.Fields()
	if w.Encrypts && len(message.GetUnknown()) > 0 {
		return &walk.FieldError{FullName: string(descriptor.FullName()), Cause: errUnknownField}
	}
	if descriptor.FullName() == "google.protobuf.Any" && w.Raw && !isSecret {
		url, content := fields.ByName("type_url"), fields.ByName("value")
		if url != nil && content != nil && !w.Selects(w.placeOf(url)) && !w.Selects(w.placeOf(content)) {
			return w.packed(message, url, content)
		}
	}
	for i := range fields.Len() {
		// A field without presence has a value even if it is empty.
		if field := fields.Get(i); message.Has(field) || !field.HasPresence() && !field.IsList() && !field.IsMap() {
			if err := w.field(message, field, isSecret); err != nil {
				return err
			}
		}
	}
	if descriptor.ExtensionRanges().Len() > 0 {
		message.Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
			if field.IsExtension() {
				err = w.field(message, field, isSecret)
			}
			return err == nil
		})
	}
	return err
}

// packed rewrites the message inside an Any.
func (w *protoRewriter) packed(holder protoreflect.Message, url, content protoreflect.FieldDescriptor) error {
	if !holder.Has(content) {
		return nil
	}
	if w.anyDepth == maxAnyDepth {
		return w.placeOf(content).Blame(errAnyTooDeep)
	}
	message, err := w.Unpack(holder.Get(url).String(), holder.Get(content).Bytes())
	switch {
	case err != nil:
		return err
	case message == nil && w.Encrypts:
		return w.placeOf(content).Blame(errUnknownAny)
	case message == nil:
		return nil
	}
	inner := protoRewriter{Visitor: w.Visitor, protoPayloads: w.protoPayloads, anyDepth: w.anyDepth + 1}
	if err := inner.message(message, false); err != nil || !inner.isChanged {
		return err
	}
	encoded, err := deterministic.Marshal(message.Interface())
	holder.Set(content, protoreflect.ValueOfBytes(encoded))
	w.isChanged = true
	return err
}

// richKinds are the messages that CEL_FIELD sees as one value.
var richKinds = map[protoreflect.FullName]schema.Kind{"google.protobuf.Timestamp": schema.KindLong, "confluent.type.Decimal": schema.KindBytes}

func (w *protoRewriter) field(holder protoreflect.Message, field protoreflect.FieldDescriptor, isSecret bool) (err error) {
	place := w.placeOf(field)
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
