package protobuf

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// decodeDescriptor returns the descriptor in a base64 text, or else nil. Every
// statement of a .proto text has a character that base64 lacks.
func decodeDescriptor(text string) (*descriptorpb.FileDescriptorProto, *schema.ParseError) {
	text = strings.TrimRight(strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")), "=")
	if text == "" || strings.ContainsAny(text, " ;{") {
		return nil, nil
	}
	encoded, err := base64.RawStdEncoding.DecodeString(text)
	if err != nil {
		return nil, nil
	}
	file := &descriptorpb.FileDescriptorProto{}
	if countParts(file.ProtoReflect().Descriptor(), encoded, protowire.DefaultRecursionLimit) > maxDescriptorParts {
		return nil, &schema.ParseError{Cause: fmt.Sprintf("the descriptor exceeds the limit of %d parts", maxDescriptorParts)}
	}
	// No extension is known here, so all stay in the form in which they came.
	reader := proto.UnmarshalOptions{AllowPartial: true, Resolver: (*protoregistry.Types)(nil)}
	if reader.Unmarshal(encoded, file) != nil || len(file.ProtoReflect().GetUnknown()) == len(encoded) {
		return nil, nil
	}
	return file, nil
}

// countParts counts the messages within an encoded one, without building them.
func countParts(message protoreflect.MessageDescriptor, encoded []byte, levels int) int {
	count := 0
	for len(encoded) > 0 && levels > 0 {
		number, wireType, size := protowire.ConsumeField(encoded)
		if size < 0 {
			break
		}
		if field := message.Fields().ByNumber(number); field != nil && field.Message() != nil && wireType == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(encoded)
			payload, _ := protowire.ConsumeBytes(encoded[tagSize:])
			count += 1 + countParts(field.Message(), payload, levels-1)
		}
		encoded = encoded[size:]
	}
	return count
}

// addDescriptor links a descriptor by way of its text, which is what is stored.
func (l *linker) addDescriptor(path string, file *descriptorpb.FileDescriptorProto, strictness schema.Strictness) (*unit, *schema.ParseError) {
	d := &decoder{source: file, maxDepth: l.maxDepth}
	tree := d.file()
	if d.err != nil {
		return nil, d.err
	}
	for _, imported := range file.Dependency {
		if _, err := l.load(imported); err != nil {
			return nil, err
		}
	}
	before := l.size
	u, err := l.addText(path, syntax.Print(tree, 0), strictness)
	if err == nil && d.hasCustomOptions {
		// Only the linked file tells what its custom options are.
		d.extensions = l.extensionTypes()
		if tree = d.file(); d.err != nil {
			return nil, d.err
		}
		l.forget(u)
		l.size = before
		u, err = l.addText(path, syntax.Print(tree, len(u.text)), strictness)
	}
	if err != nil {
		if err.Import == "" {
			err.Position = schema.Position{}
		}
		return nil, err
	}
	u.isDescriptor = true
	return u, nil
}

// forget takes back the file that was linked last.
func (l *linker) forget(u *unit) {
	l.linked = l.linked[:len(l.linked)-1]
	var forgetIn func(*symbol)
	forgetIn = func(s *symbol) {
		s.declarations = slices.DeleteFunc(s.declarations, func(d *declaration) bool { return d.unit == u })
		for _, child := range s.children {
			forgetIn(child)
		}
	}
	forgetIn(l.packageOf(u))
}
