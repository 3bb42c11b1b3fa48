package protoserde

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/stempel-registry/stempel/schema/protobuf"
	"github.com/stempel-registry/stempel/serde"
)

// dynamicFile reads and writes the messages of a registered file.
type dynamicFile struct {
	protoreflect.FileDescriptor
	registered *protobuf.Schema
	types      resolver
	locator    locator
	// told is the message that [serde.MessageType] names, or nil.
	told protoreflect.MessageDescriptor
}

// resolver finds extensions, and the types inside an Any.
type resolver struct{ *dynamicpb.Types }

// FindMessageByURL also knows the types that the program links, such as the well-known ones.
func (r resolver) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	if found, err := r.Types.FindMessageByURL(url); err == nil {
		return found, nil
	}
	return protoregistry.GlobalTypes.FindMessageByURL(url)
}

func newDynamicFile(b serde.Binding) (dynamicFile, error) {
	registered, err := parseRegistered(b)
	if err != nil {
		return dynamicFile{}, err
	}
	files := new(protoregistry.Files)
	err = addFile(files, registered.Descriptor())
	file := dynamicFile{FileDescriptor: registered.Descriptor(), registered: registered, types: resolver{dynamicpb.NewTypes(files)}, locator: locatorOf(registered, b.Framing)}
	if b.MessageType != "" {
		// A topic may also hold files without that message.
		file.told, _ = file.named(b.MessageType)
	}
	return file, err
}

func addFile(files *protoregistry.Files, file protoreflect.FileDescriptor) error {
	if _, err := files.FindFileByPath(file.Path()); err == nil || file.IsPlaceholder() {
		return nil
	}
	for i := range file.Imports().Len() {
		if err := addFile(files, file.Imports().Get(i).FileDescriptor); err != nil {
			return err
		}
	}
	return files.RegisterFile(file)
}

func (f dynamicFile) decode(indexes serde.Indexes, payload []byte) (*dynamicpb.Message, error) {
	descriptor, err := f.locator.messageAt(indexes, f.told)
	if err != nil {
		return nil, err
	}
	return f.unmarshal(descriptor, payload)
}

func (f dynamicFile) unmarshal(descriptor protoreflect.MessageDescriptor, payload []byte) (message *dynamicpb.Message, err error) {
	defer refuseOnPanic(&err)
	message = dynamicpb.NewMessage(descriptor)
	return message, proto.UnmarshalOptions{Merge: true, Resolver: f.types}.Unmarshal(payload, message)
}

// refuseOnPanic is deferred wherever the library decodes a dynamic message. It panics
// on a map's entry that has its key a second time, with another wire type.
func refuseOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: the decoder gave up: %v", serde.ErrCorrupt, cause)
	}
}

func (f dynamicFile) named(name string) (protoreflect.MessageDescriptor, error) {
	if f.Messages().Len() == 0 {
		return nil, fmt.Errorf("%w: it declares no message", serde.ErrMismatch)
	}
	if name == "" {
		return f.Messages().Get(0), nil
	}
	for _, candidate := range []string{name, string(f.Package()) + "." + name} {
		if message := findMessage(f, protoreflect.FullName(candidate)); message != nil {
			return message, nil
		}
	}
	return nil, fmt.Errorf("%w: it declares no message %q", serde.ErrMismatch, name)
}

// MessageName returns the full name of the type that a frame's indexes point at.
func MessageName(b serde.Binding, indexes serde.Indexes) (string, error) {
	file, err := newDynamicFile(b)
	if err != nil {
		return "", err
	}
	descriptor, err := file.locator.messageAt(indexes, file.told)
	if err != nil {
		return "", err
	}
	return string(descriptor.FullName()), nil
}
