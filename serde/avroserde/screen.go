package avroserde

import (
	"encoding"
	"encoding/binary"
	"encoding/json"
	"reflect"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// screen looks at the few parts of a Go value that could make its payload unsound.
// That is many times quicker than a [vetter], which is left for values that fail it.
//
// Like the codec, it finds them by their offsets: reflection would add half to the
// time of encoding. Each offset is read only as the type that reflection gave for it.
type screen struct {
	strings, floats []uintptr
	indirect        []indirect
}

// indirect is a pointer, a slice or an array.
type indirect struct {
	offset uintptr
	kind   reflect.Kind
	// length is an array's, and itemSize is in bytes.
	length   int
	itemSize uintptr
	item     screen
}

func (s *screen) isEmpty() bool { return len(s.strings)+len(s.floats)+len(s.indirect) == 0 }

// passes takes the address of a value of the type that s was made for.
func (s *screen) passes(value unsafe.Pointer) bool {
	if !s.holdsText(value) {
		return false
	}
	for _, offset := range s.floats {
		if walk.OverflowsFloat(*(*float64)(unsafe.Add(value, offset))) {
			return false
		}
	}
	for i := range s.indirect {
		if !s.indirect[i].passes(value) {
			return false
		}
	}
	return true
}

// holdsText takes ASCII a word at a time, the last one overlapping. For the usual
// string that costs less than the call of a function.
func (s *screen) holdsText(value unsafe.Pointer) bool {
	const highBits = 0x8080808080808080
	for _, offset := range s.strings {
		text := *(*string)(unsafe.Add(value, offset))
		data := unsafe.Slice(unsafe.StringData(text), len(text))
		var bits uint64
		switch size := len(data); {
		case size >= 16:
			for rest := data; len(rest) > 16; rest = rest[16:] {
				bits |= binary.LittleEndian.Uint64(rest) | binary.LittleEndian.Uint64(rest[8:])
			}
			bits |= binary.LittleEndian.Uint64(data[size-16:]) | binary.LittleEndian.Uint64(data[size-8:])
		case size >= 8:
			bits = binary.LittleEndian.Uint64(data) | binary.LittleEndian.Uint64(data[size-8:])
		case size >= 4:
			bits = uint64(binary.LittleEndian.Uint32(data) | binary.LittleEndian.Uint32(data[size-4:]))
		case size > 0:
			bits = uint64(data[0] | data[size/2] | data[size-1])
		}
		if bits&highBits != 0 && !utf8.ValidString(text) {
			return false
		}
	}
	return true
}

func (in *indirect) passes(holder unsafe.Pointer) bool {
	first, count := unsafe.Add(holder, in.offset), in.length
	switch in.kind {
	case reflect.Pointer:
		first = *(*unsafe.Pointer)(first)
		return first == nil || in.item.passes(first)
	case reflect.Slice:
		// All slices have the same header.
		items := *(*[]byte)(first)
		first, count = unsafe.Pointer(unsafe.SliceData(items)), len(items)
	}
	for i := range uintptr(count) {
		if !in.item.passes(unsafe.Add(first, i*in.itemSize)) {
			return false
		}
	}
	return true
}

type screenBuilder struct {
	// narrows is set if the schema has a float, which not every float64 fits.
	narrows bool
	open    map[reflect.Type]bool
}

// screenOf returns nil if a value does not show all that is written, as with a map
// or a type that writes its own text.
func screenOf(t reflect.Type, root *node) *screen {
	isFloat := func(n *node) bool { return n.kind == kindFloat }
	b, whole := screenBuilder{root.holds(isFloat, map[*node]bool{}), map[reflect.Type]bool{}}, new(screen)
	if !b.add(whole, t, 0) {
		return nil
	}
	return whole
}

func (b screenBuilder) add(s *screen, t reflect.Type, offset uintptr) (ok bool) {
	if t == reflect.TypeFor[time.Time]() {
		return true
	}
	if b.open[t] || t == reflect.TypeFor[json.Number]() || writesItself(t) {
		return false
	}
	b.open[t] = true
	defer delete(b.open, t)
	switch t.Kind() {
	case reflect.Interface, reflect.Map:
		return false
	case reflect.String:
		s.strings = append(s.strings, offset)
	case reflect.Float64:
		if b.narrows {
			s.floats = append(s.floats, offset)
		}
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return b.addIndirect(s, t, offset)
	case reflect.Struct:
		for f := range t.Fields() {
			if (f.IsExported() || f.Anonymous) && !b.add(s, f.Type, offset+f.Offset) {
				return false
			}
		}
	}
	return true
}

func (b screenBuilder) addIndirect(s *screen, t reflect.Type, offset uintptr) (ok bool) {
	in := indirect{offset: offset, kind: t.Kind(), itemSize: t.Elem().Size()}
	if in.kind == reflect.Array {
		in.length = t.Len()
	}
	// Bytes may be written as a string.
	if in.kind != reflect.Pointer && t.Elem().Kind() == reflect.Uint8 || !b.add(&in.item, t.Elem(), 0) {
		return false
	}
	if !in.item.isEmpty() {
		s.indirect = append(s.indirect, in)
	}
	return true
}

func writesItself(t reflect.Type) bool {
	t = reflect.PointerTo(t)
	return t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) || t.Implements(reflect.TypeFor[encoding.TextAppender]())
}

// screened encodes a struct, or a pointer to one.
func screened[T any](c compiled) appender[T] {
	t := reflect.TypeFor[T]()
	s := screenOf(t, c.root)
	switch {
	case s == nil:
		return func(dst []byte, value T) ([]byte, error) { return c.encode(dst, value) }
	case t.Kind() == reflect.Pointer:
		return func(dst []byte, value T) ([]byte, error) {
			return c.encodeScreened(s.passes(unsafe.Pointer(&value)), dst, value)
		}
	}
	// The codec is quicker with an address.
	return func(dst []byte, value T) ([]byte, error) {
		return c.encodeScreened(s.passes(unsafe.Pointer(&value)), dst, &value)
	}
}

func (c *compiled) encodeScreened(isSound bool, dst []byte, value any) ([]byte, error) {
	if isSound {
		return c.codec.AppendEncode(dst, value)
	}
	return c.encode(dst, value)
}
