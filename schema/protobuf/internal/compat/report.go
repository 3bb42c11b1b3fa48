package compat

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/sides"
)

// fault is a difference before it has a place in the candidate's text.
type fault struct {
	rule schema.Rule
	at   *visit
	// writer and reader are the fields or enum values at fault. One is nil if
	// its side lacks it, and both if the fault lies with the types.
	writer, reader  protoreflect.Descriptor
	message, advice string
	// rival is the field that shares a oneof with the one at fault.
	rival fieldPair
}

// cause is a change that can show at many fields.
type cause struct {
	rule schema.Rule
	typePair
}

func (c *checker) firstTime(rule schema.Rule, source typePair) bool {
	key := cause{rule, source}
	if c.reported[key] {
		return false
	}
	if c.reported == nil {
		c.reported = map[cause]bool{}
	}
	c.reported[key] = true
	return true
}

func (c *checker) report(at *visit, rule schema.Rule, writer, reader protoreflect.Descriptor, message, advice string) {
	if at.replaced {
		// The faults of a type that stands in for another have one cause.
		if !c.firstTime(schema.FieldNamedTypeChanged, typePair{reader: at.anchor}) {
			return
		}
		rule = schema.FieldNamedTypeChanged
	}
	c.faults = append(c.faults, fault{rule: rule, at: at, writer: writer, reader: reader, message: message, advice: advice})
}

// say formats a sentence in which {old}, {new}, {writer} and {reader} stand for
// the two schemas.
func (c *checker) say(format string, args ...any) string {
	if c.sides == nil {
		named := sides.Of{Comparison: c.Comparison}
		named.Old.Label = strings.ReplaceAll(c.Old.String(), "%", "%%")
		c.sides = strings.NewReplacer("{old}", named.Old.Label, "{new}", sides.Candidate, "{writer}", named.WriterName(), "{reader}", named.ReaderName())
	}
	return fmt.Sprintf(c.sides.Replace(format), args...)
}

func (c *checker) differences(candidate, old File) []schema.Difference {
	faults := c.faults
	refuses := func(f fault) bool { return f.rule.Severity(c.Policy) == schema.Error }
	places := &locator{file: candidate}
	var fixes *mender
	if slices.ContainsFunc(faults, refuses) {
		fixes = newMender(places)
	} else {
		faults = append(faults, c.doubts...)
	}
	differences := make([]schema.Difference, len(faults))
	for i := range faults {
		f := &faults[i]
		if differences[i] = c.place(*f, places); refuses(*f) {
			differences[i].Witness = func() *schema.Witness { return c.witness(f) }
			differences[i].Fix = fixes.offer(func() { c.mend(f, fixes, old) })
		}
	}
	return differences
}

func (c *checker) place(f fault, places *locator) schema.Difference {
	d := schema.Difference{Rule: f.rule, Message: f.message, Advice: f.advice}
	oldType, ownType := oldAndNew(c, f.at.writer, f.at.reader)
	old, own := oldAndNew(c, f.writer, f.reader)
	switch anchor := f.at.anchor; {
	case anchor != nil:
		d.Path, d.Offset = pathOf(anchor), places.offsetOf(anchor)
		if f.at.replaced && !isMapEntry(ownType) && !isMapEntry(oldType) {
			d.Message = replacement(anchor, localName(ownType), localName(oldType)) + d.Message
			d.Advice = fmt.Sprintf("Keep the type of %s, and add a field with a new name and number for the new type.", anchor.Name())
		} else if ownType.ParentFile() != c.candidate {
			d.Message += usedThrough(anchor, ownType)
		}
	case own != nil:
		d.Path, d.Offset = pathOf(own), places.offsetOf(own)
	case old != nil:
		d.Path, d.Offset = pathOf(old), places.offsetOf(ownType)
	default:
		d.Path, d.Offset = pathOf(ownType), places.offsetOf(ownType)
	}
	return d
}

func replacement(anchor protoreflect.Descriptor, now, old string) string {
	return fmt.Sprintf("%s now holds %s in place of %s. ", title(anchor), now, old)
}

func usedThrough(anchor, imported protoreflect.Descriptor) string {
	return fmt.Sprintf(" %s uses it from %q.", title(anchor), imported.ParentFile().Path())
}

// titleAt is title, except that a map's key or value is named after the map.
func (c *checker) titleAt(at *visit, field protoreflect.FieldDescriptor) string {
	if !field.ContainingMessage().IsMapEntry() || at.parent == nil {
		return title(field)
	}
	_, holder := oldAndNew(c, at.via.writer, at.via.reader)
	return fmt.Sprintf("The %s of map %s", field.Name(), localName(holder))
}

// title names something at the start of a sentence.
func title(d protoreflect.Descriptor) string {
	switch d := d.(type) {
	case protoreflect.FieldDescriptor:
		if d.IsExtension() {
			return fmt.Sprintf("Extension %s of %s", localName(d), localName(d.ContainingMessage()))
		}
		return "Field " + localName(d)
	case protoreflect.EnumValueDescriptor:
		return fmt.Sprintf("Value %s of enum %s", d.Name(), localName(d.Parent()))
	case protoreflect.EnumDescriptor:
		return "Enum " + localName(d)
	default:
		return "Message " + localName(d)
	}
}

// pathOf spells a place as Confluent does: #/Outer/Inner/oneof/number.
func pathOf(d protoreflect.Descriptor) string {
	switch d := d.(type) {
	case protoreflect.FieldDescriptor:
		if oneof := oneofOf(d); oneof != nil {
			return fmt.Sprintf("%s/%d", pathOf(oneof), d.Number())
		}
		return fmt.Sprintf("%s/%d", pathOf(d.ContainingMessage()), d.Number())
	case protoreflect.EnumValueDescriptor:
		return fmt.Sprintf("%s/%d", pathOf(d.Parent()), d.Number())
	case protoreflect.FileDescriptor:
		return "#/"
	default:
		return "#/" + strings.ReplaceAll(localName(d), ".", "/")
	}
}
