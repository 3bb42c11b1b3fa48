package protobuf_test

import (
	"context"
	"encoding/base64"
	"testing"

	udiff "github.com/aymanbagabas/go-udiff"
	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/protoutil"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

const (
	proto3  = "syntax = \"proto3\";\n"
	edition = "edition = \"2023\";\n"
)

func parse(t testing.TB, text string, imports ...schema.Import) *protobuf.Schema {
	t.Helper()
	return parseAs(t, schema.New, text, imports...)
}

func parseAs(t testing.TB, strictness schema.Strictness, text string, imports ...schema.Import) *protobuf.Schema {
	t.Helper()
	parsed, err := protobuf.Parse(schema.Source{Text: text, Imports: imports}, schema.ParseOptions{Strictness: strictness})
	if err != nil {
		t.Fatalf("%v\nin:\n%.300s", err, text)
	}
	return parsed
}

func wantText(t testing.TB, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n%.2000s", what, udiff.Unified("want", "got", want, got))
	}
}

func render(t testing.TB, s schema.Schema, style schema.Style) string {
	t.Helper()
	text, err := s.Render(style)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func revise(t testing.TB, s schema.Schema, text string) *protobuf.Schema {
	t.Helper()
	revised, err := s.Revise(text)
	if err != nil {
		t.Fatalf("%v\nin:\n%.300s", err, text)
	}
	return revised.(*protobuf.Schema)
}

// checkFixedPoints asserts that printing a printed text changes nothing.
func checkFixedPoints(t testing.TB, s *protobuf.Schema) {
	t.Helper()
	canonical := revise(t, s, s.Canonical())
	wantText(t, "canonical of canonical", canonical.Canonical(), s.Canonical())
	wantText(t, "normalized of canonical", canonical.Normalized(), s.Normalized())
	normalized := revise(t, s, s.Normalized())
	wantText(t, "normalized of normalized", normalized.Normalized(), s.Normalized())
}

// compile returns what protocompile makes of a text.
func compile(t testing.TB, text string, imports ...schema.Import) protoreflect.FileDescriptor {
	t.Helper()
	file, err := tryCompiling(text, imports...)
	if err != nil {
		t.Fatalf("protocompile: %v", err)
	}
	return file
}

func tryCompiling(text string, imports ...schema.Import) (protoreflect.FileDescriptor, error) {
	texts := map[string]string{"default": text}
	for _, imported := range imports {
		texts[imported.Name] = imported.Text
	}
	resolver := &protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(texts)}
	files, err := (&protocompile.Compiler{Resolver: protocompile.WithStandardImports(resolver)}).Compile(context.Background(), "default")
	if err != nil {
		return nil, err
	}
	return files[0], nil
}

// asGenerated returns a descriptor in base64 as generated code holds it, which
// is without the JSON names that follow from the fields' names.
func asGenerated(t testing.TB, file protoreflect.FileDescriptor) string {
	t.Helper()
	described := proto.CloneOf(protoutil.ProtoFromFileDescriptor(file))
	var strip func(fields []*descriptorpb.FieldDescriptorProto, messages []*descriptorpb.DescriptorProto)
	strip = func(fields []*descriptorpb.FieldDescriptorProto, messages []*descriptorpb.DescriptorProto) {
		for _, field := range fields {
			if field.GetJsonName() == plainJSONName(t, field.GetName()) {
				field.JsonName = nil
			}
		}
		for _, message := range messages {
			strip(message.Field, message.NestedType)
			strip(message.Extension, nil)
		}
	}
	strip(described.Extension, described.MessageType)
	return encode(t, described)
}

func plainJSONName(t testing.TB, name string) string {
	file, err := protodesc.NewFile(&descriptorpb.FileDescriptorProto{Name: new("f"), MessageType: []*descriptorpb.DescriptorProto{{
		Name:  new("M"),
		Field: []*descriptorpb.FieldDescriptorProto{{Name: &name, Number: new(int32(1)), Type: descriptorpb.FieldDescriptorProto_TYPE_BOOL.Enum()}},
	}}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return file.Messages().Get(0).Fields().Get(0).JSONName()
}

func encode(t testing.TB, file *descriptorpb.FileDescriptorProto) string {
	t.Helper()
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(file)
	if err != nil {
		t.Fatal(err)
	}
	return base64.StdEncoding.EncodeToString(encoded)
}
