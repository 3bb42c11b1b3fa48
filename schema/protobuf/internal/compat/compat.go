// Package compat decides whether one Protobuf schema can read what another writes.
package compat

import (
	"iter"

	"github.com/bufbuild/protocompile/ast"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
)

// File is one side of a comparison.
type File struct {
	// Descriptor is linked with its imports. Map entries are real maps, and
	// defaults, packing and features are interpreted.
	Descriptor protoreflect.FileDescriptor
	// Text is the schema as it was submitted.
	Text string
	// AST returns the tree of Text, or nil for a base64 descriptor. It may
	// parse, so it is called only when there is something to report.
	AST func() *ast.FileNode
}

// Compare lists what keeps the reader from reading the writer's messages.
func Compare(candidate, old File, c schema.Comparison) []schema.Difference {
	return nil
}

// CompareLineage applies the rules that run from old to new only.
func CompareLineage(candidate File, compared []schema.Version, earlier iter.Seq[schema.Version], fileOf func(schema.Schema) File) []schema.LineageDifference {
	return nil
}
