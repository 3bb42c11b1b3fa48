package compat

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// locator finds where the candidate's text declares something. It reads the
// tree once, on first use.
type locator struct {
	file File
	// offsets is keyed by local name; the file's own is "".
	offsets map[string]int
}

// offsetOf returns the start of a declaration, or of the nearest one around it.
func (l *locator) offsetOf(d protoreflect.Descriptor) int {
	if l.offsets == nil {
		l.offsets = map[string]int{}
		if tree := l.file.Tree(); tree != nil {
			l.offsets[""] = tree.Offset
			l.declare("", tree.Declarations)
		}
	}
	if field, ok := d.(protoreflect.FieldDescriptor); ok && d.ParentFile() != l.file.Descriptor {
		d = field.ContainingMessage()
	}
	for ; d != nil && d.ParentFile() == l.file.Descriptor; d = d.Parent() {
		if offset, ok := l.offsets[localName(d)]; ok {
			return offset
		}
	}
	return schema.NoOffset
}

func (l *locator) declare(prefix string, declared syntax.Declarations) {
	for _, message := range declared.Messages {
		l.declareMessage(prefix, message)
	}
	for _, enum := range declared.Enums {
		l.offsets[prefix+enum.Name] = enum.Offset
		// An enum's values are named as its siblings.
		for _, value := range enum.Values {
			l.offsets[prefix+value.Name] = value.Offset
		}
	}
	for _, extend := range declared.Extends {
		for _, field := range extend.Fields {
			l.declareField(prefix, field)
		}
	}
}

func (l *locator) declareMessage(prefix string, message *syntax.Message) {
	l.offsets[prefix+message.Name] = message.Offset
	prefix += message.Name + "."
	for field := range message.AllFields {
		l.declareField(prefix, field)
	}
	l.declare(prefix, message.Declarations)
}

func (l *locator) declareField(prefix string, field *syntax.Field) {
	l.offsets[prefix+field.Name] = field.Offset
	if field.Group != nil {
		l.offsets[prefix+strings.ToLower(field.Name)] = field.Offset
		l.declareMessage(prefix, field.Group)
	}
}
