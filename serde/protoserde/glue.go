package protoserde

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/serde"
)

// rank lists a file's messages as Glue numbers them: by full name, with nested ones and map entries.
func rank(file protoreflect.FileDescriptor) []protoreflect.MessageDescriptor {
	ranked := appendMessages(nil, file.Messages())
	slices.SortFunc(ranked, func(a, b protoreflect.MessageDescriptor) int { return cmp.Compare(a.FullName(), b.FullName()) })
	return ranked
}

func appendMessages(all []protoreflect.MessageDescriptor, messages protoreflect.MessageDescriptors) []protoreflect.MessageDescriptor {
	for i := range messages.Len() {
		all = appendMessages(append(all, messages.Get(i)), messages.Get(i).Messages())
	}
	return all
}

func messageOfRank(ranked []protoreflect.MessageDescriptor, rank int) (protoreflect.MessageDescriptor, error) {
	switch {
	case rank >= len(ranked):
		return nil, fmt.Errorf("message index %d points at no message: the file has %d", rank, len(ranked))
	case ranked[rank].IsMapEntry():
		return nil, fmt.Errorf("message index %d points at %s, the entry of a map", rank, ranked[rank].FullName())
	}
	return ranked[rank], nil
}

// IndexesByRank returns Confluent's indexes for each [serde.GlueIndex] of a schema.
func IndexesByRank(b serde.Binding) ([]serde.Indexes, error) {
	registered, err := parseRegistered(b)
	if err != nil {
		return nil, err
	}
	var all []serde.Indexes
	for _, message := range rank(registered.Descriptor()) {
		all = append(all, indexesOf(message))
	}
	return all, nil
}
