package compat

import (
	"cmp"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
)

// mend chooses the fix for a fault, if it has one that keeps the author's intent.
func (c *checker) mend(f *fault, m *mender, oldFile File) {
	oldType, ownType := oldAndNew(c, f.at.writer, f.at.reader)
	old, own := oldAndNew(c, f.writer, f.reader)
	if anchor := f.at.anchor; anchor != nil {
		for at := f.at; at.parent != nil && (at.replaced || isMapEntry(at.writer)); at = at.parent {
			if was, is := oldAndNew(c, at.via.writer, at.via.reader); is == anchor {
				m.replaceField(oldFile, was, is)
				return
			}
		}
		return
	}
	switch f.rule {
	case schema.FieldNumberChanged, schema.EnumConstNumberChanged:
		m.moveBack(old, own)
	case schema.RequiredFieldAdded, schema.EnumConstRemoved, schema.OneofFieldRemoved:
		if old != nil {
			m.restoreMember(oldFile, old, oldType, ownType)
		} else if f.rule == schema.RequiredFieldAdded {
			m.makeOptional(own)
		}
	case schema.FieldNumericLabelChanged, schema.FieldStringOrBytesLabelChanged, schema.FieldMessageLabelChanged:
		if field := own.(protoreflect.FieldDescriptor); f.writer.(protoreflect.FieldDescriptor).IsList() {
			m.replaceField(oldFile, old.(protoreflect.FieldDescriptor), field)
		} else if field.Cardinality() == protoreflect.Required {
			m.makeOptional(own)
		}
	case schema.MultipleFieldsMovedToOneof, schema.FieldMovedToExistingOneof:
		// As a new field, it can stay in the oneof that the author put it in.
		if was, is := old.(protoreflect.FieldDescriptor), own.(protoreflect.FieldDescriptor); oneofOf(was) == nil && oneofOf(is) != nil {
			m.replaceField(oldFile, was, is)
		}
	case schema.FieldKindChanged, schema.FieldScalarKindChanged, schema.FieldTypeNarrowed, schema.FieldEncodingChanged:
		m.replaceField(oldFile, old.(protoreflect.FieldDescriptor), own.(protoreflect.FieldDescriptor))
	}
}

// replaceField makes a new field of a retyped one. It needs a new name too, or
// it would be a field that moved.
func (m *mender) replaceField(oldFile File, old, own protoreflect.FieldDescriptor) {
	scope := own.ContainingMessage()
	numbers := m.numbersOf(scope, old.ContainingMessage())
	if !m.renumber(own, numbers) {
		return
	}
	if numbers.old.named(string(own.Name())).exists() {
		m.rename(own, numbers)
	}
	// Readers miss a oneof member or a required field, so those stay.
	if oneofOf(old) != nil || old.Cardinality() == protoreflect.Required {
		m.restoreMember(oldFile, old, old.ContainingMessage(), scope)
	} else {
		m.reserve(scope, int32(own.Number()))
	}
}

// vacate gives a fresh number to a member, and reserves the one that it had.
func (m *mender) vacate(own protoreflect.Descriptor, earlier ...protoreflect.Descriptor) {
	if m.renumber(own, m.numbersOf(scopeOf(own), earlier...)) {
		m.reserve(scopeOf(own), numberOf(own))
	}
}

// moveBack returns a member to its old number, from which a newcomer has to go.
func (m *mender) moveBack(old, own protoreflect.Descriptor) {
	numbers, number := m.numbersOf(scopeOf(own), scopeOf(old)), numberOf(old)
	if numbers.reserved.has(number) {
		// The author has retired the old one, so this is meant as a new one.
		m.rename(own, numbers)
		return
	}
	if occupant := numbers.own.numbered(number); occupant.exists() && !numbers.old.named(occupant.name).exists() {
		m.renumber(occupant.Descriptor, numbers)
	}
	m.setNumber(own, number)
}

func (m *mender) renumber(own protoreflect.Descriptor, numbers *numbering) bool {
	if field, ok := own.(protoreflect.FieldDescriptor); ok && field.IsExtension() {
		return false
	}
	number, ok := numbers.fresh()
	return ok && m.setNumber(own, number)
}

func (m *mender) setNumber(own protoreflect.Descriptor, number int32) bool {
	at, _ := m.places.find(own)
	if at.numbering == nil || m.renumbered[own] {
		return false
	}
	m.renumbered[own] = true
	m.edit(at.numbering.NumberOffset, at.numbering.NumberEnd, strconv.Itoa(int(number)))
	return true
}

func (m *mender) rename(own protoreflect.Descriptor, numbers *numbering) {
	at, _ := m.places.find(own)
	if at.numbering == nil {
		return
	}
	mark := "_v"
	if _, isValue := own.(protoreflect.EnumValueDescriptor); isValue {
		mark = "_V"
	}
	for n := 2; ; n++ {
		suffix := mark + strconv.Itoa(n)
		if name := string(own.Name()) + suffix; !numbers.own.named(name).exists() && !numbers.old.named(name).exists() {
			m.edit(at.numbering.NameEnd, at.numbering.NameEnd, suffix)
			return
		}
	}
}

func (m *mender) makeOptional(own protoreflect.Descriptor) {
	at, ok := m.places.find(own)
	if !ok {
		return
	}
	const label, feature = "required", "LEGACY_REQUIRED"
	statement := m.places.file.Text[at.start:at.end]
	if own.Syntax() != protoreflect.Editions {
		m.edit(at.start, at.start+len(label), "optional")
	} else if i := strings.LastIndex(statement, feature); i >= 0 {
		m.edit(at.start+i, at.start+i+len(feature), "EXPLICIT")
	}
}

// restoreMember puts a field or enum value back as the old text has it.
func (m *mender) restoreMember(oldFile File, old, oldScope, scope protoreflect.Descriptor) {
	statement, into := m.oldText(oldFile, old), scope
	field, isField := old.(protoreflect.FieldDescriptor)
	if statement == "" || isField && field.IsExtension() {
		return
	}
	numbers := m.numbersOf(scope, oldScope)
	numbers.restored = append(numbers.restored, member{old, numberOf(old), string(old.Name())})
	if isField && oneofOf(field) != nil {
		oneof := oneofOf(field)
		if m.oneofs[oneof] == nil {
			m.oneofs[oneof] = cmp.Or(numbers.successorOf(oneof), scope)
		}
		into = m.oneofs[oneof]
	} else if !isField && old.Index() == 0 && len(numbers.own.members) > 0 {
		// An enum's first value is its default.
		m.insertBefore(numbers.own.members[0].Descriptor, statement)
		return
	}
	m.appendTo(into, statement)
}

// restore puts a message back into the file or message that held it.
func (m *mender) restore(oldFile File, old, holder protoreflect.Descriptor) {
	if block := m.oldText(oldFile, old); strings.HasPrefix(block, "message") {
		m.appendTo(holder, block)
	}
}

func numberOf(d protoreflect.Descriptor) int32 {
	if field, ok := d.(protoreflect.FieldDescriptor); ok {
		return int32(field.Number())
	}
	return int32(d.(protoreflect.EnumValueDescriptor).Number())
}
