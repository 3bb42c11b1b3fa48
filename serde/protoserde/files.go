package protoserde

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf"
	"github.com/stempel-registry/stempel/serde"
)

var stored = schema.ParseOptions{Strictness: schema.Stored}

func parseRegistered(b serde.Binding) (*protobuf.Schema, error) {
	if err := b.Expect(schema.Protobuf); err != nil {
		return nil, err
	}
	return protobuf.Parse(b.Registered, stored)
}

// ownFile is a file of the program's, as text.
type ownFile struct {
	file   *serde.File
	parsed *protobuf.Schema
}

// describer holds the imports that are done, by path.
type describer map[string]*serde.File

func describe(file protoreflect.FileDescriptor) (ownFile, error) {
	return describer{}.describe(file)
}

func (d describer) describe(file protoreflect.FileDescriptor) (ownFile, error) {
	described := &serde.File{Name: file.Path()}
	for i := range file.Imports().Len() {
		imported := file.Imports().Get(i)
		if protobuf.IsBuiltin(imported.Path()) || imported.IsPlaceholder() {
			continue
		}
		if d[imported.Path()] == nil {
			own, err := d.describe(imported.FileDescriptor)
			if err != nil {
				return own, err
			}
			d[own.file.Name] = own.file
		}
		described.Imports = append(described.Imports, d[imported.Path()])
	}
	descriptor := protodesc.ToFileDescriptorProto(file)
	dropDefaultJSONNames(descriptor.Extension, descriptor.MessageType)
	encoded, err := proto.Marshal(descriptor)
	if err != nil {
		return ownFile{}, err
	}
	source := schema.Source{Text: base64.StdEncoding.EncodeToString(encoded), Imports: closure(described, map[string]bool{}, nil)}
	parsed, err := protobuf.Parse(source, stored)
	if err != nil {
		return ownFile{}, fmt.Errorf("this program's %s: %w", file.Path(), err)
	}
	// Every registry takes text; not all take a descriptor.
	described.Text = parsed.Canonical()
	// Confluent's Go deserializer cannot parse a map's entry message, which only normalizing folds away.
	if strings.Contains(described.Text, "option map_entry = true;") {
		described.Text = parsed.Normalized()
	}
	return ownFile{described, parsed}, nil
}

// closure appends what a file imports, directly or not, each after its own imports.
func closure(file *serde.File, seen map[string]bool, imports []schema.Import) []schema.Import {
	for _, imported := range file.Imports {
		if !seen[imported.Name] {
			seen[imported.Name] = true
			imports = append(closure(imported, seen, imports), schema.Import{Name: imported.Name, Text: imported.Text})
		}
	}
	return imports
}

// findMessage returns nil unless the file itself declares the message.
func findMessage(file protoreflect.FileDescriptor, name protoreflect.FullName) (message protoreflect.MessageDescriptor) {
	path, inPackage := string(name), true
	if file.Package() != "" {
		path, inPackage = strings.CutPrefix(path, string(file.Package())+".")
	}
	messages := file.Messages()
	for part := range strings.SplitSeq(path, ".") {
		if message = messages.ByName(protoreflect.Name(part)); message == nil || !inPackage {
			return nil
		}
		messages = message.Messages()
	}
	return message
}

// dropDefaultJSONNames removes the names that protoc fills in, as if they were
// options, and that would make the file a new version beside other clients'.
func dropDefaultJSONNames(fields []*descriptorpb.FieldDescriptorProto, messages []*descriptorpb.DescriptorProto) {
	for _, field := range fields {
		words := strings.Split(field.GetName(), "_")
		for i, word := range words {
			if i > 0 && word != "" {
				words[i] = strings.ToUpper(word[:1]) + word[1:]
			}
		}
		if field.GetJsonName() == strings.Join(words, "") {
			field.JsonName = nil
		}
	}
	for _, message := range messages {
		dropDefaultJSONNames(slices.Concat(message.Field, message.Extension), message.NestedType)
	}
}
