package registry

import (
	"bytes"
	"slices"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/s2"
)

// packedText is how a text is held, in memory and in the store. Texts are most of
// both, and S2 takes two fifths off them, for a microsecond a kilobyte on the way
// in and a third of that on the way out.
type packedText string

const (
	// compressedMark, which starts no UTF-8, tells a compressed text from a plain one.
	compressedMark = 0xff
	// Answers with larger texts are soon too large to be cached.
	largestCompressed = 64 << 10
	// mostSwelling keeps a few bytes of a backup from unpacking to gigabytes.
	mostSwelling = 64
)

func pack(text []byte) packedText {
	if len(text) == 0 || len(text) > largestCompressed && text[0] != compressedMark {
		return packedText(text)
	}
	scratch := packingRoom.Get().(*[]byte)
	defer packingRoom.Put(scratch)
	room := slices.Grow(append((*scratch)[:0], compressedMark), s2.MaxEncodedLen(len(text)))
	*scratch = room
	return packedText(room[:1+len(s2.Encode(room[1:cap(room)], text))])
}

var packingRoom = sync.Pool{New: func() any { return new([]byte) }}

// unpack lends the text of stored bytes to a function, unless they are damaged.
func unpack(stored []byte, use func(text []byte)) error {
	block, compressed := bytes.CutPrefix(stored, []byte{compressedMark})
	if !compressed {
		use(stored)
		return nil
	}
	if length, err := s2.DecodedLen(block); err != nil || length > max(largestCompressed, mostSwelling*len(block)) {
		return errMalformed
	}
	scratch := packingRoom.Get().(*[]byte)
	defer packingRoom.Put(scratch)
	text, err := s2.Decode(*scratch, block)
	if err == nil {
		*scratch = text
		use(text)
	}
	return err
}

func (p packedText) compressed() (block []byte, ok bool) {
	if p == "" || p[0] != compressedMark {
		return nil, false
	}
	return readOnly(string(p[1:])), true
}

// readOnly spares a copy of a text, for a function that only reads its bytes.
func readOnly(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// Text returns the canonical text or, for an imported schema, the text as it came.
// Each call makes it anew.
func (s *Schema) Text() string {
	block, ok := s.text.compressed()
	if !ok {
		return string(s.text)
	}
	text, err := s2.Decode(nil, block)
	if err != nil {
		panic(err) // the block was made here, or unpacked when it was loaded
	}
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// hasText leaves no garbage, unlike a comparison with [Schema.Text].
func (s *Schema) hasText(text string) (same bool) {
	return unpack(readOnly(string(s.text)), func(held []byte) { same = string(held) == text }) == nil && same
}

// TextBytes is the length of [Schema.Text].
func (s *Schema) TextBytes() int {
	if block, ok := s.text.compressed(); ok {
		length, _ := s2.DecodedLen(block) // as in Text, it cannot fail
		return length
	}
	return len(s.text)
}
