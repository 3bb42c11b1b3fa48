// Package compat decides whether one Protobuf schema can read what another writes.
//
// Messages that both files declare are paired by name, and the types of their
// fields by field number, whatever those types are called. Each pair of types
// is compared once, from a queue, so recursion and long chains cost nothing extra.
//
// Protocompile's descriptors find a member by name or number with a linear
// search, so this package keeps indexes of its own and never asks them to.
package compat

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// File is one side of a comparison.
type File struct {
	// Descriptor is linked with its imports. Map entries are real maps, and
	// defaults, packing and features are interpreted.
	Descriptor protoreflect.FileDescriptor
	// Tree returns the syntax tree of the text, or nil for a base64 descriptor.
	// It parses, so it is called only when there is something to report.
	Tree func() *syntax.File
	Text string
	// Scopes lasts as long as the schema.
	Scopes *Scopes
}

// Types of different names can pair up in a number of ways that is the product
// of their counts. Only those pairs draw on the budget: a step for each member,
// and stepsPerPair for the memory that the pair takes.
const (
	stepBudget   = 4_000_000
	stepsPerPair = 16
)

// typePair is two messages, or two enums, that describe the same bytes.
type typePair struct{ writer, reader protoreflect.Descriptor }

// fieldPair is two fields with one number.
type fieldPair struct{ writer, reader protoreflect.FieldDescriptor }

// visit is a pair of types and the shortest route to it from a declared message.
type visit struct {
	typePair
	// parent holds the fields in via. It is nil where the route starts.
	parent *visit
	via    fieldPair
	// anchor, if set, is the candidate's field at which faults are shown: the
	// type is imported, is a map entry, or takes the place of another type.
	anchor protoreflect.FieldDescriptor
	// replaced is set if the types have different names.
	replaced bool
}

// checker holds the state of one comparison.
type checker struct {
	schema.Comparison
	candidate      protoreflect.FileDescriptor
	writer, reader side
	queue          []*visit
	seen           map[typePair]bool
	steps          int
	enums          map[protoreflect.EnumDescriptor]*enumFacts
	faults         []fault
	// doubts are warnings that are worth showing only if nothing is refused.
	doubts   []fault
	reported map[cause]bool
	sides    *strings.Replacer
}

// Compare lists what keeps the reader from reading the writer's messages.
func Compare(candidate, old File, comparison schema.Comparison) []schema.Difference {
	c := newChecker(candidate.Descriptor, old.Descriptor, comparison)
	if !c.run() {
		return append(c.differences(candidate, old), c.undecided())
	}
	return c.differences(candidate, old)
}

func newChecker(candidate, old protoreflect.FileDescriptor, comparison schema.Comparison) *checker {
	c := &checker{Comparison: comparison, candidate: candidate, seen: map[typePair]bool{}}
	c.writer.file, c.reader.file = oldAndNew(c, old, candidate)
	return c
}

// run finds the faults. It reports false if the budget ran out first.
func (c *checker) run() bool {
	var enums []typePair
	pairDeclared(c.writer.file, c.reader.file, func(writer, reader protoreflect.Descriptor) {
		pair := typePair{writer, reader}
		if _, isEnum := writer.(protoreflect.EnumDescriptor); reader == nil {
			return
		} else if isEnum {
			enums = append(enums, pair)
			return
		}
		c.seen[pair] = true
		c.queue = append(c.queue, &visit{typePair: pair})
	})
	if !c.drain() {
		return false
	}
	for _, pair := range enums {
		if !c.seen[pair] {
			c.compareUnusedEnums(pair)
		}
	}
	return true
}

// drain compares the queued types and all that they lead to. It reports false
// if the budget ran out first.
func (c *checker) drain() bool {
	for next := 0; next < len(c.queue); next++ {
		if c.steps > stepBudget {
			return false
		}
		at := c.queue[next]
		if _, isEnum := at.writer.(protoreflect.EnumDescriptor); isEnum {
			c.compareEnums(at)
		} else {
			c.compareMessages(at)
		}
	}
	return true
}

// follow queues the types of two fields, unless they have met before.
func (c *checker) follow(parent *visit, via fieldPair, types typePair) {
	if c.seen[types] {
		return
	}
	c.seen[types] = true
	next := &visit{typePair: types, parent: parent, via: via, replaced: localName(types.writer) != localName(types.reader)}
	if isMapEntry(types.writer) && isMapEntry(types.reader) {
		next.replaced = parent.replaced
	} else if types.writer.FullName() != types.reader.FullName() {
		c.steps += stepsPerPair + c.writer.count(types.writer) + c.reader.count(types.reader)
	}
	if _, own := oldAndNew(c, types.writer, types.reader); next.replaced || isMapEntry(own) || own.ParentFile() != c.candidate {
		if next.anchor = parent.anchor; next.anchor == nil {
			_, next.anchor = oldAndNew(c, via.writer, via.reader)
		}
	}
	c.queue = append(c.queue, next)
}

// oldAndNew turns what the writer and the reader have into what the old version
// and the candidate have. It is its own inverse.
func oldAndNew[T any](c *checker, writer, reader T) (old, candidate T) {
	if c.Direction == schema.OldReadsNew {
		return reader, writer
	}
	return writer, reader
}

func (c *checker) undecided() schema.Difference {
	return schema.Difference{
		Rule: schema.Undecided, Path: "#/", Offset: schema.NoOffset,
		Message: fmt.Sprintf("The types of the new schema and of %s pair up in too many ways to compare them all.", c.Old),
		Advice:  "Change the types of fewer fields in one version.",
	}
}
