package avroserde

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unicode/utf8"

	library "github.com/twmb/avro"

	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// The codec writes a string without a look at its bytes, and a number that is too
// large as an infinity. Only the payload shows what it took for a string or a float.

// vetter passes over a payload that the codec has written.
type vetter struct {
	cursor
	hasInfinity bool
}

// encode appends a value, unless the payload would not say what the value does.
func (c compiled) encode(dst []byte, value any) ([]byte, error) {
	out, err := c.codec.AppendEncode(dst, value)
	if err != nil {
		return nil, err
	}
	v := vetter{cursor: cursor{in: out[len(dst):], values: math.MaxInt}}
	if err := v.value(c.root); err != nil || !v.hasInfinity {
		return out, err
	}
	// Its payload is the one to keep: in a union it goes on to a branch that holds the number.
	strict, err := c.strict()
	if err != nil {
		return nil, err
	}
	return strict.AppendEncode(dst, value)
}

func (v *vetter) value(n *node) error {
	switch n.kind {
	case kindRecord:
		for fields := n.fields; ; fields = fields[1:] {
			if fields, v.in = passPlain(fields, v.in); len(fields) == 0 {
				return nil
			}
			if err := v.value(fields[0].node); err != nil {
				return inField(fields[0].fieldName, err)
			}
		}
	case kindUnion:
		i, err := v.choice(len(n.branches), "union branch")
		if err != nil {
			return err
		}
		return v.value(n.branches[i])
	case kindArray, kindMap:
		return v.each(n, nil, func([]byte) error { return v.value(n.element) })
	}
	var left []field
	if left, v.in = passPlain([]field{{node: n}}, v.in); len(left) == 0 {
		return nil
	}
	v.hasInfinity = v.hasInfinity || n.kind == kindFloat || n.kind == kindDouble
	_, _, err := v.scalar(n)
	return err
}

// passPlain steps over fields by their sizes, up to the first that needs a closer
// look: one that holds others, a string that is not UTF-8, or an infinity.
func passPlain(fields []field, in []byte) (left []field, rest []byte) {
	const infinity32, infinity64 = 0xff << 24, 0x7ff << 53 // shifted past the sign
	at := 0
	for i := range fields {
		end := math.MaxInt
		switch n := fields[i].node; n.kind {
		case kindNull:
			end = at
		case kindBoolean:
			end = at + 1
		case kindFloat:
			if at+4 <= len(in) && binary.LittleEndian.Uint32(in[at:])<<1 != infinity32 {
				end = at + 4
			}
		case kindDouble:
			if at+8 <= len(in) && binary.LittleEndian.Uint64(in[at:])<<1 != infinity64 {
				end = at + 8
			}
		case kindInt, kindLong, kindEnum:
			for end = at; end < len(in) && in[end] >= 0x80; {
				end++
			}
			end++
		case kindString, kindBytes:
			size, width := binary.Uvarint(in[at:])
			if data := in[at+max(width, 0):]; width > 0 && size/2 <= uint64(len(data)) && (n.kind == kindBytes || utf8.Valid(data[:size/2])) {
				end = at + width + int(size/2)
			}
		}
		if end > len(in) {
			return fields[i:], in[at:]
		}
		at = end
	}
	return nil, in[at:]
}

// refusingOverflow has a codec tell an infinity that is meant from a number that is too large.
func refusingOverflow(typeName string, bits int) library.CustomType {
	return library.CustomType{AvroType: typeName, Encode: func(value any, _ *library.SchemaNode) (any, error) {
		v := reflect.ValueOf(value)
		for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
			v = v.Elem()
		}
		overflows := v.CanFloat() && bits == 32 && walk.OverflowsFloat(v.Float())
		if v.Kind() == reflect.String { // a json.Number
			_, err := strconv.ParseFloat(v.String(), bits)
			overflows = errors.Is(err, strconv.ErrRange)
		}
		if overflows {
			return nil, fmt.Errorf("a number is too large for a %s", typeName)
		}
		return nil, library.ErrSkipCustomType
	}}
}
