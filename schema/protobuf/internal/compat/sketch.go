package compat

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema/internal/sketch"
)

// reservesSlot is filled in a type that reserves any number. No member has its name.
var reservesSlot = sketch.Named(" reserved")

// Parts must cover all that [Compare] and compareNames read of two types of one name.
// It is nil for a file with extensions, whose types are not among the scopes.
func (f File) Parts() sketch.Parts {
	var b sketch.Builder
	file, whole, defaults := side{file: f.Descriptor}, sketch.ScopeOf(0), new(checker)
	b.Text(string(f.Descriptor.Package())).Open(whole)
	for _, s := range scopesOf(f.Descriptor) {
		in := sketch.ScopeOf(s.key)
		enum, _ := s.Descriptor.(protoreflect.EnumDescriptor)
		closed := enum != nil && enum.IsClosed()
		s.key.sketch(&b).Flag(closed).Open(in)
		if message, ok := s.Descriptor.(protoreflect.MessageDescriptor); ok && len(file.extensionsOf(message)) > 0 {
			return nil
		} else if ok && !s.key.imported {
			b.Text(s.key.name).Put(whole, sketch.InNewer, sketch.Named(s.key.name))
		}
		if len(reservedIn(s.Descriptor)) > 0 {
			b.Put(in, sketch.Optional, reservesSlot)
		}
		for _, m := range file.members(s.Descriptor) {
			field, needs := m.field(), sketch.Optional
			if closed || field != nil && oneofOf(field) != nil {
				needs = sketch.InReader
			} else if field != nil && field.Cardinality() == protoreflect.Required {
				needs = sketch.InWriter
			}
			if b.Text(m.name).Number(int64(m.number)); field != nil {
				f.sketchField(&b, field, defaults)
			}
			b.Put(in, needs, sketch.Named(m.name), sketch.Numbered(m.number))
			if field != nil && field.IsMap() {
				// The other file may declare a message under the name of the entry.
				entry := keyOf(field.Message(), f.Descriptor)
				entry.sketch(&b).Open(sketch.ScopeOf(entry))
			}
		}
	}
	return b.Parts()
}

func (k scopeKey) sketch(b *sketch.Builder) *sketch.Builder {
	return b.Text(k.name).Flag(k.isEnum).Flag(k.imported)
}

func (f File) sketchField(b *sketch.Builder, field protoreflect.FieldDescriptor, defaults *checker) {
	fallback := defaults.defaultOf(field)
	b.Number(int64(field.Kind())).Number(int64(field.Cardinality())).Flag(validatesUTF8(field))
	b.Number(int64(fallback.bits)).Text(fallback.text).Text(fallback.value.name)
	oneof, named := oneofOf(field), typeOf(field)
	if b.Flag(oneof != nil); oneof != nil {
		b.Text(string(oneof.Name()))
	}
	if b.Flag(named != nil); named != nil {
		keyOf(named, f.Descriptor).sketch(b)
	}
	if b.Flag(field.IsMap()); field.IsMap() {
		f.sketchField(b, field.MapKey(), defaults)
		f.sketchField(b, field.MapValue(), defaults)
	}
}
