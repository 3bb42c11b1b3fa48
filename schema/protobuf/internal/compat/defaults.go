package compat

import (
	"fmt"
	"math"
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/stempel-registry/stempel/schema"
)

// compareDefaults checks that a field that the writer leaves out stands for
// the same value on both sides. Their types are known to fit.
func (c *checker) compareDefaults(at *visit, f fieldPair) {
	declared := f.writer.HasDefault() || f.reader.HasDefault()
	if !declared && f.writer.Enum() == nil && f.reader.Enum() == nil {
		return
	}
	written, read := c.defaultOf(f.writer), c.defaultOf(f.reader)
	if written.bits == read.bits && written.text == read.text {
		return
	}
	if f.writer.Enum() != nil && f.reader.Enum() != nil {
		// A default that was itself moved or removed is reported with its enum.
		values := c.factsOf(f.reader.Enum())
		if namesake := values.named(written.value.name); namesake.exists() && namesake.number != written.value.number ||
			f.reader.Enum().IsClosed() && !values.numbered(written.value.number).exists() {
			return
		}
		if !declared && !c.firstTime(schema.FieldDefaultChanged, typePair{f.writer.Enum(), f.reader.Enum()}) {
			return
		}
	}
	old, now := oldAndNew(c, f.writer, f.reader)
	was := c.describeDefault(old)
	advice := c.say("Keep %s as the default of %s.", was, now.Name())
	if old.Enum() != nil && now.Enum() != nil && !declared {
		advice = c.say("Keep %s first in %s: an enum's first value is the default of its fields.", was, now.Enum().Name())
	}
	c.report(at, schema.FieldDefaultChanged, f.writer, f.reader,
		c.say("%s defaults to %s in {old} and to %s in {new}, so {reader} misreads a message that leaves it out.", title(now), was, c.describeDefault(now)), advice)
}

// fallback is a default in a form that is equal across types that fit.
type fallback struct {
	bits uint64
	text string
	// value is set for an enum.
	value member
}

func (c *checker) defaultOf(field protoreflect.FieldDescriptor) fallback {
	if field.Enum() != nil {
		value := c.defaultEnumValue(field)
		return fallback{bits: uint64(value.number), value: value}
	}
	if !field.HasDefault() {
		return fallback{}
	}
	switch value := field.Default(); plain := value.Interface().(type) {
	case bool:
		if plain {
			return fallback{bits: 1}
		}
	case int32, int64:
		return fallback{bits: uint64(value.Int())}
	case uint32, uint64:
		return fallback{bits: value.Uint()}
	case float32, float64:
		return fallback{bits: math.Float64bits(value.Float())}
	case string:
		return fallback{text: plain}
	case []byte:
		return fallback{text: string(plain)}
	}
	return fallback{}
}

func (c *checker) defaultEnumValue(field protoreflect.FieldDescriptor) member {
	var value protoreflect.EnumValueDescriptor
	if compiled, ok := field.(interface {
		FieldDescriptorProto() *descriptorpb.FieldDescriptorProto
	}); !ok {
		value = field.DefaultEnumValue()
	} else if field.HasDefault() {
		if named := c.factsOf(field.Enum()).named(compiled.FieldDescriptorProto().GetDefaultValue()); named.exists() {
			return named
		}
	}
	if value == nil {
		if field.Enum().Values().Len() == 0 {
			return member{}
		}
		value = field.Enum().Values().Get(0)
	}
	return member{value, int32(value.Number()), string(value.Name())}
}

func (c *checker) describeDefault(field protoreflect.FieldDescriptor) string {
	switch {
	case field.Enum() != nil:
		return c.defaultEnumValue(field).name
	case field.Message() != nil:
		return "an empty message"
	case encodingOf(field.Kind()) == text:
		return strconv.Quote(c.defaultOf(field).text)
	default:
		return fmt.Sprint(field.Default().Interface())
	}
}
