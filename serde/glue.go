package serde

import (
	"encoding/binary"
	"fmt"
	"math"
)

const (
	glueMagic      = 0x03
	gluePlain      = 0x00
	glueCompressed = 0x05
	glueHeaderSize = 18
)

func gluePrefix(f Framing, id SchemaID) []byte {
	compression := byte(gluePlain)
	if f == GlueZlib {
		compression = glueCompressed
	}
	return append([]byte{glueMagic, compression}, id.guid[:]...)
}

func (f *Frame) readGlue(data []byte) error {
	switch {
	case len(data) < glueHeaderSize:
		return fmt.Errorf("%w: truncated within Glue's header, after %d of %d bytes", ErrCorrupt, len(data), glueHeaderSize)
	case data[1] == gluePlain:
		f.Framing = Glue
	case data[1] == glueCompressed:
		f.Framing = GlueZlib
	default:
		return fmt.Errorf("%w: unknown compression 0x%02x in Glue's header, which has 0x00 for none and 0x05 for zlib", ErrCorrupt, data[1])
	}
	f.ID, f.rest = VersionUUID([16]byte(data[2:])), data[glueHeaderSize:]
	return nil
}

// GlueIndex encodes a message type's rank among all that its file declares,
// nested ones and map entries included, sorted by full name.
func GlueIndex(rank int) Indexes { return binary.AppendUvarint(nil, uint64(rank)) }

// Rank decodes a [GlueIndex].
func (x Indexes) Rank() int {
	rank, _ := binary.Uvarint(x)
	return int(rank)
}

func consumeGlueIndex(data []byte) (index Indexes, rest []byte, err error) {
	rank, size := binary.Uvarint(data)
	if size <= 0 || rank > math.MaxInt32 {
		return nil, nil, fmt.Errorf("%w: the message index is truncated or out of range", ErrCorrupt)
	}
	return data[:size], data[size:], nil
}
