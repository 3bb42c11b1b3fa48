package protoserde

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf"
	"github.com/stempel-registry/stempel/serde"
)

// checkFit asks the registry's checker whether a message of ours can be
// exchanged with a registered file, in which ours counts as the new one.
// Protobuf's decoder would misread a retyped field, or skip it, in silence.
func checkFit(message protoreflect.MessageDescriptor, registered *protobuf.Schema, direction schema.Direction) error {
	own, err := describe(message.ParentFile())
	if err != nil {
		return err
	}
	used := messageSet{}
	markUsed(message, used)
	old := schema.Version{Schema: registered, Label: "the registered schema"}
	for _, d := range own.parsed.Compare(schema.Comparison{Old: old, Direction: direction, Policy: schema.Standard}) {
		if !isFatal(d.Rule, direction) {
			continue
		}
		if at := messageOnPath(message.ParentFile(), d.Path); at == nil || used[at.FullName()] != nil {
			return fmt.Errorf("%w: %s", serde.ErrMismatch, d.Message)
		}
	}
	return nil
}

// isFatal spares a reader the changes that leave a field or a value unknown to
// it, as Protobuf intends: a consumer may lag behind a new oneof member. Nor
// does a file too large to compare stop it.
func isFatal(rule schema.Rule, direction schema.Direction) bool {
	if direction == schema.NewReadsOld && (rule == schema.OneofFieldRemoved || rule == schema.EnumConstRemoved || rule == schema.Undecided) {
		return false
	}
	return rule.Severity(schema.Standard) == schema.Error
}

// mayLackRequired is false where the codec's search for unset required fields is wasted.
func mayLackRequired(message protoreflect.MessageDescriptor) bool {
	used := messageSet{}
	markUsed(message, used)
	for _, m := range used {
		if m.RequiredNumbers().Len() > 0 || m.ExtensionRanges().Len() > 0 {
			return true
		}
	}
	return false
}

type messageSet map[protoreflect.FullName]protoreflect.MessageDescriptor

func markUsed(message protoreflect.MessageDescriptor, used messageSet) {
	if message == nil || used[message.FullName()] != nil {
		return
	}
	used[message.FullName()] = message
	for i := range message.Fields().Len() {
		markUsed(message.Fields().Get(i).Message(), used)
	}
}

// messageOnPath returns the innermost message on a finding's path, or nil.
func messageOnPath(file protoreflect.FileDescriptor, path string) (message protoreflect.MessageDescriptor) {
	messages := file.Messages()
	for part := range strings.SplitSeq(strings.TrimPrefix(path, "#/"), "/") {
		inner := messages.ByName(protoreflect.Name(part))
		if inner == nil {
			break
		}
		message, messages = inner, inner.Messages()
	}
	return message
}

// lostField names a field of one message that another has no number for, or is empty.
func lostField(from, to protoreflect.MessageDescriptor, seen map[[2]protoreflect.FullName]bool) protoreflect.FullName {
	if from == nil || to == nil || seen[[2]protoreflect.FullName{from.FullName(), to.FullName()}] {
		return ""
	}
	seen[[2]protoreflect.FullName{from.FullName(), to.FullName()}] = true
	for i := range from.Fields().Len() {
		field := from.Fields().Get(i)
		counterpart := to.Fields().ByNumber(field.Number())
		if counterpart == nil {
			return field.FullName()
		}
		if lost := lostField(field.Message(), counterpart.Message(), seen); lost != "" {
			return lost
		}
	}
	return ""
}

// hasSameFields disregards options and other messages, in which generated code
// often differs from the registered file.
func hasSameFields(own, other protoreflect.MessageDescriptor, seen messageSet) bool {
	if own == nil || other == nil {
		return own == other
	}
	if seen[own.FullName()] != nil {
		return true
	}
	seen[own.FullName()] = own
	for i := range own.Fields().Len() {
		a := own.Fields().Get(i)
		b := other.Fields().ByNumber(a.Number())
		if b == nil || a.Name() != b.Name() || a.Kind() != b.Kind() || a.Cardinality() != b.Cardinality() || !hasSameFields(a.Message(), b.Message(), seen) {
			return false
		}
	}
	return own.Fields().Len() == other.Fields().Len()
}
