package serde

import (
	"encoding/binary"
	"fmt"
	"math"
)

// Indexes locates a Protobuf message type in its file, in the encoding of the
// frame: [IndexesOf] for Confluent's, [GlueIndex] for Glue's. It is empty for the other formats.
type Indexes []byte

// IndexesOf encodes the positions of a message type, from top level to nested.
func IndexesOf(positions ...int) Indexes {
	if len(positions) == 1 && positions[0] == 0 {
		return Indexes{0}
	}
	encoded := binary.AppendVarint(nil, int64(len(positions)))
	for _, position := range positions {
		encoded = binary.AppendVarint(encoded, int64(position))
	}
	return encoded
}

// ConsumeIndexes splits Confluent's indexes from what follows them.
func ConsumeIndexes(data []byte) (indexes Indexes, rest []byte, err error) {
	if len(data) > 0 && data[0] == 0 {
		return data[:1], data[1:], nil
	}
	count, end := binary.Varint(data)
	if end <= 0 {
		return nil, nil, fmt.Errorf("%w: truncated before the message indexes", ErrCorrupt)
	}
	if count < 0 || count > int64(len(data)-end) {
		return nil, nil, fmt.Errorf("%w: it claims %d message indexes in %d bytes", ErrCorrupt, count, len(data)-end)
	}
	for range count {
		position, size := binary.Varint(data[end:])
		if size <= 0 || position < 0 || position > math.MaxInt32 {
			return nil, nil, fmt.Errorf("%w: a message index is truncated or out of range", ErrCorrupt)
		}
		end += size
	}
	return data[:end], data[end:], nil
}

// Positions yields the positions, from top level to nested.
func (x Indexes) Positions(yield func(int) bool) {
	count, end := binary.Varint(x)
	if count == 0 {
		yield(0)
	}
	for ; count > 0 && end > 0; count-- {
		position, size := binary.Varint(x[end:])
		if size <= 0 || !yield(int(position)) {
			return
		}
		end += size
	}
}
