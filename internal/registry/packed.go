package registry

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/s2"
)

// packedText is how a schema's text is held. Texts are most of a registry's
// memory, and S2 takes two fifths off them, for a microsecond a kilobyte on the
// way in and a third of that on the way out.
type packedText string

const (
	// compressedMark, which starts no UTF-8, tells a compressed text from a plain one.
	compressedMark = 0xff
	// Answers with larger texts are soon too large to be cached.
	largestCompressed = 64 << 10
)

// pack copies a text, into blocks unless they are nil.
func pack(blocks *textBlocks, text []byte) packedText {
	if len(text) == 0 || len(text) > largestCompressed && text[0] != compressedMark {
		return packedText(blocks.keepBytes(text))
	}
	scratch := packingRoom.Get().(*[]byte)
	defer packingRoom.Put(scratch)
	room := slices.Grow(append((*scratch)[:0], compressedMark), s2.MaxEncodedLen(len(text)))
	*scratch = room
	return packedText(blocks.keepBytes(room[:1+len(s2.Encode(room[1:cap(room)], text))]))
}

var packingRoom = sync.Pool{New: func() any { return new([]byte) }}

func (p packedText) compressed() (block []byte, ok bool) {
	if p == "" || p[0] != compressedMark {
		return nil, false
	}
	return unsafe.Slice(unsafe.StringData(string(p)), len(p))[1:], true // only read
}

// Text returns the canonical text or, for an imported schema, the text as it came.
// Each call makes it anew.
func (s *Schema) Text() string {
	block, ok := s.text.compressed()
	if !ok {
		return string(s.text)
	}
	text, err := s2.Decode(nil, block)
	if err != nil {
		panic(err) // the block never left this process
	}
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// TextBytes is the length of [Schema.Text].
func (s *Schema) TextBytes() int {
	if block, ok := s.text.compressed(); ok {
		length, _ := s2.DecodedLen(block) // as in Text, it cannot fail
		return length
	}
	return len(s.text)
}
