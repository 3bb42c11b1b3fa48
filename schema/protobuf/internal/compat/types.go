package compat

import (
	"fmt"
	"math"
	"strconv"

	"github.com/bufbuild/protocompile/protoutil"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/stempel-registry/stempel/schema"
)

// encoding is a way to turn values into bytes. Kinds that share one can read
// each other's values as far as their ranges go.
type encoding int

const (
	varint encoding = iota
	zigzag
	fixed32
	fixed64
	float
	double
	text
	embedded
	group
)

func encodingOf(kind protoreflect.Kind) encoding {
	switch kind {
	case protoreflect.Sint32Kind, protoreflect.Sint64Kind:
		return zigzag
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return fixed32
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return fixed64
	case protoreflect.FloatKind:
		return float
	case protoreflect.DoubleKind:
		return double
	case protoreflect.StringKind, protoreflect.BytesKind:
		return text
	case protoreflect.MessageKind:
		return embedded
	case protoreflect.GroupKind:
		return group
	default:
		return varint
	}
}

// compareTypes reports whether the reader's type takes the writer's values.
// Pairs of messages and of enums are queued, and count as fitting.
func (c *checker) compareTypes(at *visit, f fieldPair) bool {
	written, read := f.writer.Kind(), f.reader.Kind()
	switch {
	case f.writer.Message() != nil && f.reader.Message() != nil:
		types := typePair{f.writer.Message(), f.reader.Message()}
		if written != read {
			c.reportRetyped(at, schema.FieldEncodingChanged, f, "skips it, since the two are framed differently")
		} else if types.writer.Name() != types.reader.Name() && !f.writer.IsMap() {
			c.doubtRetyped(at, f)
		}
		c.follow(at, f, types)
	case written == protoreflect.EnumKind && read == protoreflect.EnumKind:
		c.follow(at, f, typePair{f.writer.Enum(), f.reader.Enum()})
	case written == protoreflect.StringKind && read == protoreflect.StringKind:
		c.compareValidation(at, f)
	case written == read, written == protoreflect.StringKind && read == protoreflect.BytesKind:
	case written == protoreflect.MessageKind && read == protoreflect.BytesKind:
		c.doubtRetyped(at, f)
	default:
		return c.compareUnlikeKinds(at, f)
	}
	return true
}

func (c *checker) compareUnlikeKinds(at *visit, f fieldPair) bool {
	written, read := f.writer.Kind(), f.reader.Kind()
	switch {
	case f.writer.Message() != nil || f.reader.Message() != nil:
		c.reportRetyped(at, schema.FieldKindChanged, f, "loses its value or fails on it")
	case encodingOf(written) != encodingOf(read):
		c.reportRetyped(at, schema.FieldScalarKindChanged, f, "loses or misreads its value, since the two are encoded differently")
	case written == protoreflect.BytesKind:
		c.reportRetyped(at, schema.FieldTypeNarrowed, f, "fails on or garbles bytes that are not UTF-8")
	default:
		if value := c.integerBeyond(f); value != "" {
			c.reportRetyped(at, schema.FieldTypeNarrowed, f, "misreads values such as "+value)
			return false
		}
		if written == protoreflect.BoolKind || read == protoreflect.BoolKind {
			c.doubtRetyped(at, f)
		}
		return true
	}
	return false
}

// span is the least and the greatest value of an integer type, widened to hold zero.
type span struct {
	least    int64
	greatest uint64
}

func (c *checker) spanOf(field protoreflect.FieldDescriptor) span {
	switch field.Kind() {
	case protoreflect.BoolKind:
		return span{0, 1}
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return span{0, math.MaxUint32}
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return span{0, math.MaxUint64}
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return span{math.MinInt64, math.MaxInt64}
	case protoreflect.EnumKind:
		if field.Enum().IsClosed() {
			return c.factsOf(field.Enum()).span
		}
	}
	return span{math.MinInt32, math.MaxInt32}
}

// integerBeyond returns a value of the writer's type that the reader's lacks,
// or "". At most one of the two is an enum.
func (c *checker) integerBeyond(f fieldPair) string {
	written, read := c.spanOf(f.writer), c.spanOf(f.reader)
	if enum := f.reader.Enum(); enum != nil && enum.IsClosed() {
		if gap := c.factsOf(enum).firstGap; uint64(gap) <= written.greatest {
			return strconv.Itoa(int(gap))
		}
	}
	isEnum := f.writer.Enum() != nil && f.writer.Enum().IsClosed()
	switch {
	case written.greatest > read.greatest && isEnum:
		return strconv.FormatUint(written.greatest, 10)
	case written.greatest > read.greatest:
		return strconv.FormatUint(read.greatest+1, 10)
	case written.least < read.least && isEnum:
		return strconv.FormatInt(written.least, 10)
	case written.least < read.least:
		return strconv.FormatInt(read.least-1, 10)
	default:
		return ""
	}
}

var utf8Feature = (*descriptorpb.FeatureSet)(nil).ProtoReflect().Descriptor().Fields().ByName("utf8_validation")

func validatesUTF8(field protoreflect.FieldDescriptor) bool {
	if syntax := field.ParentFile().Syntax(); syntax != protoreflect.Editions {
		return syntax == protoreflect.Proto3
	}
	value, err := protoutil.ResolveFeature(field, utf8Feature)
	return err != nil || value.Enum() == descriptorpb.FeatureSet_VERIFY.Number()
}

func (c *checker) compareValidation(at *visit, f fieldPair) {
	// A map's strings take their features from the map.
	declared := f
	if isMapEntry(at.writer) {
		declared.writer = at.via.writer
	}
	if isMapEntry(at.reader) && at.parent != nil {
		declared.reader = at.via.reader
	}
	if at.replaced || validatesUTF8(declared.writer) || !validatesUTF8(declared.reader) {
		return
	}
	// A change of syntax is one cause, however many strings it touches.
	files := typePair{f.writer.ParentFile(), f.reader.ParentFile()}
	if files.writer.Syntax() != files.reader.Syntax() && !c.firstTime(schema.UTF8ValidationAdded, files) {
		return
	}
	_, now := oldAndNew(c, f.writer, f.reader)
	_, advice := oldAndNew(c,
		"Keep the check: use proto3, or edition 2023 with features.utf8_validation = VERIFY.",
		"Leave strings unchecked: use proto2, or edition 2023 with features.utf8_validation = NONE.")
	c.report(at, schema.UTF8ValidationAdded, f.writer, f.reader,
		c.say("%s is checked for UTF-8 in {reader} but not in {writer}, whose programs may have put other bytes in it.", c.titleAt(at, now)), advice)
}

func (c *checker) reportRetyped(at *visit, rule schema.Rule, f fieldPair, outcome string) {
	old, now := oldAndNew(c, f.writer, f.reader)
	advice := c.say("Keep %s as %s, and add a field with a new name and number for the new type.", now.Name(), typeName(old))
	if now.ContainingMessage().IsMapEntry() {
		advice = c.say("Keep the map's %s as %s, and add a map with a new name and number for the new type.", now.Name(), typeName(old))
	}
	c.report(at, rule, f.writer, f.reader,
		c.say("%s is %s in {old} and %s in {new}, so {reader} %s.", c.titleAt(at, now), typeName(old), typeName(now), outcome), advice)
}

func (c *checker) doubtRetyped(at *visit, f fieldPair) {
	if at.replaced {
		return
	}
	old, now := oldAndNew(c, f.writer, f.reader)
	c.doubts = append(c.doubts, fault{
		rule: schema.FieldReinterpreted, at: at, writer: f.writer, reader: f.reader,
		message: c.say("%s is %s in {old} and %s in {new}: its bytes can be read, but may mean something else.", c.titleAt(at, now), typeName(old), typeName(now)),
		advice:  "If the meaning changes, add a field with a new name and number instead.",
	})
}

func typeName(field protoreflect.FieldDescriptor) string {
	switch named := typeOf(field); {
	case field.IsMap():
		return fmt.Sprintf("map<%s, %s>", typeName(field.MapKey()), typeName(field.MapValue()))
	case named != nil:
		return field.Kind().String() + " " + localName(named)
	default:
		return field.Kind().String()
	}
}
