package serde

import (
	"fmt"

	"github.com/stempel-registry/stempel/schema"
)

// Framing is a vendor's way to name a message's schema. All but Confluent's
// name a version by its UUID, which takes Stempel for a registry.
type Framing byte

// The framings, for [WithFraming]. A deserializer reads them all.
const (
	// Confluent is an id before the payload, or a GUID in a header.
	Confluent Framing = iota
	// Glue is AWS Glue's 18 bytes before the payload.
	Glue
	// GlueZlib is Glue's, with the payload compressed.
	GlueZlib
	// Azure is a content type or a Kafka header, or the same before the payload,
	// as Azure's serializers write for Kafka Streams. It has no form for Protobuf.
	Azure
	// AzureBeta is the prefix of Azure's preview serializers, for Avro only.
	AzureBeta
)

// IsGlue reports whether it is Glue's, compressed or not.
func (f Framing) IsGlue() bool { return f == Glue || f == GlueZlib }

// Prefix returns what stands before the [Indexes] and the payload.
func (f Framing) Prefix(id SchemaID, format schema.Format) ([]byte, error) {
	switch isVersion := id.kind == byVersion; {
	case f == Confluent && isVersion:
		return nil, fmt.Errorf("a prefix of Confluent's holds an id or a GUID, not version %s", id)
	case f == Confluent:
		return id.Append(nil), nil
	case !isVersion:
		return nil, fmt.Errorf("a prefix of Glue's or Azure's holds a version's UUID, not schema %s", id)
	case f.IsGlue():
		return gluePrefix(f, id), nil
	case f == AzureBeta && !isRandom(id.guid):
		return nil, fmt.Errorf("version %s has no random UUID, so readers could not tell the beta form from Confluent's", id)
	}
	return azurePrefix(f, id, format)
}

// Frame is what a key or a value says of its schema.
type Frame struct {
	ID      SchemaID
	Framing Framing
	// InHeader is set if a header names the schema, and the data is bare.
	InHeader bool
	// format is what Azure's framings say that the payload is.
	format schema.Format
	// rest follows the id, in the header if there is one.
	rest []byte
}

// ReadFrame finds the frame of a key or a value: in the last header that names
// a schema for it, or else at its start. Azure's headers speak of the value.
// [AzureBeta] is taken for Confluent's, since only a registry can tell them apart.
func ReadFrame(data []byte, isKey bool, headers ...Header) (Frame, error) {
	var f Frame
	err := f.read(data, isKey, headers)
	return f, err
}

func (f *Frame) read(data []byte, isKey bool, headers []Header) (err error) {
	for i := len(headers) - 1; i >= 0; i-- {
		switch header := &headers[i]; {
		case header.Value == nil:
		case header.Key == confluentHeader(isKey):
			f.InHeader = true
			f.ID, f.rest, err = ConsumeID(header.Value)
		case !isKey:
			err = f.readAzureHeader(*header, data)
		}
		if err != nil {
			return fmt.Errorf("header %s: %w", headers[i].Key, err)
		} else if f.InHeader {
			return nil
		}
	}
	switch {
	case len(data) == 0 || idKind(data[0]) <= byGUID:
		f.ID, f.rest, err = ConsumeID(data)
		return err
	case data[0] == glueMagic:
		return f.readGlue(data)
	case f.readAzurePrefix(data):
		return nil
	}
	return fmt.Errorf("%w: unknown magic byte 0x%02x, where Confluent's serializers write 0x00 or 0x01 and Glue's 0x03, and no content type or header names a schema",
		ErrUnframed, data[0])
}

// Open lends use the indexes and the payload of the data whose frame this is,
// given its schema's format and the most bytes that it may inflate to.
func (f *Frame) Open(data []byte, format schema.Format, limit int, use func(Indexes, []byte) error) error {
	if f.format != "" && f.format != format {
		return fmt.Errorf("%w: it is %s, and the message says that it holds %s", ErrMismatch, format, f.format)
	}
	split := func(payload []byte) (err error) {
		var indexes Indexes
		if format == schema.Protobuf && f.Framing.IsGlue() {
			indexes, payload, err = consumeGlueIndex(payload)
		} else if format == schema.Protobuf {
			indexes, payload, err = ConsumeIndexes(payload)
		}
		if err != nil {
			return err
		}
		if f.InHeader {
			payload = data
		}
		return use(indexes, payload)
	}
	if f.Framing == GlueZlib {
		return inflate(f.rest, limit, split)
	}
	return split(f.rest)
}

// NamesSchema reports whether a deserializer would take a schema from this header.
func (h Header) NamesSchema() bool {
	var f Frame
	return h.Key == KeyHeader || h.Key == ValueHeader || f.readAzureHeader(h, nil) != nil || f.InHeader
}
