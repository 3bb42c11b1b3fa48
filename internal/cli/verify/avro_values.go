package verify

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	codec "github.com/twmb/avro"
)

func sizeOfBytes(in []byte) int {
	length, size := binary.Varint(in)
	return size + int(length)
}

func copyEnum(from, to *codec.SchemaNode) avroCopy {
	positions := make([]int, len(from.Symbols))
	for i, symbol := range from.Symbols {
		if positions[i] = slices.Index(to.Symbols, symbol); positions[i] < 0 && to.HasEnumDefault {
			positions[i] = slices.Index(to.Symbols, to.EnumDefault)
		}
	}
	return func(out, in []byte) ([]byte, []byte, bool) {
		symbol, size := binary.Varint(in)
		return binary.AppendVarint(out, int64(positions[symbol])), in[size:], positions[symbol] >= 0
	}
}

func copyBlocks(item avroCopy) avroCopy {
	return func(out, in []byte) (_, _ []byte, ok bool) {
		for {
			count, size := binary.Varint(in)
			if in = in[size:]; count < 0 {
				// The block's size in bytes follows, and would be wrong in the copy.
				_, size = binary.Varint(in)
				count, in = -count, in[size:]
			}
			if out = binary.AppendVarint(out, count); count == 0 {
				return out, in, true
			}
			for range count {
				if out, in, ok = item(out, in); !ok {
					return out, in, false
				}
			}
		}
	}
}

func copyScalar(from, to *codec.SchemaNode) avroCopy {
	size := map[string]int{"boolean": 1, "float": 4, "double": 8, "fixed": from.Size}[from.Type]
	switch {
	case from.Type == "string", from.Type == "bytes":
		needsText := from.Type == "bytes" && to.Type == "string"
		return func(out, in []byte) ([]byte, []byte, bool) {
			length, start := binary.Varint(in)
			end := start + int(length)
			return append(out, in[:end]...), in[end:], !needsText || utf8.Valid(in[start:end])
		}
	case from.Type == "int", from.Type == "long":
		return func(out, in []byte) ([]byte, []byte, bool) {
			number, size := binary.Varint(in)
			switch to.Type {
			case "float":
				return binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(number))), in[size:], true
			case "double":
				return binary.LittleEndian.AppendUint64(out, math.Float64bits(float64(number))), in[size:], true
			}
			return append(out, in[:size]...), in[size:], true
		}
	case from.Type == "float" && to.Type == "double":
		return func(out, in []byte) ([]byte, []byte, bool) {
			number := math.Float32frombits(binary.LittleEndian.Uint32(in))
			return binary.LittleEndian.AppendUint64(out, math.Float64bits(float64(number))), in[size:], true
		}
	}
	return func(out, in []byte) ([]byte, []byte, bool) { return append(out, in[:size]...), in[size:], true }
}
