package compat

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
)

// enumFacts is worked out once for an enum, however many fields use it.
type enumFacts struct {
	index
	span span
	// firstGap is the least number from zero up that has no value.
	firstGap int32
}

func (c *checker) factsOf(enum protoreflect.EnumDescriptor) *enumFacts {
	if facts := c.enums[enum]; facts != nil {
		return facts
	}
	facts := &enumFacts{index: index{members: new(side).members(enum)}}
	for _, value := range facts.members {
		facts.span = span{min(facts.span.least, int64(value.number)), max(facts.span.greatest, uint64(max(value.number, 0)))}
	}
	for facts.numbered(facts.firstGap).exists() {
		facts.firstGap++
	}
	if c.enums == nil {
		c.enums = map[protoreflect.EnumDescriptor]*enumFacts{}
	}
	c.enums[enum] = facts
	return facts
}

func (c *checker) compareEnums(at *visit) {
	writer, reader := at.writer.(protoreflect.EnumDescriptor), at.reader.(protoreflect.EnumDescriptor)
	closed := reader.IsClosed()
	if closed && !writer.IsClosed() {
		c.reportClosed(at)
	}
	values := align(c.writer.members(writer), c.reader.members(reader))
	// An alias may hold a number outside the part that differs.
	all := index{members: values.to}
	for _, written := range values.fromRest.members {
		namesake := values.toRest.named(written.name)
		switch {
		case namesake.exists() && namesake.number != written.number:
			c.reportMove(at, schema.EnumConstNumberChanged, written, namesake, all.numbered(written.number))
		case closed && !all.numbered(written.number).exists() && values.fromRest.numbered(written.number) == written:
			c.reportMissingValue(at, written)
		}
	}
}

// compareUnusedEnums warns of what would be a fault if a field used the enum.
func (c *checker) compareUnusedEnums(enums typePair) {
	before := len(c.faults)
	c.compareEnums(&visit{typePair: enums})
	for i := before; i < len(c.faults); i++ {
		c.faults[i].rule = schema.UnusedEnumChanged
		c.faults[i].message += " Only files that import the enum are affected."
	}
}

func (c *checker) reportClosed(at *visit) {
	_, now := oldAndNew(c, at.writer, at.reader)
	_, advice := oldAndNew(c,
		"Keep the enum closed: use proto2, or edition 2023 with features.enum_type = CLOSED.",
		"Keep the enum open: use proto3, or edition 2023 with features.enum_type = OPEN.")
	c.report(at, schema.EnumClosed, nil, nil,
		c.say("%s is open in {writer} and closed in {reader}, which drops a number that has no name.", title(now)), advice)
}

func (c *checker) reportMissingValue(at *visit, written member) {
	_, advice := oldAndNew(c,
		"Leave %s out, or use a backward level and upgrade the readers first.",
		"Keep %s, and mark it as deprecated.")
	c.report(at, schema.EnumConstRemoved, written.Descriptor, nil,
		c.say("%s has number %d in {writer}, which the closed enum of {reader} lacks, so it drops the value.", title(written.Descriptor), written.number),
		c.say(advice, written.name))
}
