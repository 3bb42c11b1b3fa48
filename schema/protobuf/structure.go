package protobuf

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

var sharedKinds = map[protoreflect.Kind]schema.Kind{
	protoreflect.BoolKind: schema.KindBoolean, protoreflect.StringKind: schema.KindString, protoreflect.BytesKind: schema.KindBytes,
	protoreflect.FloatKind: schema.KindFloat, protoreflect.DoubleKind: schema.KindDouble,
	protoreflect.Int32Kind: schema.KindInt, protoreflect.Sint32Kind: schema.KindInt, protoreflect.Uint32Kind: schema.KindInt,
	protoreflect.Fixed32Kind: schema.KindInt, protoreflect.Sfixed32Kind: schema.KindInt,
	protoreflect.Int64Kind: schema.KindLong, protoreflect.Sint64Kind: schema.KindLong, protoreflect.Uint64Kind: schema.KindLong,
	protoreflect.Fixed64Kind: schema.KindLong, protoreflect.Sfixed64Kind: schema.KindLong,
}

// Structure describes the file's messages and those that they use. Docs come
// from Confluent's options, since registries drop comments; see [Comments].
func (s *Schema) Structure() *schema.Structure {
	l, main := s.relink()
	d := describer{types: map[protoreflect.FullName]*schema.Type{}, declared: map[protoreflect.FullName]declaredMessage{}}
	for _, u := range l.linked {
		if u == main || l.texts[u.path] != "" {
			eachMessage("", u.file.Messages, func(path string, message *syntax.Message) {
				d.declared[protoreflect.FullName(qualified(u.file.Package, path))] = declaredMessage{message, u == main && !s.isDescriptor}
			})
		}
	}
	structure := &schema.Structure{Roots: d.appendMessages(nil, s.descriptor.Messages())}
	for ; len(d.queue) > 0; d.queue = d.queue[1:] {
		d.fill(d.queue[0])
	}
	return structure
}

func qualified(packageName, path string) string {
	if packageName == "" {
		return path
	}
	return packageName + "." + path
}

// eachMessage visits messages and groups under their paths within the file.
func eachMessage(prefix string, messages []*syntax.Message, visit func(path string, message *syntax.Message)) {
	for _, message := range messages {
		path := prefix + message.Name
		visit(path, message)
		for field := range message.AllFields {
			if field.Group != nil {
				eachMessage(path+".", []*syntax.Message{field.Group}, visit)
			}
		}
		eachMessage(path+".", message.Messages, visit)
	}
}

// declaredMessage has the options, which a descriptor lacks.
type declaredMessage struct {
	*syntax.Message
	hasOffsets bool
}

type describer struct {
	types    map[protoreflect.FullName]*schema.Type
	declared map[protoreflect.FullName]declaredMessage
	// queue holds the messages that wait for their fields: a chain can be of any length.
	queue []protoreflect.MessageDescriptor
}

func (d *describer) appendMessages(types []*schema.Type, messages protoreflect.MessageDescriptors) []*schema.Type {
	for i := range messages.Len() {
		if message := messages.Get(i); !message.IsMapEntry() {
			types = d.appendMessages(append(types, d.message(message)), message.Messages())
		}
	}
	return types
}

func (d *describer) message(message protoreflect.MessageDescriptor) *schema.Type {
	name := message.FullName()
	if d.types[name] == nil {
		d.types[name], d.queue = &schema.Type{Kind: schema.KindRecord, Name: string(name)}, append(d.queue, message)
	}
	return d.types[name]
}

func (d *describer) fill(message protoreflect.MessageDescriptor) {
	record, declared := d.types[message.FullName()], d.declared[message.FullName()]
	byNumber := map[int32]*syntax.Field{}
	if declared.Message != nil {
		record.Doc, record.Tags = docIn(declared.Options, messageMeta), tagsIn(declared.Options, messageMeta)
		for field := range declared.AllFields {
			byNumber[field.Number] = field
		}
	}
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		described := &schema.Field{Name: string(field.Name()), Record: record.Name, Type: d.fieldType(field), Number: int(field.Number()), Offset: schema.NoOffset}
		if written := byNumber[int32(field.Number())]; written != nil {
			defaultValue, _ := syntax.Find(written.Options, "default")
			described.Doc, described.Tags, described.Default = docIn(written.Options, fieldMeta), tagsIn(written.Options, fieldMeta), defaultValue.Text
			if declared.hasOffsets {
				described.Offset = written.Offset
			}
		}
		record.Fields = append(record.Fields, described)
	}
}

func (d *describer) fieldType(field protoreflect.FieldDescriptor) *schema.Type {
	switch {
	case field.IsMap():
		return &schema.Type{Kind: schema.KindMap, Name: "map", Element: d.valueType(field.MapValue())}
	case field.IsList():
		return &schema.Type{Kind: schema.KindArray, Name: "repeated", Element: d.valueType(field)}
	}
	return d.valueType(field)
}

func (d *describer) valueType(field protoreflect.FieldDescriptor) *schema.Type {
	if message := field.Message(); message != nil {
		return d.message(message)
	}
	enum := field.Enum()
	if enum == nil {
		return &schema.Type{Kind: sharedKinds[field.Kind()], Name: field.Kind().String()}
	}
	if d.types[enum.FullName()] == nil {
		described := &schema.Type{Kind: schema.KindEnum, Name: string(enum.FullName())}
		for i := range enum.Values().Len() {
			described.Symbols = append(described.Symbols, string(enum.Values().Get(i).Name()))
		}
		d.types[enum.FullName()] = described
	}
	return d.types[enum.FullName()]
}
