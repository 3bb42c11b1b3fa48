package registry

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// Most records are stored as rows of varints and length-prefixed bytes, which load
// about twice as fast as JSON. A later format may add to the end of a row.

type rowWriter []byte

func (w rowWriter) number(n int64) rowWriter { return protowire.AppendVarint(w, uint64(n)) }
func (w rowWriter) flag(set bool) rowWriter {
	return protowire.AppendVarint(w, protowire.EncodeBool(set))
}
func (w rowWriter) text(s string) rowWriter  { return protowire.AppendString(w, s) }
func (w rowWriter) bytes(b []byte) rowWriter { return protowire.AppendBytes(w, b) }

// rowReader remembers the first fault, and reads zero values after it.
type rowReader struct {
	rest []byte
	err  error
}

func (r *rowReader) advance(length int) {
	if length < 0 {
		r.rest, r.err = nil, protowire.ParseError(length)
		return
	}
	r.rest = r.rest[length:]
}

func (r *rowReader) number() int64 {
	n, length := protowire.ConsumeVarint(r.rest)
	r.advance(length)
	return int64(n)
}

func (r *rowReader) bytes() []byte {
	b, length := protowire.ConsumeBytes(r.rest)
	r.advance(length)
	return b
}

func (r *rowReader) flag() bool   { return r.number() != 0 }
func (r *rowReader) text() string { return string(r.bytes()) }

// common reads a text that many rows have.
func (r *rowReader) common() string { return interned(string(r.bytes())) }

func (r *rowReader) fill(fixed []byte) {
	if b := r.bytes(); len(b) == len(fixed) {
		copy(fixed, b)
	} else if r.err == nil {
		r.err = errMalformed
	}
}

var errMalformed = errors.New("malformed")
