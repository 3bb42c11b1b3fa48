package compat

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
)

// oneofChanges gathers what became of the oneofs of a message.
type oneofChanges struct {
	// lost holds the writer's oneof members that the reader lacks.
	lost []protoreflect.FieldDescriptor
	// surviving tells, by the index of a writer's oneof, whether the reader has
	// any of its members.
	surviving []bool
	// joins is indexed like the reader's oneofs.
	joins []join
}

// join is what the writer makes of the members of one of the reader's oneofs.
type join struct {
	first fieldPair
	// rival is a member that the writer can set together with first.
	rival fieldPair
	// plain counts the members that the writer has outside any oneof.
	plain int
}

func (o *oneofChanges) lose(written protoreflect.FieldDescriptor) {
	if oneofOf(written) != nil {
		o.lost = append(o.lost, written)
	}
}

func (o *oneofChanges) keep(f fieldPair) {
	from, into := oneofOf(f.writer), oneofOf(f.reader)
	if from != nil {
		if o.surviving == nil {
			o.surviving = make([]bool, f.writer.ContainingMessage().Oneofs().Len())
		}
		o.surviving[from.Index()] = true
	}
	if into == nil {
		return
	}
	if o.joins == nil {
		o.joins = make([]join, f.reader.ContainingMessage().Oneofs().Len())
	}
	j := &o.joins[into.Index()]
	if from == nil {
		j.plain++
	}
	if j.first.writer == nil {
		j.first = f
	} else if j.rival.writer == nil && (from == nil || from != oneofOf(j.first.writer)) {
		j.rival = f
	}
}

func (c *checker) compareOneofs(at *visit, o *oneofChanges) {
	for _, j := range o.joins {
		if j.rival.writer != nil {
			c.reportJoin(at, j)
		}
	}
	if len(o.lost) == 0 {
		return
	}
	readerOneofs := namesakes[protoreflect.OneofDescriptor]{list: at.reader.(protoreflect.MessageDescriptor).Oneofs()}
	for _, field := range o.lost {
		// A reader that lacks the whole oneof draws no wrong conclusion from it.
		oneof := field.ContainingOneof()
		if readerOneofs.of(oneof) == nil && (o.surviving == nil || !o.surviving[oneof.Index()]) {
			continue
		}
		_, advice := oldAndNew(c,
			"Add %s outside the oneof, or use a backward level and upgrade the readers first.",
			"Keep %s in the oneof, and mark it as deprecated.")
		c.report(at, schema.OneofFieldRemoved, field, nil,
			c.say("%s is a member of oneof %s in {writer} and {reader} does not have number %d, so it finds no member set.", title(field), oneof.Name(), field.Number()),
			c.say(advice, field.Name()))
	}
}

func (c *checker) reportJoin(at *visit, j join) {
	rule := schema.FieldMovedToExistingOneof
	if j.plain > 1 {
		rule = schema.MultipleFieldsMovedToOneof
	}
	newcomer, other := j.rival, j.first
	if oneofOf(other.writer) == nil && oneofOf(newcomer.writer) != nil {
		newcomer, other = other, newcomer
	}
	_, field := oldAndNew(c, newcomer.writer, newcomer.reader)
	_, otherField := oldAndNew(c, other.writer, other.reader)
	_, advice := oldAndNew(c,
		"Keep %s and %s in one oneof.",
		"Keep %s and %s apart: a oneof can take in one existing field, and any number of new ones.")
	reported := len(c.faults)
	c.report(at, rule, newcomer.writer, newcomer.reader,
		c.say("%s shares oneof %s with %s in {reader}, but {writer} can set both, and one is then lost.", title(field), newcomer.reader.ContainingOneof().Name(), otherField.Name()),
		c.say(advice, field.Name(), otherField.Name()))
	if len(c.faults) > reported {
		c.faults[reported].rival = other
	}
}
