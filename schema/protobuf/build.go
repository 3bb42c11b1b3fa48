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

// builder turns a syntax tree into a FileDescriptorProto.
type builder struct {
	view
	// isLenient leaves out what is at fault, and reports nothing.
	isLenient bool
	// extensions is set to interpret every option, custom ones included.
	extensions *protoregistry.Types

	described *descriptorpb.FileDescriptorProto
	outside   outside
	uses      map[*unit]bool
	err       *schema.ParseError
}

func (l *linker) newBuilder(u *unit) *builder {
	return &builder{view: l.viewFrom(u), uses: map[*unit]bool{}, outside: outside{
		files: map[string]protoreflect.FileDescriptor{},
		types: map[protoreflect.FullName]protoreflect.Descriptor{},
	}}
}

// export describes a linked file for other programs, with all its options.
func (l *linker) export(u *unit) *descriptorpb.FileDescriptorProto {
	b := l.newBuilder(u)
	b.extensions = l.extensionTypes()
	described := b.portableFile()
	isPublic := map[string]bool{}
	for _, imported := range b.unit.publicImports {
		isPublic[imported.path] = true
	}
	for i, path := range described.Dependency {
		if isPublic[path] {
			described.PublicDependency = append(described.PublicDependency, int32(i))
		}
	}
	return described
}

// portableFile describes a linked file again, so that any runtime can load it.
func (b *builder) portableFile() *descriptorpb.FileDescriptorProto {
	// The limit on names has been met once already.
	b.isLenient, b.nameBytes = true, 0
	described := b.file()
	repair(described, b.outside)
	return described
}

func (b *builder) fault(offset int, format string, args ...any) {
	if !b.isLenient && b.err == nil {
		b.err = schema.ErrorAt(b.unit.text, offset, fmt.Sprintf(format, args...))
	}
}

// depend lists a file as a plain import. None is marked public, because
// protodesc takes exponential time over diamonds of those.
func (b *builder) depend(on *unit) {
	if b.outside.files[on.path] == nil && on != b.unit {
		b.outside.files[on.path] = on.descriptor
		b.described.Dependency = append(b.described.Dependency, on.path)
	}
}

func (b *builder) file() *descriptorpb.FileDescriptorProto {
	file, scope := b.unit.file, b.packageOf(b.unit)
	described := &descriptorpb.FileDescriptorProto{Name: new(b.unit.path)}
	b.described = described
	if file.Package != "" {
		described.Package = new(scope.linkedName[1:])
	}
	if file.Syntax == syntax.Proto3 || file.Syntax == syntax.Editions {
		described.Syntax = new(file.Syntax)
	}
	if file.Syntax == syntax.Editions {
		described.Edition = descriptorpb.Edition_EDITION_2023.Enum()
	}
	for _, imported := range b.unit.imports {
		b.depend(imported)
	}
	described.Options = interpret[descriptorpb.FileOptions](b, scope, file.Options, 0)
	described.MessageType = b.messages(scope, file.Messages)
	described.EnumType = b.enums(scope, file.Enums)
	described.Extension = b.extends(scope, file.Extends, &described.MessageType)
	for _, service := range file.Services {
		described.Service = append(described.Service, b.service(scope, service))
	}
	if err := b.excess(); err != nil {
		b.err = err
	}
	return described
}

func (b *builder) messages(scope *symbol, messages []*syntax.Message) []*descriptorpb.DescriptorProto {
	var described []*descriptorpb.DescriptorProto
	for _, message := range messages {
		if one := b.message(scope, message); one != nil {
			described = append(described, one)
		}
	}
	return described
}

// message returns nil if the name is taken.
func (b *builder) message(scope *symbol, message *syntax.Message) *descriptorpb.DescriptorProto {
	declared := b.own(scope, message.Name)
	if declared.message != message {
		b.fault(message.Offset, "type %s is declared twice", message.Name)
		return nil
	}
	self := declared.symbol
	// Clients point at a nested message by its position among the declared ones,
	// so groups and the entries of maps come after those.
	described := &descriptorpb.DescriptorProto{
		Name:       new(legalName(message.Name)),
		Options:    interpret[descriptorpb.MessageOptions](b, self, message.Options, message.Offset),
		NestedType: b.messages(self, message.Messages),
		EnumType:   b.enums(self, message.Enums),
	}
	b.fields(self, message, described)
	described.Extension = b.extends(self, message.Extends, &described.NestedType)
	var reserved []span
	reserved, described.ReservedName = splitReserved(message.Reserved)
	for _, r := range reserved {
		described.ReservedRange = append(described.ReservedRange, r.reservedRange())
	}
	for _, statement := range message.Extensions {
		options := interpret[descriptorpb.ExtensionRangeOptions](b, self, statement.Options, message.Offset)
		for _, r := range statement.Ranges {
			described.ExtensionRange = append(described.ExtensionRange, span{r.First, r.Last}.extensionRange(options))
		}
	}
	return described
}

func splitReserved(statements []syntax.Ranges) (numbers []span, names []string) {
	for _, statement := range statements {
		for _, r := range statement.Ranges {
			if r.IsName {
				names = append(names, r.Name)
			} else {
				numbers = append(numbers, span{r.First, r.Last})
			}
		}
	}
	return numbers, names
}

func (b *builder) enums(scope *symbol, enums []*syntax.Enum) []*descriptorpb.EnumDescriptorProto {
	var described []*descriptorpb.EnumDescriptorProto
	for _, enum := range enums {
		if b.own(scope, enum.Name).enum == enum {
			described = append(described, b.enum(scope, enum))
		} else {
			b.fault(enum.Offset, "type %s is declared twice", enum.Name)
		}
	}
	return described
}

func (b *builder) enum(scope *symbol, enum *syntax.Enum) *descriptorpb.EnumDescriptorProto {
	described := &descriptorpb.EnumDescriptorProto{
		Name:    new(legalName(enum.Name)),
		Options: interpret[descriptorpb.EnumOptions](b, scope, enum.Options, enum.Offset),
	}
	seen := make(map[string]bool, len(enum.Values))
	for _, value := range enum.Values {
		if seen[value.Name] {
			b.fault(value.Offset, "enum %s has two values named %s", enum.Name, value.Name)
		}
		seen[value.Name] = true
		described.Value = append(described.Value, &descriptorpb.EnumValueDescriptorProto{
			Name: new(legalName(value.Name)), Number: &value.Number,
			Options: interpret[descriptorpb.EnumValueOptions](b, scope, value.Options, value.Offset),
		})
	}
	var reserved []span
	reserved, described.ReservedName = splitReserved(enum.Reserved)
	for _, r := range reserved {
		described.ReservedRange = append(described.ReservedRange, r.enumRange())
	}
	return described
}

// extends describes the extensions in a scope, and adds their groups to nested.
func (b *builder) extends(scope *symbol, extends []*syntax.Extend, nested *[]*descriptorpb.DescriptorProto) []*fieldProto {
	var described []*fieldProto
	for _, extend := range extends {
		extendee := b.messageType(scope, extend.Type, extend.Offset)
		for _, field := range extend.Fields {
			if field.KeyType != "" {
				b.fault(field.Offset, "field %s: an extension cannot be a map", field.Name)
			} else if one := b.field(scope, field, nested); one != nil && extendee != nil {
				one.Extendee, one.JsonName = &extendee.linkedName, nil
				described = append(described, one)
			}
		}
	}
	return described
}

func (b *builder) service(scope *symbol, service *syntax.Service) *descriptorpb.ServiceDescriptorProto {
	described := &descriptorpb.ServiceDescriptorProto{
		Name:    new(legalName(service.Name)),
		Options: interpret[descriptorpb.ServiceOptions](b, scope, service.Options, 0),
	}
	for _, method := range service.Methods {
		input := b.messageType(scope, method.Input.Type, method.Offset)
		output := b.messageType(scope, method.Output.Type, method.Offset)
		if input == nil || output == nil {
			continue
		}
		described.Method = append(described.Method, &descriptorpb.MethodDescriptorProto{
			Name: new(legalName(method.Name)), InputType: &input.linkedName, OutputType: &output.linkedName,
			ClientStreaming: trueOrUnset(method.Input.Stream), ServerStreaming: trueOrUnset(method.Output.Stream),
			Options: interpret[descriptorpb.MethodOptions](b, scope, method.Options, method.Offset),
		})
	}
	return described
}

func trueOrUnset(value bool) *bool {
	if !value {
		return nil
	}
	return new(true)
}

func (b *builder) messageType(scope *symbol, name string, offset int) *declaration {
	found := b.namedType(scope, name, offset)
	if found != nil && found.message == nil {
		b.fault(offset, "%s is an enum, where a message is needed", name)
		return nil
	}
	return found
}

// namedType resolves a message or an enum, and notes the file that has it.
func (b *builder) namedType(scope *symbol, name string, offset int) *declaration {
	found := b.resolve(scope, name, isType)
	if found == nil {
		if b.err == nil && !b.isLenient {
			b.fault(offset, "unknown type %.200s%s", name, b.missingImports())
		}
		return nil
	}
	if b.nameBytes += len(found.fullName); found.unit == b.unit || b.nameBytes > maxNameBytes {
		return found
	}
	fullName := protoreflect.FullName(found.linkedName[1:])
	if b.outside.types[fullName] == nil {
		descriptor := found.typeDescriptor()
		if descriptor == nil {
			b.fault(offset, "type %s is at fault in %s", name, found.unit.path)
			return nil
		}
		b.outside.types[fullName], b.uses[found.unit] = descriptor, true
		b.depend(found.unit)
	}
	return found
}

// missingImports names the likely cause of an unknown type.
func (b *builder) missingImports() string {
	var missing []string
	for _, statement := range b.unit.file.Imports {
		if b.units[statement.Path] == nil && len(missing) < 5 {
			missing = append(missing, fmt.Sprintf("%.200q", statement.Path))
		}
	}
	if len(missing) == 0 {
		return ""
	}
	return "; no reference supplies the import " + strings.Join(slices.Compact(missing), " or ")
}
