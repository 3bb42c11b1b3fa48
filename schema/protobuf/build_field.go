package protobuf

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

type (
	fieldProto = descriptorpb.FieldDescriptorProto
	fieldType  = descriptorpb.FieldDescriptorProto_Type
)

const (
	typeMessage = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE
	typeGroup   = descriptorpb.FieldDescriptorProto_TYPE_GROUP
	typeEnum    = descriptorpb.FieldDescriptorProto_TYPE_ENUM
	typeBytes   = descriptorpb.FieldDescriptorProto_TYPE_BYTES
	typeString  = descriptorpb.FieldDescriptorProto_TYPE_STRING
	typeInt32   = descriptorpb.FieldDescriptorProto_TYPE_INT32
	typeFloat   = descriptorpb.FieldDescriptorProto_TYPE_FLOAT
	typeDouble  = descriptorpb.FieldDescriptorProto_TYPE_DOUBLE

	labelOptional = descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL
	labelRequired = descriptorpb.FieldDescriptorProto_LABEL_REQUIRED
	labelRepeated = descriptorpb.FieldDescriptorProto_LABEL_REPEATED
)

// The values of these two tables are shared by all fields, and never written to.
var (
	labels = map[string]*descriptorpb.FieldDescriptorProto_Label{
		"": labelOptional.Enum(), syntax.Optional: labelOptional.Enum(),
		syntax.Required: labelRequired.Enum(), syntax.Repeated: labelRepeated.Enum(),
	}
	scalars = func() map[string]*fieldType {
		all := map[string]*fieldType{}
		for number := range descriptorpb.FieldDescriptorProto_Type_name {
			if t := fieldType(number); t != typeMessage && t != typeGroup && t != typeEnum {
				all[protoreflect.Kind(t).String()] = &t
			}
		}
		return all
	}()
)

func isKeyType(t *fieldType) bool {
	return t != nil && scalars[protoreflect.Kind(*t).String()] != nil && *t != typeBytes && *t != typeFloat && *t != typeDouble
}

// fields describes the fields and oneofs of a message.
func (b *builder) fields(self *symbol, message *syntax.Message, described *descriptorpb.DescriptorProto) {
	described.Field = make([]*fieldProto, 0, len(message.Fields))
	numbers, names := make(map[int32]string, len(message.Fields)), make(map[string]bool, len(message.Fields))
	add := func(field *syntax.Field, oneof *int32) {
		if other, isTaken := numbers[field.Number]; isTaken {
			b.fault(field.Offset, "fields %s and %s both have the number %d", other, field.Name, field.Number)
			return
		}
		if names[field.Name] {
			b.fault(field.Offset, "message %s has two fields named %s", message.Name, field.Name)
		}
		numbers[field.Number], names[field.Name] = field.Name, true
		if one := b.field(self, field, &described.NestedType); one != nil {
			one.OneofIndex = oneof
			described.Field = append(described.Field, one)
		}
	}
	for _, field := range message.Fields {
		add(field, nil)
	}
	for _, oneof := range message.Oneofs {
		index, before := int32(len(described.OneofDecl)), len(described.Field)
		for _, field := range oneof.Fields {
			add(field, &index)
		}
		if len(described.Field) > before {
			described.OneofDecl = append(described.OneofDecl, &descriptorpb.OneofDescriptorProto{
				Name:    new(legalName(oneof.Name)),
				Options: interpret[descriptorpb.OneofOptions](b, self, oneof.Options, message.Offset),
			})
		}
	}
	for _, field := range described.Field {
		if field.GetProto3Optional() {
			field.OneofIndex = new(int32(len(described.OneofDecl)))
			described.OneofDecl = append(described.OneofDecl, &descriptorpb.OneofDescriptorProto{Name: new("_" + field.GetName())})
		}
	}
}

// field returns nil for a field that cannot be on the wire. The message behind
// a map or a group is added to nested.
func (b *builder) field(scope *symbol, field *syntax.Field, nested *[]*descriptorpb.DescriptorProto) *fieldProto {
	if field.Number < 1 || field.Number > syntax.MaxFieldNumber {
		b.fault(field.Offset, "field %s has the number %d, which is not from 1 to %d", field.Name, field.Number, syntax.MaxFieldNumber)
		return nil
	}
	described := &fieldProto{
		Name: &field.Name, Number: &field.Number, Label: labels[field.Label],
		Proto3Optional: trueOrUnset(field.Label == syntax.Optional && b.unit.file.Syntax == syntax.Proto3),
		Options:        interpret[descriptorpb.FieldOptions](b, scope, field.Options, field.Offset),
	}
	if name := legalName(fieldName(field)); name != field.Name {
		described.Name = new(name)
	}
	if name, isSet := syntax.Find(field.Options, "json_name"); isSet {
		described.JsonName = new(name.Text)
	}
	switch {
	case field.Group != nil:
		group := b.group(scope, field)
		if group == nil {
			return nil
		}
		*nested = append(*nested, group)
		described.Type, described.TypeName = typeGroup.Enum(), &scope.children[field.Name].linkedName
	case field.KeyType != "":
		entry := b.mapEntry(scope, field, described.Options.GetFeatures())
		*nested = append(*nested, entry)
		described.Label, described.Type = labels[syntax.Repeated], typeMessage.Enum()
		described.TypeName = new(scope.linkedName + "." + entry.GetName())
	default:
		b.setDefault(field, described, b.setType(scope, field, described))
	}
	return described
}

func (b *builder) group(scope *symbol, field *syntax.Field) *descriptorpb.DescriptorProto {
	switch {
	case b.unit.file.Syntax == syntax.Proto3 || b.unit.file.Syntax == syntax.Editions:
		b.fault(field.Offset, "only proto2 has groups")
	case field.Name[0] < 'A' || field.Name[0] > 'Z':
		b.fault(field.Offset, "the name of group %s must start with a capital", field.Name)
	default:
		return b.message(scope, field.Group)
	}
	return nil
}

func (b *builder) mapEntry(scope *symbol, field *syntax.Field, features *descriptorpb.FeatureSet) *descriptorpb.DescriptorProto {
	key := &fieldProto{Name: new("key"), Number: new(int32(1)), Label: labels[""], Type: scalars[field.KeyType]}
	if !isKeyType(key.Type) {
		b.fault(field.Offset, "field %s: the key of a map is an integer, a bool or a string, not %s", field.Name, field.KeyType)
		b.setType(scope, &syntax.Field{Type: field.KeyType}, key)
	}
	value := &fieldProto{Name: new("value"), Number: new(int32(2)), Label: labels[""]}
	b.setType(scope, field, value)
	if features != nil {
		key.Options, value.Options = &descriptorpb.FieldOptions{Features: features}, &descriptorpb.FieldOptions{Features: features}
	}
	name := entryName(legalName(field.Name))
	if scope.children[name] != nil || name[0] <= '9' {
		name = fmt.Sprintf("Map%d_%s", field.Number, name)
	}
	return &descriptorpb.DescriptorProto{
		Name: &name, Field: []*fieldProto{key, value}, Options: &descriptorpb.MessageOptions{MapEntry: new(true)},
	}
}

// entryName returns the name that protoc gives the entry of a map field.
func entryName(field string) string {
	var name strings.Builder
	for word := range strings.SplitSeq(field, "_") {
		if word != "" {
			name.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return name.String() + "Entry"
}

// setType returns the declaration of a named type. Where a descriptor cannot
// have the type, a scalar of the same encoding stands in.
func (b *builder) setType(scope *symbol, field *syntax.Field, described *fieldProto) *declaration {
	if described.Type = scalars[field.Type]; described.Type != nil {
		return nil
	}
	found := b.namedType(scope, field.Type, field.Offset)
	isEntry := found != nil && found.message != nil && found.message.IsMapEntry()
	if isEntry && (found.parent != scope || field.Label != syntax.Repeated || found.message.Name != entryName(field.Name)) {
		found.isMisused = true
	}
	switch {
	case found == nil, isEntry && found.unit != b.unit:
		described.Type = typeBytes.Enum()
	case found.message != nil:
		described.Type, described.TypeName = typeMessage.Enum(), &found.linkedName
	case b.unit.file.Syntax == syntax.Proto3 && found.unit != b.unit && b.outsideEnum(found).IsClosed():
		described.Type = typeInt32.Enum()
	default:
		described.Type, described.TypeName = typeEnum.Enum(), &found.linkedName
	}
	return found
}

// outsideEnum returns the descriptor of another file's enum.
func (b *builder) outsideEnum(d *declaration) protoreflect.EnumDescriptor {
	return d.typeDescriptor().(protoreflect.EnumDescriptor)
}

func (b *builder) setDefault(field *syntax.Field, described *fieldProto, named *declaration) {
	value, isSet := syntax.Find(field.Options, "default")
	if !isSet || b.unit.file.Syntax == syntax.Proto3 || field.Label == syntax.Repeated {
		return
	}
	var text string
	var isValid bool
	switch {
	case value.Kind == syntax.List || value.Kind == syntax.Aggregate:
	case described.GetType() == typeEnum:
		text, isValid = b.enumDefault(named, value.Text)
	case scalars[field.Type] != nil:
		text, isValid = scalarDefault(protoreflect.Kind(described.GetType()), value.Text)
	}
	if isValid {
		described.DefaultValue = &text
	} else {
		b.fault(field.Offset, "field %s: the default %.80s is no value of type %s", field.Name, value, field.Type)
	}
}

func (b *builder) enumDefault(d *declaration, name string) (string, bool) {
	if d.numbers == nil {
		d.numbers = map[string]int32{}
		for _, value := range d.enum.Values {
			d.numbers[value.Name] = value.Number
		}
	}
	number, exists := d.numbers[name]
	if exists && d.unit != b.unit {
		// A repair may have renamed the value.
		if values := b.outsideEnum(d).Values(); values.ByName(protoreflect.Name(name)) == nil {
			return string(values.ByNumber(protoreflect.EnumNumber(number)).Name()), true
		}
	}
	return legalName(name), exists
}

// scalarDefault spells a default as descriptors do.
func scalarDefault(kind protoreflect.Kind, text string) (string, bool) {
	bits := 64
	if strings.HasSuffix(kind.String(), "32") {
		bits = 32
	}
	switch kind {
	case protoreflect.StringKind:
		return text, true
	case protoreflect.BytesKind:
		return escapeBytes(text), true
	case protoreflect.BoolKind:
		return text, text == "true" || text == "false"
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		number, err := strconv.ParseFloat(decimal(text), 64)
		return formatFloat(number, 64), err == nil || math.IsInf(number, 0)
	case protoreflect.Uint32Kind, protoreflect.Uint64Kind, protoreflect.Fixed32Kind, protoreflect.Fixed64Kind:
		number, err := strconv.ParseUint(text, 0, bits)
		return strconv.FormatUint(number, 10), err == nil
	default:
		number, err := strconv.ParseInt(text, 0, bits)
		return strconv.FormatInt(number, 10), err == nil
	}
}

func escapeBytes(raw string) string {
	var escaped []byte
	for _, c := range []byte(raw) {
		if c < ' ' || c > '~' || c == '\\' || c == '"' || c == '\'' {
			escaped = fmt.Appendf(escaped, `\%03o`, c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}
