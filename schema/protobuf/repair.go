package protobuf

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// repairer turns a file that only Confluent takes into one that Protobuf's
// runtimes load. No field changes its number or its encoding.
type repairer struct {
	file    *descriptorpb.FileDescriptorProto
	outside outside
	// These are keyed by full name, with the leading dot.
	messages   map[string]*descriptorpb.DescriptorProto
	enums      map[string]*descriptorpb.EnumDescriptorProto
	extendable map[string][]span
	renamed    map[enumValue]string
}

type enumValue struct{ enum, name string }

func repair(file *descriptorpb.FileDescriptorProto, outside outside) {
	r := repairer{
		file: file, outside: outside,
		messages: map[string]*descriptorpb.DescriptorProto{}, enums: map[string]*descriptorpb.EnumDescriptorProto{},
		extendable: map[string][]span{}, renamed: map[enumValue]string{},
	}
	scope, names := strings.TrimSuffix("."+file.GetPackage(), "."), nameSet{}
	r.types(scope, names, file.MessageType, file.EnumType, nil)
	for _, service := range file.Service {
		names.claim(&service.Name)
		methods := nameSet{}
		for _, method := range service.Method {
			methods.claim(&method.Name)
		}
	}
	file.Extension = r.extensions(scope, file.Extension)
	for _, extension := range file.Extension {
		names.claim(&extension.Name)
	}
	for name, message := range r.messages {
		message.Extension = r.extensions(name, message.Extension)
		for _, field := range message.Field {
			r.field(name, field)
		}
	}
}

// nameSet holds the names in a scope, and how often each was wanted again.
type nameSet map[string]int

// claim takes a name, and changes it if it is in use.
func (s nameSet) claim(name **string) {
	wanted := **name
	for {
		if _, isTaken := s[**name]; !isTaken {
			s[**name] = 0
			return
		}
		s[wanted]++
		*name = new(wanted + "_" + strconv.Itoa(s[wanted]))
	}
}

// types repairs the members of a scope. When names clash, types keep theirs
// before fields, and fields before the values of enums.
func (r *repairer) types(scope string, names nameSet, messages []*descriptorpb.DescriptorProto,
	enums []*descriptorpb.EnumDescriptorProto, fields []*fieldProto,
) {
	for _, message := range messages {
		names.claim(&message.Name)
		r.message(scope+"."+message.GetName(), message)
	}
	for _, enum := range enums {
		names.claim(&enum.Name)
	}
	for _, field := range fields {
		names.claim(&field.Name)
	}
	for _, enum := range enums {
		r.enum(scope+"."+enum.GetName(), enum, names)
	}
}

func (r *repairer) message(name string, message *descriptorpb.DescriptorProto) {
	r.messages[name] = message
	names := nameSet{}
	r.types(name, names, message.NestedType, message.EnumType, slices.Concat(message.Field, message.Extension))
	for _, oneof := range message.OneofDecl {
		names.claim(&oneof.Name)
	}
	taken, used := []span{{math.MinInt32, 0}, {syntax.MaxFieldNumber + 1, math.MaxInt32}}, map[string]bool{}
	for _, field := range message.Field {
		taken, used[field.GetName()] = append(taken, span{field.GetNumber(), field.GetNumber()}), true
	}
	message.ReservedName = unusedNames(message.ReservedName, used)

	var reserved, extendable []span
	for _, one := range message.ReservedRange {
		reserved = append(reserved, span{one.GetStart(), one.GetEnd() - 1})
	}
	message.ReservedRange = nil
	for _, s := range subtract(reserved, taken) {
		message.ReservedRange = append(message.ReservedRange, s.reservedRange())
	}

	options := map[int32]*descriptorpb.ExtensionRangeOptions{}
	for _, one := range message.ExtensionRange {
		if r.file.GetSyntax() != syntax.Proto3 {
			extendable, options[one.GetStart()] = append(extendable, span{one.GetStart(), one.GetEnd() - 1}), one.Options
		}
	}
	message.ExtensionRange, r.extendable[name] = nil, subtract(extendable, append(taken, reserved...))
	for _, s := range r.extendable[name] {
		message.ExtensionRange = append(message.ExtensionRange, s.extensionRange(options[s.first]))
	}
}

// unusedNames returns each name once, and none that is used.
func unusedNames(names []string, used map[string]bool) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		wasUsed := used[name]
		used[name] = true
		return wasUsed
	})
}

func (r *repairer) enum(name string, enum *descriptorpb.EnumDescriptorProto, names nameSet) {
	r.enums[name] = enum
	isOpen := r.file.GetSyntax() == syntax.Proto3
	if isOpen || len(enum.Value) == 0 {
		putZeroFirst(enum)
	}
	var taken, reserved []span
	used, spellings := map[string]bool{}, map[string]int32{}
	for i, value := range enum.Value {
		original, number := value.GetName(), value.GetNumber()
		spelling := looseSpelling(enum.GetName(), original)
		if other, clashes := spellings[spelling]; isOpen && clashes && other != number {
			value.Name = new(original + "_" + strconv.Itoa(i))
		} else {
			spellings[spelling] = number
		}
		names.claim(&value.Name)
		if _, isKnown := r.renamed[enumValue{name, original}]; !isKnown {
			r.renamed[enumValue{name, original}] = value.GetName()
		}
		taken, used[value.GetName()] = append(taken, span{number, number}), true
	}
	if hasAliases := len(disjoint(taken)) < len(taken); hasAliases != enum.GetOptions().GetAllowAlias() {
		if enum.Options == nil {
			enum.Options = &descriptorpb.EnumOptions{}
		}
		enum.Options.AllowAlias = trueOrUnset(hasAliases)
	}
	for _, one := range enum.ReservedRange {
		reserved = append(reserved, span{one.GetStart(), one.GetEnd()})
	}
	enum.ReservedRange, enum.ReservedName = nil, unusedNames(enum.ReservedName, used)
	for _, s := range subtract(reserved, taken) {
		enum.ReservedRange = append(enum.ReservedRange, s.enumRange())
	}
}

// putZeroFirst gives an enum the value that an absent field is read as.
func putZeroFirst(enum *descriptorpb.EnumDescriptorProto) {
	zero := &descriptorpb.EnumValueDescriptorProto{Name: new(enum.GetName() + "_UNDECLARED_ZERO"), Number: new(int32(0))}
	if i := slices.IndexFunc(enum.Value, func(v *descriptorpb.EnumValueDescriptorProto) bool { return v.GetNumber() == 0 }); i >= 0 {
		zero = enum.Value[i]
		enum.Value = slices.Delete(enum.Value, i, i+1)
	}
	enum.Value = slices.Insert(enum.Value, 0, zero)
}

// looseSpelling is equal for two values that protoc finds too much alike: it
// disregards the enum's name as a prefix, letter case and spare underscores.
func looseSpelling(enum, value string) string {
	rest := strings.ToLower(value)
	for _, letter := range strings.ToLower(strings.ReplaceAll(enum, "_", "")) {
		var hasPrefix bool
		if rest, hasPrefix = strings.CutPrefix(strings.TrimLeft(rest, "_"), string(letter)); !hasPrefix {
			rest = ""
			break
		}
	}
	if strings.Trim(rest, "_") == "" {
		rest = strings.ToLower(value)
	}
	return entryName(rest)
}

func (r *repairer) field(scope string, field *fieldProto) {
	kind := field.GetType()
	isPackable := field.GetLabel() == labelRepeated && kind != typeMessage && kind != typeGroup && kind != typeString && kind != typeBytes
	if !isPackable && field.GetOptions().GetPacked() {
		field.Options.Packed = nil
	}
	if name, exists := r.renamed[enumValue{field.GetTypeName(), field.GetDefaultValue()}]; exists {
		field.DefaultValue = &name
	}
	if entry := r.messages[field.GetTypeName()]; entry.GetOptions().GetMapEntry() && !r.isMap(scope, field, entry) {
		entry.Options.MapEntry = nil
	}
}

func (r *repairer) isMap(scope string, field *fieldProto, entry *descriptorpb.DescriptorProto) bool {
	if field.GetTypeName() != scope+"."+entryName(field.GetName()) || field.GetLabel() != labelRepeated || field.Extendee != nil ||
		len(entry.Field) != 2 || len(entry.NestedType)+len(entry.EnumType)+len(entry.Extension)+len(entry.ExtensionRange) > 0 {
		return false
	}
	slices.SortFunc(entry.Field, func(a, b *fieldProto) int { return int(a.GetNumber() - b.GetNumber()) })
	for i, name := range [...]string{"key", "value"} {
		part := entry.Field[i]
		if part.GetName() != name || int(part.GetNumber()) != i+1 || part.GetLabel() != labelOptional || part.OneofIndex != nil || part.DefaultValue != nil {
			return false
		}
	}
	return isKeyType(entry.Field[0].Type) && (entry.Field[1].GetType() != typeEnum || r.startsAtZero(entry.Field[1].GetTypeName()))
}

func (r *repairer) startsAtZero(enum string) bool {
	if imported, isImported := r.outside.types[protoreflect.FullName(enum[1:])].(protoreflect.EnumDescriptor); isImported {
		return imported.Values().Get(0).Number() == 0
	}
	values := r.enums[enum].GetValue()
	return len(values) > 0 && values[0].GetNumber() == 0
}

// extensions drops those that their message has no room for.
func (r *repairer) extensions(scope string, extensions []*fieldProto) []*fieldProto {
	return slices.DeleteFunc(extensions, func(field *fieldProto) bool {
		r.field(scope, field)
		if field.GetLabel() == labelRequired {
			field.Label = labelOptional.Enum()
		}
		extendee, number := field.GetExtendee(), protowire.Number(field.GetNumber())
		hasRoom := covers(r.extendable[extendee], field.GetNumber())
		if imported, isImported := r.outside.types[protoreflect.FullName(extendee[1:])].(protoreflect.MessageDescriptor); isImported {
			hasRoom = imported.ExtensionRanges().Has(number)
		}
		isOption := strings.HasPrefix(extendee, ".google.protobuf.") && strings.HasSuffix(extendee, "Options")
		return !hasRoom || r.file.GetSyntax() == syntax.Proto3 && !isOption ||
			protowire.FirstReservedNumber <= number && number <= protowire.LastReservedNumber
	})
}
