package avroserde

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

const (
	maxDepth = 1000
	// Nulls and records take no bytes, so the values in a message need a bound
	// of their own. An item without bytes counts as a byte's worth.
	spareValues   = 1 << 19
	valuesPerByte = 64
)

var (
	errTruncated = errors.New("truncated")
	errNotText   = errors.New("a string is not UTF-8")
	errTooMany   = errors.New("it claims far more values than it has bytes")
	errTooDeep   = fmt.Errorf("nested more than %d levels", maxDepth)
)

// fieldError says in which field a fault lies.
type fieldError struct {
	path  string
	cause error
}

func (e *fieldError) Error() string { return fmt.Sprintf("field %s: %v", e.path, e.cause) }
func (e *fieldError) Unwrap() error { return e.cause }

func inField(name string, err error) error {
	const longestPath = 200
	inner, ok := errors.AsType[*fieldError](err)
	if !ok {
		return &fieldError{name, err}
	}
	if len(inner.path) < longestPath {
		inner.path = join(name, inner.path)
	}
	return inner
}

// cursor reads the binary encoding, within bounds, for all that walk a payload.
type cursor struct {
	in []byte
	// values is how many more may follow.
	values int
}

func cursorOf(payload []byte) cursor {
	return cursor{in: payload, values: spareValues + valuesPerByte*len(payload)}
}

func (c *cursor) enter(depth int) error {
	if c.values--; c.values < 0 {
		return errTooMany
	}
	if depth > maxDepth {
		return errTooDeep
	}
	return nil
}

func (c *cursor) long() (int64, error) {
	value, size := binary.Varint(c.in)
	if size == 0 {
		return 0, errTruncated
	} else if size < 0 {
		return 0, errors.New("a number has more than 64 bits")
	}
	c.in = c.in[size:]
	return value, nil
}

func (c *cursor) take(size int64) ([]byte, error) {
	if size < 0 || size > int64(len(c.in)) {
		return nil, fmt.Errorf("%w: a value of %d bytes, with %d left", errTruncated, size, len(c.in))
	}
	taken := c.in[:size]
	c.in = c.in[size:]
	return taken, nil
}

func (c *cursor) sized() ([]byte, error) {
	size, err := c.long()
	if err != nil {
		return nil, err
	}
	return c.take(size)
}

func (c *cursor) choice(count int, what string) (int, error) {
	i, err := c.long()
	if err == nil && (i < 0 || i >= int64(count)) {
		err = fmt.Errorf("%s %d of %d does not exist", what, i, count)
	}
	return int(i), err
}

func (c *cursor) text() ([]byte, error) {
	data, err := c.sized()
	if err == nil && !utf8.Valid(data) {
		err = errNotText
	}
	return data, err
}

// scalar reads a value that holds no others: a number for an int, a long or a
// symbol, and else its bytes.
func (c *cursor) scalar(n *node) (number int64, data []byte, err error) {
	switch n.kind {
	case kindInt, kindLong:
		if number, err = c.long(); n.kind == kindInt && number != int64(int32(number)) {
			err = errors.New("a number is too large for an int")
		}
	case kindEnum:
		var i int
		i, err = c.choice(len(n.symbols), "symbol")
		number = int64(i)
	case kindString:
		data, err = c.text()
	case kindBytes:
		data, err = c.sized()
	case kindBoolean:
		if data, err = c.take(1); err == nil && data[0] > 1 {
			err = fmt.Errorf("%d is not a boolean", data[0])
		}
	default:
		data, err = c.take(int64(n.size))
	}
	return number, data, err
}

// floatOf takes the bytes of a float or a double.
func floatOf(data []byte) float64 {
	if len(data) == 4 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(data))
}

// each calls item at the start of each value of an array or a map, and block, if
// there is one, after each count.
func (c *cursor) each(n *node, block func(count int64), item func(key []byte) error) error {
	for {
		count, err := c.blockCount()
		if err != nil {
			return err
		}
		if block != nil {
			block(count)
		}
		if count == 0 {
			return nil
		}
		for range count {
			var key []byte
			left := len(c.in)
			if n.kind == kindMap {
				if key, err = c.text(); err != nil {
					return err
				}
			}
			if err := item(key); err != nil {
				return err
			}
			if len(c.in) == left {
				c.values -= valuesPerByte
			}
		}
	}
}

func (c *cursor) blockCount() (int64, error) {
	count, err := c.long()
	if count < 0 {
		// A negative count is followed by the block's size in bytes.
		count = -count
		_, err = c.long()
	}
	if count < 0 || count > int64(c.values) {
		return 0, fmt.Errorf("it claims %d items, with %d bytes left", uint64(count), len(c.in))
	}
	return count, err
}

func leftOver(rest []byte) error {
	if len(rest) > 0 {
		return fmt.Errorf("%d bytes follow the value", len(rest))
	}
	return nil
}

func appendLong[I int | int64](dst []byte, value I) []byte {
	return binary.AppendVarint(dst, int64(value))
}
