package serde

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/google/uuid"
)

// The names of the headers that hold a frame of Confluent's.
const (
	KeyHeader   = "__key_schema_id"
	ValueHeader = "__value_schema_id"
)

func confluentHeader(isKey bool) string {
	if isKey {
		return KeyHeader
	}
	return ValueHeader
}

// Header is a record's header. It converts to and from those of franz-go,
// kafka-go and confluent-kafka-go.
type Header struct {
	Key   string
	Value []byte
}

// idKind is a frame's first byte, which says what follows.
type idKind byte

const (
	byNumber  idKind = 0
	byGUID    idKind = 1
	byVersion idKind = glueMagic
)

// SchemaID is how a frame names its schema: by an id, by a GUID, or by the
// UUID of a version that holds it.
type SchemaID struct {
	guid   uuid.UUID
	number int32
	kind   idKind
}

// ID names a schema by its id.
func ID(id int32) SchemaID { return SchemaID{kind: byNumber, number: id} }

// GUID names a schema by its GUID.
func GUID(guid [16]byte) SchemaID { return SchemaID{kind: byGUID, guid: guid} }

// VersionUUID names a schema by a version's UUID, which is Glue's and Azure's id.
func VersionUUID(id [16]byte) SchemaID { return SchemaID{kind: byVersion, guid: id} }

// ID returns the id, if the schema is named by one.
func (s SchemaID) ID() (id int, ok bool) { return int(s.number), s.kind == byNumber }

// UUID returns the GUID or the version's UUID, and zero for a schema that is named by an id.
func (s SchemaID) UUID() [16]byte { return s.guid }

// String returns the id in decimal, or the GUID or UUID.
func (s SchemaID) String() string {
	if s.kind != byNumber {
		return s.guid.String()
	}
	return strconv.Itoa(int(s.number))
}

// Append appends the magic byte and the id or GUID; for a version's UUID, Glue's header.
func (s SchemaID) Append(dst []byte) []byte {
	if s.kind == byVersion {
		return append(dst, gluePrefix(Glue, s)...)
	}
	if dst = append(dst, byte(s.kind)); s.kind == byGUID {
		return append(dst, s.guid[:]...)
	}
	return binary.BigEndian.AppendUint32(dst, uint32(s.number))
}

// ConsumeID reads Confluent's prefix, or its header's value. For Protobuf the
// rest begins with [Indexes]. [ReadFrame] reads every framing.
func ConsumeID(frame []byte) (id SchemaID, rest []byte, err error) {
	const numberEnd, guidEnd = 5, 17
	switch {
	case len(frame) == 0:
		return id, nil, fmt.Errorf("%w: it is empty", ErrUnframed)
	case idKind(frame[0]) == byNumber && len(frame) >= numberEnd:
		number := binary.BigEndian.Uint32(frame[1:])
		if number > math.MaxInt32 {
			return id, nil, fmt.Errorf("%w: schema id %d is negative", ErrCorrupt, int32(number))
		}
		return ID(int32(number)), frame[numberEnd:], nil
	case idKind(frame[0]) == byGUID && len(frame) >= guidEnd:
		return GUID([16]byte(frame[1:])), frame[guidEnd:], nil
	case idKind(frame[0]) <= byGUID:
		return id, nil, fmt.Errorf("%w: truncated within the schema id, after %d bytes", ErrCorrupt, len(frame))
	default:
		return id, nil, fmt.Errorf("%w: unknown magic byte 0x%02x, where Confluent's serializers write 0x00 or 0x01", ErrUnframed, frame[0])
	}
}
