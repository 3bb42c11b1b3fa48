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
	compressedMark = "\xff"
	// escapeMark, which starts no compressed text, precedes a plain one that starts with a mark.
	escapeMark = compressedMark + "\x00"
	// Answers with larger texts are soon too large to be cached. The bound also keeps
	// a few bytes of a backup from unpacking to gigabytes.
	largestCompressed = 64 << 10
)

func pack(text []byte) packedText {
	if len(text) == 0 || len(text) > largestCompressed {
		if bytes.HasPrefix(text, []byte(compressedMark)) {
			return escapeMark + packedText(text)
		}
		return packedText(text)
	}
	scratch := packingRoom.Get().(*[]byte)
	defer packingRoom.Put(scratch)
	room := slices.Grow(append((*scratch)[:0], compressedMark...), s2.MaxEncodedLen(len(text)))
	*scratch = room
	return packedText(room[:1+len(s2.Encode(room[1:cap(room)], text))])
}

var packingRoom = sync.Pool{New: func() any { return new([]byte) }}

// unpack lends the text of stored bytes to a function, unless they are damaged.
func unpack(stored []byte, use func(text []byte)) error {
	block, compressed := unmarked(stored)
	if !compressed {
		use(block)
		return nil
	}
	if length, err := s2.DecodedLen(block); err != nil || length > largestCompressed {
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

// unmarked returns the plain text or the S2 block in stored bytes.
func unmarked(stored []byte) (_ []byte, compressed bool) {
	if plain, escaped := bytes.CutPrefix(stored, []byte(escapeMark)); escaped {
		return plain, false
	}
	return bytes.CutPrefix(stored, []byte(compressedMark))
}

// readOnly spares a copy of a text, for a function that only reads its bytes.
func readOnly(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// Text returns the canonical text or, for an imported schema, the text as it came.
// Each call makes it anew.
func (s *Schema) Text() string {
	text, compressed := unmarked(readOnly(string(s.text)))
	if compressed {
		var err error
		if text, err = s2.Decode(nil, text); err != nil {
			panic(err) // the block was made here, or unpacked when it was loaded
		}
	}
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// hasText leaves no garbage, unlike a comparison with [Schema.Text].
func (s *Schema) hasText(text string) (same bool) {
	return unpack(readOnly(string(s.text)), func(held []byte) { same = string(held) == text }) == nil && same
}

// TextBytes is the length of [Schema.Text].
func (s *Schema) TextBytes() int {
	held, compressed := unmarked(readOnly(string(s.text)))
	if !compressed {
		return len(held)
	}
	length, _ := s2.DecodedLen(held) // as in Text, it cannot fail
	return length
}
