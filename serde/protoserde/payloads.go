package protoserde

import (
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

// Payloads opens the payloads of one registered file, for those who judge or change them.
type Payloads struct{ file dynamicFile }

// NewPayloads parses the registered file.
func NewPayloads(b serde.Binding) (*Payloads, error) {
	file, err := newDynamicFile(b)
	return &Payloads{file}, err
}

// Structure describes the file's fields.
func (p *Payloads) Structure() *schema.Structure { return p.file.registered.Structure() }

// Unmarshal decodes a payload as the type that the indexes name.
func (p *Payloads) Unmarshal(indexes serde.Indexes, payload []byte) (*dynamicpb.Message, error) {
	return p.file.decode(indexes, payload)
}

// UnmarshalAs decodes a payload as one of the messages of [Payloads.File].
func (p *Payloads) UnmarshalAs(message protoreflect.MessageDescriptor, payload []byte) (*dynamicpb.Message, error) {
	return p.file.unmarshal(message, payload)
}

// File describes the registered file.
func (p *Payloads) File() protoreflect.FileDescriptor { return p.file.FileDescriptor }

// Empty returns a new message of the type that the indexes name.
func (p *Payloads) Empty(indexes serde.Indexes) (*dynamicpb.Message, error) {
	descriptor, err := p.file.locator.messageAt(indexes, p.file.told)
	if err != nil {
		return nil, err
	}
	return dynamicpb.NewMessage(descriptor), nil
}

// FieldTags returns the inline tags of all fields and extensions, by full name.
func (p *Payloads) FieldTags() map[string][]string { return p.file.registered.FieldTags() }

// Unpack decodes the content of an Any. It returns nil for a type that is neither
// the schema's nor a well-known one, whose tags therefore cannot be known.
func (p *Payloads) Unpack(url string, content []byte) (protoreflect.Message, error) {
	found, _ := p.file.types.Types.FindMessageByURL(url)
	if found == nil {
		if found, _ = p.file.types.FindMessageByURL(url); found == nil || found.Descriptor().ParentFile().Package() != "google.protobuf" {
			return nil, nil
		}
	}
	return p.file.unmarshal(found.Descriptor(), content)
}
