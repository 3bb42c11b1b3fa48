package protobuf

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/reporter"
	"github.com/bufbuild/protocompile/walk"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// checkAsProtoc applies protoc's rules to the main file, whose tree it may rewrite.
func (l *linker) checkAsProtoc(main *unit) *schema.ParseError {
	text, hasPositions := main.text, !main.isDescriptor
	// Serializers spell out the entries of maps, which protoc takes only in a descriptor.
	if spellsOutEntries(main.file.Messages) {
		l.normalize(main)
		text, hasPositions = syntax.Print(main.file, len(text)), false
	}
	found := map[string]protocompile.SearchResult{main.path: {Source: strings.NewReader(text + l.indirectImports(main))}}
	for _, u := range l.linked {
		if _, isGiven := l.texts[u.path]; isGiven {
			found[u.path] = protocompile.SearchResult{Proto: withJSONNames(l.newBuilder(u).portableFile())}
		}
	}
	compiler := protocompile.Compiler{MaxParallelism: 1, Resolver: protocompile.ResolverFunc(func(path string) (protocompile.SearchResult, error) {
		if result, exists := found[path]; exists {
			return result, nil
		}
		if builtin, exists := builtins[path]; exists {
			return protocompile.SearchResult{Source: strings.NewReader(builtin().text)}, nil
		}
		return protocompile.SearchResult{}, &fs.PathError{Op: "import", Path: path, Err: errors.New("no reference supplies it")}
	})}
	_, err := compiler.Compile(context.Background(), main.path)
	if err == nil {
		return nil
	}
	located, isLocated := errors.AsType[reporter.ErrorWithPos](err)
	if !isLocated {
		return &schema.ParseError{Cause: err.Error()}
	}
	fault, position := &schema.ParseError{Cause: located.Unwrap().Error()}, located.GetPosition()
	if position.Filename != main.path {
		fault.Import = position.Filename
	} else if hasPositions {
		fault.Position = schema.PositionOf(strings.TrimPrefix(text, "\uFEFF"), position.Offset)
	}
	return fault
}

// indirectImports returns statements for the files that u sees through public
// imports. protocompile takes exponential time to follow diamonds of those.
func (l *linker) indirectImports(u *unit) string {
	isIndirect := l.viewFrom(u).visible
	delete(isIndirect, u)
	for _, imported := range u.imports {
		delete(isIndirect, imported)
	}
	var statements syntax.File
	for _, other := range l.linked {
		if isIndirect[other] {
			statements.Imports = append(statements.Imports, syntax.Import{Path: other.path})
		}
	}
	return syntax.Print(&statements, 0)
}

// withJSONNames fills in what protocompile expects of a descriptor. The names are
// made unique, since only the main file is judged.
func withJSONNames(file *descriptorpb.FileDescriptorProto) *descriptorpb.FileDescriptorProto {
	_ = walk.DescriptorProtos(file, func(_ protoreflect.FullName, element proto.Message) error {
		if field, isField := element.(*fieldProto); isField && field.Extendee == nil {
			field.JsonName = field.Name
		}
		return nil
	})
	return file
}

func spellsOutEntries(messages []*syntax.Message) bool {
	for _, message := range messages {
		if message.IsMapEntry() || spellsOutEntries(message.Messages) {
			return true
		}
	}
	return false
}
