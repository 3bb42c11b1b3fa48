package protoserde

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema/protobuf"
	"github.com/stempel-registry/stempel/serde"
)

// indexesOf takes a message of a registered file, whose descriptor has the
// messages of the text first. That is how Java's and Python's readers count.
func indexesOf(message protoreflect.MessageDescriptor) serde.Indexes {
	var positions []int
	for ok := true; ok; message, ok = message.Parent().(protoreflect.MessageDescriptor) {
		positions = append(positions, message.Index())
	}
	slices.Reverse(positions)
	return serde.IndexesOf(positions...)
}

// locator finds the message types that indexes may stand for.
//
// Java's writer counts the nested messages of the registered text. Go's and
// Python's count as protoc does, which adds one for each map or group at the
// place of its field. The text does not keep that place, so a message may be
// counted later by up to the number of those fields.
type locator struct {
	file protoreflect.FileDescriptor
	// hasMaps is false if the text spells out every entry, so that all count alike.
	hasMaps bool
	// isGlue is set if types are numbered by their place in ranked, which leaves no doubt.
	isGlue bool
	ranked []protoreflect.MessageDescriptor
}

func locatorOf(registered *protobuf.Schema, framing serde.Framing) locator {
	if framing.IsGlue() {
		return locator{isGlue: true, ranked: rank(registered.Descriptor())}
	}
	return locator{file: registered.Descriptor(), hasMaps: strings.Contains(registered.Canonical(), "map<")}
}

// indexesOf encodes a message of the file for the frame.
func (l locator) indexesOf(message protoreflect.MessageDescriptor) serde.Indexes {
	if l.isGlue {
		return serde.GlueIndex(slices.Index(l.ranked, message))
	}
	return indexesOf(message)
}

// candidates returns at least one message, or an error.
func (l locator) candidates(indexes serde.Indexes) (found []protoreflect.MessageDescriptor, err error) {
	for position := range indexes.Positions {
		var inner []protoreflect.MessageDescriptor
		if top := l.file.Messages(); found == nil && position < top.Len() {
			inner = append(inner, top.Get(position))
		}
		for _, parent := range found {
			inner = l.appendNested(inner, parent, position)
		}
		if found = inner; found == nil {
			return nil, fmt.Errorf("message index %d points at no message", position)
		}
	}
	return found, nil
}

func (l locator) appendNested(found []protoreflect.MessageDescriptor, parent protoreflect.MessageDescriptor, position int) []protoreflect.MessageDescriptor {
	nested, implied := parent.Messages(), 0
	if position >= nested.Len() {
		return found
	}
	for i := range nested.Len() {
		if l.hasMaps && nested.Get(i).IsMapEntry() || isGroup(nested.Get(i), parent) {
			implied++
		}
	}
	for i := range nested.Len() {
		if message := nested.Get(i); !message.IsMapEntry() && (i <= position && position <= i+implied || isGroup(message, parent)) {
			found = append(found, message)
		}
	}
	return found
}

func isGroup(message, parent protoreflect.MessageDescriptor) bool {
	if parent.Syntax() != protoreflect.Proto2 {
		return false
	}
	field := parent.Fields().ByName(protoreflect.Name(strings.ToLower(string(message.Name()))))
	return field != nil && field.Kind() == protoreflect.GroupKind && field.Message() == message
}

// messageAt takes the preferred message, which may be nil, if the indexes can
// stand for it. It does not choose among others.
func (l locator) messageAt(indexes serde.Indexes, preferred protoreflect.MessageDescriptor) (protoreflect.MessageDescriptor, error) {
	if l.isGlue {
		return messageOfRank(l.ranked, indexes.Rank())
	}
	found, err := l.candidates(indexes)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(found, preferred):
		return preferred, nil
	case len(found) > 1:
		return nil, fmt.Errorf("%w: the message may be a %s or a %s, as clients count differently beside a map or a group: name its type",
			serde.ErrMismatch, found[0].FullName(), found[1].FullName())
	}
	return found[0], nil
}
