package protobuf

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// decoder turns a descriptor into the tree that Confluent would print for it.
type decoder struct {
	source           *descriptorpb.FileDescriptorProto
	extensions       *protoregistry.Types
	hasCustomOptions bool
	depth, maxDepth  int
	// growth adds up the depths of lines, as the parser does for a text.
	growth int
	values int
	err    *schema.ParseError
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = &schema.ParseError{Cause: "in the descriptor: " + fmt.Sprintf(format, args...)}
	}
}

// enter goes one level down, to print some lines there, if the limits allow it.
// The caller must call leave either way.
func (d *decoder) enter(lines int) bool {
	if d.depth++; d.depth > d.maxDepth {
		d.fail("nesting exceeds the limit of %d levels", d.maxDepth)
	}
	d.countLines(lines)
	return d.err == nil
}

func (d *decoder) leave() { d.depth-- }

func (d *decoder) countLines(lines int) {
	if d.growth += 2 * d.depth * lines; d.growth > syntax.MaxGrowth {
		d.fail("its text would have more than the limit of %d MiB of indentation", syntax.MaxGrowth>>20)
	}
}

// name lets nothing through that would be more than a name in the text.
func (d *decoder) name(name string) string {
	if !syntax.IsWord(name) {
		d.fail("%.40q is not a name", name)
	}
	return name
}

func (d *decoder) file() *syntax.File {
	source := d.source
	d.growth, d.values = 0, 0
	file := &syntax.File{Syntax: source.GetSyntax(), Options: d.options(source.GetOptions())}
	switch file.Syntax {
	case "", syntax.Proto2, syntax.Proto3:
	case syntax.Editions:
		if source.GetEdition() != descriptorpb.Edition_EDITION_2023 {
			d.fail("edition %s is not supported: use edition 2023, proto3 or proto2", strings.TrimPrefix(source.GetEdition().String(), "EDITION_"))
		}
	default:
		d.fail("unknown syntax %.40q", file.Syntax)
	}
	if source.GetPackage() != "" {
		file.Package = d.name(source.GetPackage())
	}
	modifiers := map[int32]string{}
	for _, i := range source.WeakDependency {
		modifiers[i] = syntax.Weak
	}
	for _, i := range source.PublicDependency {
		modifiers[i] = syntax.Public
	}
	for i, path := range source.Dependency {
		file.Imports = append(file.Imports, syntax.Import{Path: path, Modifier: modifiers[int32(i)]})
	}
	file.Declarations, _ = d.declarations(source.MessageType, source.EnumType, source.Extension, nil)
	for _, service := range source.Service {
		file.Services = append(file.Services, d.service(service))
	}
	return file
}

// declarations converts the members of a scope. The message of a group moves
// into its field.
func (d *decoder) declarations(messages []*descriptorpb.DescriptorProto, enums []*descriptorpb.EnumDescriptorProto,
	extensions, fields []*fieldProto,
) (declared syntax.Declarations, converted []*syntax.Field) {
	groups := map[string]*syntax.Message{}
	for _, source := range messages {
		message := d.message(source)
		declared.Messages, groups[message.Name] = append(declared.Messages, message), message
	}
	for _, enum := range enums {
		declared.Enums = append(declared.Enums, d.enum(enum))
	}
	for _, field := range fields {
		converted = append(converted, d.field(field, groups))
	}
	extends := map[string]*syntax.Extend{}
	for _, field := range extensions {
		extendee := d.name(field.GetExtendee())
		if extends[extendee] == nil {
			extends[extendee] = &syntax.Extend{Type: extendee}
			declared.Extends = append(declared.Extends, extends[extendee])
		}
		extends[extendee].Fields = append(extends[extendee].Fields, d.field(field, groups))
	}
	declared.Messages = slices.DeleteFunc(declared.Messages, func(m *syntax.Message) bool { return groups[m.Name] == nil })
	return declared, converted
}

func (d *decoder) message(source *descriptorpb.DescriptorProto) *syntax.Message {
	message := &syntax.Message{Name: d.name(source.GetName())}
	defer d.leave()
	if !d.enter(2 + len(source.Field) + len(source.Extension) + len(source.ReservedRange) + len(source.ReservedName) + len(source.ExtensionRange)) {
		return message
	}
	message.Options = d.options(source.GetOptions())
	for _, oneof := range source.OneofDecl {
		message.Oneofs = append(message.Oneofs, &syntax.Oneof{Name: d.name(oneof.GetName()), Options: d.options(oneof.GetOptions())})
	}
	var fields []*syntax.Field
	message.Declarations, fields = d.declarations(source.NestedType, source.EnumType, source.Extension, source.Field)
	for i, field := range fields {
		switch index := source.Field[i].OneofIndex; {
		case index == nil || source.Field[i].GetProto3Optional():
			message.Fields = append(message.Fields, field)
		case *index < 0 || int(*index) >= len(message.Oneofs):
			d.fail("field %s is in a oneof that does not exist", field.Name)
		default:
			field.Label = ""
			message.Oneofs[*index].Fields = append(message.Oneofs[*index].Fields, field)
		}
	}
	message.Oneofs = slices.DeleteFunc(message.Oneofs, func(oneof *syntax.Oneof) bool { return len(oneof.Fields) == 0 })
	for _, r := range source.ReservedRange {
		message.Reserved = append(message.Reserved, rangeStatement(r.GetStart(), r.GetEnd()-1, nil))
	}
	message.Reserved = appendReservedNames(message.Reserved, source.ReservedName)
	for _, r := range source.ExtensionRange {
		message.Extensions = append(message.Extensions, rangeStatement(r.GetStart(), r.GetEnd()-1, d.options(r.GetOptions())))
	}
	return message
}

func rangeStatement(first, last int32, options []syntax.Option) syntax.Ranges {
	return syntax.Ranges{Ranges: []syntax.Range{{First: first, Last: last, IsSpan: first != last}}, Options: options}
}

func appendReservedNames(statements []syntax.Ranges, names []string) []syntax.Ranges {
	for _, name := range names {
		statements = append(statements, syntax.Ranges{Ranges: []syntax.Range{{IsName: true, Name: name}}})
	}
	return statements
}

// field takes the message of a group out of groups.
func (d *decoder) field(source *fieldProto, groups map[string]*syntax.Message) *syntax.Field {
	field := &syntax.Field{
		Label: d.label(source), Type: source.GetTypeName(), Name: d.name(source.GetName()), Number: source.GetNumber(),
		Options: d.options(source.GetOptions()),
	}
	if field.Type == "" {
		field.Type = protoreflect.Kind(source.GetType()).String()
	}
	if source.Type == nil && source.GetTypeName() == "" {
		d.fail("field %s has no type", field.Name)
	}
	if d.name(field.Type); source.GetType() == typeGroup {
		name := field.Type[strings.LastIndexByte(field.Type, '.')+1:]
		if field.Name, field.Group = name, groups[name]; field.Group == nil {
			d.fail("group %s is not declared beside its field", name)
		}
		delete(groups, name)
	}
	if source.DefaultValue != nil && d.source.GetSyntax() != syntax.Proto3 {
		// The parser takes the quotes off again where the type has none.
		value := syntax.Value{Kind: syntax.String, Text: source.GetDefaultValue()}
		if source.GetType() == typeBytes {
			value.Text = syntax.Unescape(value.Text)
		}
		field.Options = append(field.Options, syntax.NewOption("default", false, value))
	}
	if source.JsonName != nil {
		field.Options = append(field.Options, syntax.NewOption("json_name", false, syntax.Value{Kind: syntax.String, Text: source.GetJsonName()}))
	}
	return field
}

func (d *decoder) label(source *fieldProto) string {
	switch fileSyntax := d.source.GetSyntax(); {
	case source.GetLabel() == labelRepeated:
		return syntax.Repeated
	case source.GetProto3Optional():
		return syntax.Optional
	case fileSyntax == syntax.Proto3 || fileSyntax == syntax.Editions:
		return ""
	case source.GetLabel() == labelRequired:
		return syntax.Required
	default:
		return syntax.Optional
	}
}

func (d *decoder) enum(source *descriptorpb.EnumDescriptorProto) *syntax.Enum {
	d.countLines(2 + len(source.Value) + len(source.ReservedRange) + len(source.ReservedName))
	enum := &syntax.Enum{Name: d.name(source.GetName()), Options: d.options(source.GetOptions())}
	for _, value := range source.Value {
		enum.Values = append(enum.Values, &syntax.EnumValue{
			Name: d.name(value.GetName()), Number: value.GetNumber(), Options: d.options(value.GetOptions()),
		})
	}
	for _, r := range source.ReservedRange {
		enum.Reserved = append(enum.Reserved, rangeStatement(r.GetStart(), r.GetEnd(), nil))
	}
	enum.Reserved = appendReservedNames(enum.Reserved, source.ReservedName)
	return enum
}

func (d *decoder) service(source *descriptorpb.ServiceDescriptorProto) *syntax.Service {
	service := &syntax.Service{Name: d.name(source.GetName()), Options: d.options(source.GetOptions())}
	for _, method := range source.Method {
		service.Methods = append(service.Methods, &syntax.Method{
			Name:    d.name(method.GetName()),
			Input:   syntax.Payload{Type: d.name(method.GetInputType()), Stream: method.GetClientStreaming()},
			Output:  syntax.Payload{Type: d.name(method.GetOutputType()), Stream: method.GetServerStreaming()},
			Options: d.options(method.GetOptions()),
		})
	}
	return service
}
