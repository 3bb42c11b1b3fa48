package compat

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
)

func (c *checker) compareMessages(at *visit) {
	fields := align(c.writer.members(at.writer), c.reader.members(at.reader))
	// Once a move is refused, what follows from it is not reported again.
	movesRefused := schema.FieldNumberChanged.Severity(c.Policy) == schema.Error
	var oneofs oneofChanges
	for i, written := range fields.from {
		read, namesake := fields.counterparts(i)
		moved := namesake.exists() && namesake.number != written.number
		if moved {
			c.reportMove(at, schema.FieldNumberChanged, written, namesake, read)
		}
		switch {
		case moved && movesRefused:
		case !read.exists():
			oneofs.lose(written.field())
		case movesRefused && read.name != written.name && fields.fromRest.named(read.name).exists():
		default:
			pair := fieldPair{written.field(), read.field()}
			c.compareFields(at, pair)
			oneofs.keep(pair)
		}
	}
	for _, read := range fields.toRest.members {
		if read.field().Cardinality() != protoreflect.Required || fields.fromRest.numbered(read.number).exists() {
			continue
		}
		if !movesRefused || !fields.fromRest.named(read.name).exists() {
			c.reportRequired(at, read.field())
		}
	}
	c.compareOneofs(at, &oneofs)
}

// reportMove reports a field or enum value whose name has another number for
// the reader. Occupant is what the reader has under the writer's number.
func (c *checker) reportMove(at *visit, rule schema.Rule, written, namesake, occupant member) {
	old, now := oldAndNew(c, written, namesake)
	outcome := "does not recognise it"
	if occupant.exists() {
		outcome = "reads it as " + occupant.name
	}
	c.report(at, rule, written.Descriptor, namesake.Descriptor,
		c.say("%s has number %d in {old} and %d in {new}, so when {writer} writes it, {reader} %s.", title(now.Descriptor), old.number, now.number, outcome),
		c.say("Keep number %d for %s. If it is meant as something new, give it a new name too.", old.number, now.Name()))
}

func (c *checker) reportRequired(at *visit, field protoreflect.FieldDescriptor) {
	_, advice := oldAndNew(c,
		"Keep %s, and go on setting it while there are readers that require it.",
		"Make %s optional.")
	c.report(at, schema.RequiredFieldAdded, nil, field,
		c.say("%s is required in {reader} and {writer} does not have it, so {reader} fails on its messages.", title(field)),
		c.say(advice, field.Name()))
}

func (c *checker) compareFields(at *visit, f fieldPair) {
	if f.reader.IsMap() && !f.writer.IsMap() {
		outcome := "cannot read its values as entries"
		if f.writer.IsList() && f.writer.Kind() == protoreflect.MessageKind {
			outcome = "keeps only one element for each key"
		}
		c.reportRetyped(at, schema.FieldKindChanged, f, outcome)
		return
	}
	if f.writer.IsMap() && f.reader.Cardinality() != protoreflect.Repeated {
		c.reportRetyped(at, schema.FieldKindChanged, f, "cannot hold its entries")
		return
	}
	typesFit := c.compareTypes(at, f)
	written, read := labelOf(f.writer), f.reader.Cardinality()
	switch {
	case read == protoreflect.Repeated:
	case written == protoreflect.Repeated:
		c.reportLabel(at, f, outcomeOfRepeats(f.writer))
	case written == protoreflect.Required:
	case read == protoreflect.Required:
		c.reportLabel(at, f, "fails on a message that lacks it")
	case typesFit:
		c.compareDefaults(at, f)
	}
}

// labelOf returns how often a writer writes a field. A map's entries always
// hold their key and their value.
func labelOf(field protoreflect.FieldDescriptor) protoreflect.Cardinality {
	if field.ContainingMessage().IsMapEntry() {
		return protoreflect.Required
	}
	return field.Cardinality()
}

func outcomeOfRepeats(written protoreflect.FieldDescriptor) string {
	switch {
	case written.IsPacked():
		return "skips the packed list"
	case written.Message() != nil:
		return "merges the elements into one"
	default:
		return "keeps only the last element"
	}
}

func (c *checker) reportLabel(at *visit, f fieldPair, outcome string) {
	rule := schema.FieldNumericLabelChanged
	switch encodingOf(f.writer.Kind()) {
	case text:
		rule = schema.FieldStringOrBytesLabelChanged
	case embedded, group:
		rule = schema.FieldMessageLabelChanged
	}
	old, now := oldAndNew(c, f.writer, f.reader)
	c.report(at, rule, f.writer, f.reader,
		c.say("%s is %s in {old} and %s in {new}, so {reader} %s.", title(now), labelName(old), labelName(now), outcome),
		c.say("Keep %s %s, or add a field with a new name and number.", now.Name(), labelName(old)))
}

func labelName(field protoreflect.FieldDescriptor) string {
	if field.Cardinality() == protoreflect.Optional && !field.HasPresence() {
		return "singular"
	}
	return field.Cardinality().String()
}
