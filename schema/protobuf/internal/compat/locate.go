package compat

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// declaration is the place of a statement or block in a text.
type declaration struct {
	start, end int
	// numbering is set for an enum value, and for a field other than a group.
	numbering *syntax.Numbering
	reserved  []syntax.Ranges
}

// locator finds where a text declares something. It reads the tree once, on
// first use.
type locator struct {
	file File
	// declarations is keyed by local name; the file's own is "".
	declarations map[string]declaration
}

// find returns the declaration of something that the text itself declares.
func (l *locator) find(d protoreflect.Descriptor) (declaration, bool) {
	if l.declarations == nil {
		l.declarations = map[string]declaration{}
		if tree := l.file.Tree(); tree != nil {
			l.declarations[""] = declaration{start: tree.Offset, end: len(l.file.Text)}
			l.declare("", tree.Declarations)
		}
	}
	if d.ParentFile() != l.file.Descriptor {
		return declaration{}, false
	}
	found, ok := l.declarations[localName(d)]
	return found, ok
}

// offsetOf returns the start of a declaration, or of the nearest one around it.
func (l *locator) offsetOf(d protoreflect.Descriptor) int {
	if field, ok := d.(protoreflect.FieldDescriptor); ok && d.ParentFile() != l.file.Descriptor {
		d = field.ContainingMessage()
	}
	for ; d != nil; d = d.Parent() {
		if found, ok := l.find(d); ok {
			return found.start
		}
	}
	return schema.NoOffset
}

func (l *locator) declare(prefix string, declared syntax.Declarations) {
	for _, message := range declared.Messages {
		l.declareMessage(prefix, message)
	}
	for _, enum := range declared.Enums {
		l.declarations[prefix+enum.Name] = declaration{start: enum.Offset, end: enum.End, reserved: enum.Reserved}
		// An enum's values are named as its siblings.
		for _, value := range enum.Values {
			l.declarations[prefix+value.Name] = declaration{start: value.Offset, end: value.End, numbering: &value.Numbering}
		}
	}
	for _, extend := range declared.Extends {
		for _, field := range extend.Fields {
			l.declareField(prefix, field)
		}
	}
}

func (l *locator) declareMessage(prefix string, message *syntax.Message) {
	l.declarations[prefix+message.Name] = declaration{start: message.Offset, end: message.End, reserved: message.Reserved}
	prefix += message.Name + "."
	for _, oneof := range message.Oneofs {
		l.declarations[prefix+oneof.Name] = declaration{start: message.Offset, end: oneof.End}
	}
	for field := range message.AllFields {
		l.declareField(prefix, field)
	}
	l.declare(prefix, message.Declarations)
}

func (l *locator) declareField(prefix string, field *syntax.Field) {
	if field.Group == nil {
		l.declarations[prefix+field.Name] = declaration{start: field.Offset, end: field.End, numbering: &field.Numbering}
		return
	}
	l.declarations[prefix+strings.ToLower(field.Name)] = declaration{start: field.Offset, end: field.End}
	l.declareMessage(prefix, field.Group)
}
