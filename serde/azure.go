package serde

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/schema"
)

// The Kafka headers of Azure's serializers, for Avro and for JSON.
const (
	ContentTypeHeader = "content-type"
	AzureIDHeader     = "schemaId"
)

const (
	avroContentType = "avro/binary+"
	jsonContentType = "application/json+"
	azureIDSize     = 32
	betaMagic       = "\x00\x00\x00\x00"
	betaPrefixSize  = len(betaMagic) + azureIDSize

	// Azure's Python encoder writes this instead of jsonContentType.
	pythonContentType = "application/json;serialization=Json+"
)

// ContentType hands a deserializer the content type of an Event Hubs message,
// such as "avro/binary+" and an id.
func ContentType(contentType string) Header { return Header{ContentTypeHeader, []byte(contentType)} }

// ContentType returns Azure's content type for a [VersionUUID] and its schema's format.
func (s SchemaID) ContentType(format schema.Format) (string, error) {
	if s.kind != byVersion {
		return "", fmt.Errorf("a content type holds a version's UUID, not schema %s", s)
	}
	contentType, _, err := azureNames(s, format)
	return contentType, err
}

// azureNames returns a version's content type and its Kafka header.
func azureNames(id SchemaID, format schema.Format) (string, Header, error) {
	digits := hex.EncodeToString(id.guid[:])
	switch format {
	case schema.Avro:
		return avroContentType + digits, ContentType(avroContentType + digits), nil
	case schema.JSON:
		return jsonContentType + digits, Header{AzureIDHeader, []byte(digits)}, nil
	}
	return "", Header{}, fmt.Errorf("%w: it is %s, and Azure frames only Avro and JSON", ErrMismatch, format)
}

func azurePrefix(f Framing, id SchemaID, format schema.Format) ([]byte, error) {
	if f == Azure {
		_, header, err := azureNames(id, format)
		return append([]byte{byte(len(header.Value))}, header.Value...), err
	}
	if format != schema.Avro {
		return nil, fmt.Errorf("%w: it is %s, and Azure's beta form frames only Avro", ErrMismatch, format)
	}
	return hex.AppendEncode([]byte(betaMagic), id.guid[:]), nil
}

func (f *Frame) setAzure(format schema.Format, digits []byte) bool {
	var id uuid.UUID
	if len(digits) != azureIDSize {
		return false
	}
	if _, err := hex.Decode(id[:], digits); err != nil {
		return false
	}
	f.ID, f.Framing, f.format = VersionUUID(id), Azure, format
	return true
}

// readAzureHeader passes over what other programs put under the same names.
func (f *Frame) readAzureHeader(h Header, data []byte) error {
	// No JSON text starts with a magic byte, so such a header was left by an earlier hop.
	mayBeJSON := len(data) == 0 || data[0] > glueMagic
	if h.Key == AzureIDHeader {
		f.InHeader = mayBeJSON && f.setAzure(schema.JSON, h.Value)
		return nil
	}
	if len(h.Key) != len(ContentTypeHeader) || !strings.EqualFold(h.Key, ContentTypeHeader) {
		return nil
	}
	if digits, isAvro := bytes.CutPrefix(h.Value, []byte(avroContentType)); isAvro {
		// Bare Avro can look like any prefix, so there is nothing to fall back on.
		if f.InHeader = f.setAzure(schema.Avro, digits); !f.InHeader {
			return fmt.Errorf("%w: the schema id %.64q is not %d hex digits", ErrCorrupt, string(digits), azureIDSize)
		}
	} else if digits, isJSON := bytes.CutPrefix(h.Value, []byte(jsonContentType)); isJSON {
		f.InHeader = mayBeJSON && f.setAzure(schema.JSON, digits)
	} else if digits, isJSON := bytes.CutPrefix(h.Value, []byte(pythonContentType)); isJSON {
		f.InHeader = mayBeJSON && f.setAzure(schema.JSON, digits)
	}
	return nil
}

// readAzurePrefix reads a length byte and a header's value.
func (f *Frame) readAzurePrefix(data []byte) bool {
	end := 1 + int(data[0])
	if len(data) < end {
		return false
	}
	digits, isAvro := bytes.CutPrefix(data[1:end], []byte(avroContentType))
	f.rest = data[end:]
	if isAvro {
		return f.setAzure(schema.Avro, digits)
	}
	return f.setAzure(schema.JSON, digits)
}

func isRandom(id uuid.UUID) bool { return id.Version() == 4 && id.Variant() == uuid.RFC4122 }

// mayBeBeta is a quick test for the version digit of a random UUID, at its place in the beta form.
func mayBeBeta(data []byte) bool {
	return len(data) >= betaPrefixSize && data[len(betaMagic)+12] == '4' && string(data[:len(betaMagic)]) == betaMagic
}

// ReadBetaFrame reads data as [AzureBeta], if it starts with four zero bytes and the
// digits of a random UUID. So may a message of Confluent's with an id from 48 to 102:
// trust the frame only if the registry has that version.
func ReadBetaFrame(data []byte) (f Frame, ok bool) {
	if !mayBeBeta(data) || !f.setAzure(schema.Avro, data[len(betaMagic):betaPrefixSize]) || !isRandom(f.ID.guid) {
		return Frame{}, false
	}
	f.Framing, f.rest = AzureBeta, data[betaPrefixSize:]
	return f, true
}
