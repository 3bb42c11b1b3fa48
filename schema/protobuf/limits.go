package protobuf

import (
	"fmt"

	"github.com/stempel-registry/stempel/schema"
)

// The limits on a schema and its imports together. A descriptor takes up to 4 KB
// for a type, and repeats a long name in those of all its members, so a few
// megabytes of text could otherwise fill the memory.
const (
	maxTypes     = 100_000
	maxMembers   = 500_000
	maxNameBytes = 128 << 20
)

// maxDescriptorParts bounds the messages in one FileDescriptorProto, of which
// each can be two bytes when encoded.
const maxDescriptorParts = 1_000_000

// size is what counts towards the limits.
type size struct {
	// types counts messages, enums and maps; members counts fields and values.
	types, members int
	// nameBytes adds up the lengths of full names.
	nameBytes int
}

func (s *size) addMembers(scope *symbol, count int) {
	s.members += count
	s.nameBytes += count * len(scope.fullName)
}

func (s *size) excess() *schema.ParseError {
	var limit string
	switch {
	case s.types > maxTypes:
		limit = fmt.Sprintf("%d messages, enums and maps", maxTypes)
	case s.members > maxMembers:
		limit = fmt.Sprintf("%d fields and enum values", maxMembers)
	case s.nameBytes > maxNameBytes:
		limit = fmt.Sprintf("%d MiB of full names", maxNameBytes>>20)
	default:
		return nil
	}
	return &schema.ParseError{Cause: "the schema and its imports exceed the limit of " + limit}
}
