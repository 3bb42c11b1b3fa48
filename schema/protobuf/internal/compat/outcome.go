package compat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// outcome decodes a message as the reader, and tells what went wrong with the
// probed fields, or returns "".
func (c *checker) outcome(p probe, route []*visit, written protoreflect.Message, encoded []byte) string {
	root := dynamicpb.NewMessage(route[len(route)-1].reader.(protoreflect.MessageDescriptor))
	if err := (proto.UnmarshalOptions{AllowPartial: true, Resolver: c.reader.resolver()}).Unmarshal(encoded, root); err != nil {
		// The library's own words vary from build to build.
		if strings.Contains(err.Error(), "UTF-8") {
			return "fails: a string is not valid UTF-8"
		}
		return "fails: the bytes are not a valid message"
	}
	var read protoreflect.Message = root
	for _, at := range slices.Backward(route[:len(route)-1]) {
		from, to := reading(written, at.via.writer), reading(read, at.via.reader)
		if len(from.values) == 0 {
			return ""
		}
		if len(to.values) == 0 {
			return fmt.Sprintf("misreads: %s is lost", from)
		}
		written, read = from.values[0].Message(), to.values[0].Message()
	}
	if p.reader != nil && p.reader.Cardinality() == protoreflect.Required && !reading(read, p.reader).isSet {
		return fmt.Sprintf("fails: no value for required field %s", p.reader.Name())
	}
	misread := c.misreading(p, p.fieldPair, written, read)
	if misread == "" && p.rival.writer != nil {
		misread = c.misreading(p, p.rival, written, read)
	}
	switch {
	case misread == "":
		return ""
	case proto.CheckInitialized(root) != nil:
		return "fails: a required field has no value, and " + misread
	default:
		return "misreads: " + misread
	}
}

func (c *checker) misreading(p probe, f fieldPair, written, read protoreflect.Message) string {
	if f.writer == nil {
		return ""
	}
	from, to := reading(written, f.writer), reading(read, f.reader)
	from.alias = p.value
	isMoved := f.reader != nil && f.reader.Number() != f.writer.Number()
	switch {
	case !from.isSet && f.writer.Message() != nil && f.reader != nil && f.reader.HasDefault() && !isMoved:
		return fmt.Sprintf("an absent %s is read as %s", f.writer.Name(), to)
	case !from.isSet && p.value == nil && (isMoved || p.reused || f.reader == nil || f.writer.Message() != nil || f.writer.IsList()):
		return ""
	case isMoved && f.writer.Message() != nil,
		from.isSet && !to.isSet && (f.reader == nil || f.reader.HasPresence() || !c.same(from, to)):
		if occupant := readingOf(read, f.writer.Number()); isMoved && occupant.isSet {
			return fmt.Sprintf("%s is read as %s", from, occupant)
		}
		return fmt.Sprintf("%s is lost", from)
	case !p.reused && c.same(from, to):
		return ""
	case slices.ContainsFunc(to.values, func(v protoreflect.Value) bool { return c.isOutside(f.reader, v) }):
		return fmt.Sprintf("%s is read as a number that closed enum %s lacks", from, f.reader.Enum().Name())
	case !from.isSet && p.value == nil:
		return fmt.Sprintf("%s, its default, is read as %s", from, to)
	default:
		return fmt.Sprintf("%s is read as %s", from, to)
	}
}

// isOutside tells what Go's decoder leaves to its caller: it treats all enums as open.
func (c *checker) isOutside(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
	return field.Enum() != nil && field.Enum().IsClosed() && !c.factsOf(field.Enum()).numbered(int32(value.Enum())).exists()
}

// same compares messages only by their count: their fields have their own probes.
func (c *checker) same(from, to content) bool {
	return slices.EqualFunc(from.values, to.values, func(written, read protoreflect.Value) bool {
		if to.field.IsMap() && from.field.Cardinality() != protoreflect.Repeated {
			return false
		}
		if from.field.Kind() == protoreflect.MessageKind && to.field.Kind() == protoreflect.BytesKind {
			return to.isSet
		}
		if to.field.Kind() == protoreflect.StringKind && !utf8.ValidString(read.String()) || c.isOutside(to.field, read) {
			return false
		}
		if from.alias != nil && to.field.Enum() != nil {
			if namesake := c.factsOf(to.field.Enum()).named(string(from.alias.Name())); namesake.exists() && namesake.number != int32(read.Enum()) {
				return false
			}
		}
		return plain(written) == plain(read)
	})
}

// plain spells a value alike for all types that can stand for each other.
func plain(value protoreflect.Value) string {
	switch v := value.Interface().(type) {
	case protoreflect.Message:
		return "{…}"
	case string, []byte:
		return fmt.Sprintf("%q", v)
	case bool:
		if v {
			return "1"
		}
		return "0"
	default:
		return fmt.Sprint(v)
	}
}

// content is what a program gets from a field: its elements, its entries, its
// value or its default.
type content struct {
	field  protoreflect.FieldDescriptor
	values []protoreflect.Value
	isSet  bool
	// alias is the name under which an enum's number was written.
	alias protoreflect.EnumValueDescriptor
}

func reading(message protoreflect.Message, field protoreflect.FieldDescriptor) content {
	if field == nil {
		return content{}
	}
	found := readingOf(message, field.Number())
	if found.field = field; !found.isSet && field.Message() == nil && !field.IsList() {
		found.values = []protoreflect.Value{field.Default()}
	}
	return found
}

// readingOf finds a field or extension that is set.
func readingOf(message protoreflect.Message, number protoreflect.FieldNumber) content {
	var found content
	for field, value := range message.Range {
		if field.Number() != number {
			continue
		}
		found.field, found.isSet = field, true
		switch {
		case field.IsMap():
			for key, element := range value.Map().Range {
				entry := dynamicpb.NewMessage(field.Message())
				entry.Set(field.MapKey(), key.Value())
				entry.Set(field.MapValue(), element)
				found.values = append(found.values, protoreflect.ValueOfMessage(entry))
			}
		case field.IsList():
			for i := range value.List().Len() {
				found.values = append(found.values, value.List().Get(i))
			}
		default:
			found.values = []protoreflect.Value{value}
		}
	}
	return found
}

func (c content) String() string {
	words := make([]string, len(c.values))
	for i, value := range c.values {
		words[i] = fmt.Sprintf("%.80s", plain(value))
		switch enum := c.field.Enum(); {
		case c.field.IsMap():
			words[i] = plain(value.Message().Get(c.field.MapKey())) + ": " + plain(value.Message().Get(c.field.MapValue()))
		case c.alias != nil:
			words[i] = string(c.alias.Name())
		case enum != nil && enum.Values().ByNumber(value.Enum()) != nil:
			words[i] = string(enum.Values().ByNumber(value.Enum()).Name())
		case c.field.Kind() == protoreflect.BoolKind:
			words[i] = strconv.FormatBool(value.Bool())
		}
	}
	if c.field.IsMap() {
		slices.Sort(words)
		return fmt.Sprintf("%s = {%s}", c.field.Name(), strings.Join(words, ", "))
	}
	if !c.field.IsList() && len(words) == 1 {
		return fmt.Sprintf("%s = %s", c.field.Name(), words[0])
	}
	return fmt.Sprintf("%s = [%s]", c.field.Name(), strings.Join(words, ", "))
}
