package protobuf

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// member is a field of an option's value, and what was written for it.
type member struct {
	field  protoreflect.FieldDescriptor
	values []syntax.Value
	// parts holds the encodings of a singular message, which add up to one.
	parts []byte
}

// options lists the standard options in the order of descriptor.proto, then
// Confluent's, then the rest by number. One that no file defines is left out.
func (d *decoder) options(message proto.Message) []syntax.Option {
	reflected := message.ProtoReflect()
	if !reflected.IsValid() {
		return nil
	}
	encoded, err := proto.MarshalOptions{AllowPartial: true}.Marshal(message)
	if err != nil {
		d.fail("%v", err)
	}
	members := d.members(reflected.Descriptor(), encoded)
	slices.SortStableFunc(members, func(a, b *member) int { return cmp.Compare(optionRank(a.field), optionRank(b.field)) })
	var options []syntax.Option
	for _, m := range members {
		name := string(m.field.Name())
		if m.field.IsExtension() {
			name = string(m.field.FullName())
		}
		for _, value := range m.values {
			if name != "uninterpreted_option" && (!isMeta(m.field) || len(value.Items) > 0) {
				options = append(options, syntax.NewOption(name, m.field.IsExtension(), value))
			}
		}
	}
	return options
}

func (d *decoder) countValue() {
	d.countLines(1)
	if d.values++; d.values > syntax.MaxValues {
		d.fail("the file exceeds the limit of %d option values", syntax.MaxValues)
	}
}

func isMeta(field protoreflect.FieldDescriptor) bool {
	return field.Message() != nil && field.Message().FullName() == confluentPrefix+"Meta"
}

func optionRank(field protoreflect.FieldDescriptor) int {
	switch {
	case !field.IsExtension():
		return field.Index()
	case isMeta(field):
		return math.MaxInt - 1
	default:
		return math.MaxInt
	}
}

// members decodes a message, and returns its fields by number. It reads the
// bytes itself because the order of a map's entries shows in the text.
func (d *decoder) members(message protoreflect.MessageDescriptor, encoded []byte) []*member {
	var members []*member
	byNumber := map[protowire.Number]*member{}
	for len(encoded) > 0 && d.err == nil {
		number, wireType, size := protowire.ConsumeField(encoded)
		if size < 0 {
			d.fail("an option of type %s is not encoded properly", message.FullName())
			break
		}
		_, _, tagSize := protowire.ConsumeTag(encoded)
		payload := encoded[tagSize:size]
		encoded = encoded[size:]
		if byNumber[number] == nil {
			field := d.fieldOf(message, number)
			if field == nil {
				continue
			}
			byNumber[number] = &member{field: field}
			members = append(members, byNumber[number])
		}
		d.addValues(byNumber[number], wireType, payload)
	}
	for _, m := range members {
		if m.field.Message() != nil && m.field.Cardinality() != protoreflect.Repeated {
			m.values = []syntax.Value{d.aggregate(m.field.Message(), m.parts)}
		}
	}
	slices.SortFunc(members, func(a, b *member) int { return cmp.Compare(a.field.Number(), b.field.Number()) })
	return members
}

func (d *decoder) fieldOf(message protoreflect.MessageDescriptor, number protowire.Number) protoreflect.FieldDescriptor {
	if field := message.Fields().ByNumber(number); field != nil {
		return field
	}
	d.hasCustomOptions = true
	if extension, err := d.extensions.FindExtensionByNumber(message.FullName(), number); err == nil {
		return extension.TypeDescriptor()
	}
	return nil
}

// addValues decodes one occurrence of a field, whose framing has been checked.
func (d *decoder) addValues(m *member, wireType protowire.Type, payload []byte) {
	switch wireType {
	case protowire.BytesType:
		payload, _ = protowire.ConsumeBytes(payload)
	case protowire.StartGroupType:
		payload, _ = protowire.ConsumeGroup(m.field.Number(), payload)
	default:
	}
	isRepeated := m.field.Cardinality() == protoreflect.Repeated
	if !isRepeated {
		m.values = nil
	}
	switch kind := m.field.Kind(); {
	case m.field.Message() != nil && isRepeated:
		m.values = append(m.values, d.aggregate(m.field.Message(), payload))
	case m.field.Message() != nil && m.parts == nil:
		m.parts = slices.Clip(payload)
	case m.field.Message() != nil:
		m.parts = append(m.parts, payload...)
	case kind == protoreflect.StringKind || kind == protoreflect.BytesKind:
		d.countValue()
		m.values = append(m.values, syntax.Value{Kind: syntax.String, Text: string(payload)})
	default:
		for len(payload) > 0 && d.err == nil {
			bits, size := consumeNumber(kind, payload)
			if size < 0 {
				d.fail("option %s is not encoded properly", m.field.FullName())
				return
			}
			d.countValue()
			m.values, payload = append(m.values, syntax.Value{Text: spellNumber(m.field, bits)}), payload[size:]
		}
	}
}

func consumeNumber(kind protoreflect.Kind, encoded []byte) (bits uint64, size int) {
	switch kind {
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind, protoreflect.FloatKind:
		narrow, size := protowire.ConsumeFixed32(encoded)
		return uint64(narrow), size
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind:
		return protowire.ConsumeFixed64(encoded)
	default:
		return protowire.ConsumeVarint(encoded)
	}
}

func spellNumber(field protoreflect.FieldDescriptor, bits uint64) string {
	switch field.Kind() {
	case protoreflect.BoolKind:
		return strconv.FormatBool(bits != 0)
	case protoreflect.EnumKind:
		if value := field.Enum().Values().ByNumber(protoreflect.EnumNumber(bits)); value != nil {
			return string(value.Name())
		}
		return strconv.Itoa(int(int32(bits)))
	case protoreflect.FloatKind:
		return spellFloat(float64(math.Float32frombits(uint32(bits))), 32)
	case protoreflect.DoubleKind:
		return spellFloat(math.Float64frombits(bits), 64)
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind:
		return strconv.Itoa(int(int32(bits)))
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
		return strconv.FormatInt(int64(bits), 10)
	case protoreflect.Sint32Kind, protoreflect.Sint64Kind:
		return strconv.FormatInt(protowire.DecodeZigZag(bits), 10)
	default:
		return strconv.FormatUint(bits, 10)
	}
}

// spellFloat always shows a fraction, as Java does.
func spellFloat(number float64, bits int) string {
	text := decimal(formatFloat(number, bits))
	if !strings.ContainsAny(text, ".en") {
		text += ".0"
	}
	return text
}

func (d *decoder) aggregate(message protoreflect.MessageDescriptor, encoded []byte) syntax.Value {
	aggregate := syntax.Value{Kind: syntax.Aggregate}
	d.countValue()
	defer d.leave()
	if !d.enter(2) {
		return aggregate
	}
	for _, m := range d.members(message, encoded) {
		if len(m.values) == 0 {
			continue
		}
		value := m.values[len(m.values)-1]
		if m.field.Cardinality() == protoreflect.Repeated {
			value = syntax.Value{Kind: syntax.List, Items: m.values}
		}
		value.Key = m.field.TextName()
		aggregate.Items = append(aggregate.Items, value)
	}
	// Confluent prints these two parameters of a decimal with the value first.
	if items := aggregate.Items; message.FullName() == confluentPrefix+"Meta.ParamsEntry" && len(items) == 2 &&
		(items[0].Text == "precision" || items[0].Text == "scale") {
		slices.Reverse(items)
	}
	return aggregate
}
