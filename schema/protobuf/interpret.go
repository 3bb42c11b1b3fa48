package protobuf

import (
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// optionsMessage is a pointer to one of descriptor.proto's messages of options.
type optionsMessage[T any] interface {
	*T
	proto.Message
}

// interpret returns options as a descriptor holds them, or nil if none is left.
// One that is unknown, or has a value of the wrong type, is left out.
func interpret[T any, P optionsMessage[T]](b *builder, scope *symbol, options []syntax.Option, offset int) P {
	var all P
	for _, option := range options {
		key := b.optionKey(scope, option.Name[0])
		if key == "" {
			continue
		}
		one, value := P(new(T)), option.Nested()
		if b.extensions != nil {
			value = b.qualifyKeys(scope, value)
		}
		reader := prototext.UnmarshalOptions{AllowPartial: true, DiscardUnknown: true, Resolver: b.extensions}
		switch err := reader.Unmarshal([]byte(key+": "+value.String()), one); {
		case err != nil && key == "features":
			b.fault(offset, "the features are not valid: %v", err)
		case err != nil:
		case all == nil:
			all = one
		default:
			proto.Merge(all, one)
		}
	}
	return all
}

// optionKey returns an option's name in the text format, or "" to skip it.
func (b *builder) optionKey(scope *symbol, part syntax.NamePart) string {
	switch name := part.Name; {
	case part.IsExtension && b.extensions != nil:
		if found := b.resolve(scope, name, isExtension); found != nil {
			return "[" + found.linkedName[1:] + "]"
		}
	case part.IsExtension, name == "default", name == "json_name":
	case name == "features":
		if b.unit.file.Syntax == syntax.Editions {
			return name
		}
	case b.extensions != nil, name == "packed", name == "map_entry", name == "allow_alias":
		return name
	}
	return ""
}

// extensionTypes collects the extensions of all files, Confluent's among them.
func (l *linker) extensionTypes() *protoregistry.Types {
	types := new(protoregistry.Types)
	var add func(container)
	add = func(parent container) {
		for i := range parent.Extensions().Len() {
			// Of two with the same name or number, the first stays.
			_ = types.RegisterExtension(dynamicpb.NewExtensionType(parent.Extensions().Get(i)))
		}
		for i := range parent.Messages().Len() {
			add(parent.Messages().Get(i))
		}
	}
	for _, u := range l.linked {
		add(u.descriptor)
	}
	add(builtins[metaPath]().descriptor)
	return types
}
