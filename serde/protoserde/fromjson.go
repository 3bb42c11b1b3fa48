package protoserde

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/serde/internal/jsonvalue"
)

// scanner turns JSON into a payload, by its [layout].
type scanner struct {
	file   *dynamicFile
	source bytes.Buffer
	in     jsontext.Decoder
	out    []byte
	// pieces has those of the messages and maps that the scanner is in.
	pieces []piece
}

// piece is the part of the output that one field or one entry of a map takes.
type piece struct {
	start, end int
	// key has only the slot for a field.
	key value
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

func (f *dynamicFile) encodeByLayout(dst []byte, l *layout, text []byte) (out []byte, ok bool) {
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	s.file, s.out, s.pieces, s.source = f, dst, s.pieces[:0], *bytes.NewBuffer(text)
	// Putting the pieces in order finds what comes twice, also under its other name.
	s.in.Reset(&s.source, jsontext.AllowDuplicateNames(true))
	if ok = s.message(l); ok {
		_, err := s.in.ReadToken()
		ok = errors.Is(err, io.EOF)
	}
	out, s.out = s.out, nil
	return out, ok
}

func (s *scanner) takes(kind jsontext.Kind) bool {
	if s.in.PeekKind() != kind {
		return false
	}
	_, err := s.in.ReadToken()
	return err == nil
}

func (s *scanner) message(l *layout) bool {
	if l.isSpecial {
		text, err := s.in.ReadValue()
		if err != nil {
			return false
		}
		out, err := s.file.encodeByLibrary(s.out, l.descriptor, text)
		if err == nil {
			s.out = out
		}
		return err == nil
	}
	if !s.takes('{') || s.in.StackDepth() > deepest {
		return false
	}
	first, required := len(s.pieces), 0
	for !s.takes('}') {
		name, err := s.in.ReadValue()
		if err != nil {
			return false
		}
		field, start := l.byName[string(jsonvalue.Unquote(name))], len(s.out)
		if field == nil || !s.field(field) {
			return false
		}
		if s.pieces = append(s.pieces, piece{start, len(s.out), value{slot: field}}); field.isRequired && len(s.out) > start {
			required++
		}
	}
	return required == l.required && s.arrange(first, func(a, b value) int { return cmp.Compare(a.encoded, b.encoded) })
}

// arrange puts the output of the pieces from first on in order, unless two are equal, and drops them.
func (s *scanner) arrange(first int, compare func(a, b value) int) bool {
	pieces := s.pieces[first:]
	s.pieces = s.pieces[:first]
	isAscending := func() bool {
		for i := 1; i < len(pieces); i++ {
			if compare(pieces[i-1].key, pieces[i].key) >= 0 {
				return false
			}
		}
		return true
	}
	if isAscending() {
		return true
	}
	start, end := pieces[0].start, len(s.out)
	slices.SortFunc(pieces, func(a, b piece) int { return compare(a.key, b.key) })
	for _, p := range pieces {
		s.out = append(s.out, s.out[p.start:p.end]...)
	}
	s.out = append(s.out[:start], s.out[end:]...)
	return isAscending()
}

func (s *scanner) field(field *slot) bool {
	switch {
	case s.in.PeekKind() == 'n' && !field.isNull && (field.inner == nil || field.Message().FullName() != "google.protobuf.Value"):
		return s.takes('n')
	case field.isMap:
		return s.entries(field)
	case !field.isRepeated:
		return s.tagged(field, field.omitsZero)
	case !s.takes('['):
		return false
	case field.isPacked && s.in.PeekKind() != ']':
		return s.sized(field, func() bool {
			for !s.takes(']') {
				v, ok := s.scalar(field)
				if s.out = v.appendTo(s.out); !ok {
					return false
				}
			}
			return true
		})
	}
	for !s.takes(']') {
		if !s.tagged(field, false) {
			return false
		}
	}
	return true
}

func (s *scanner) tagged(field *slot, omitsZero bool) bool {
	if field.inner != nil {
		return s.sized(field, func() bool { return s.message(field.inner()) })
	}
	v, ok := s.scalar(field)
	if !omitsZero || !v.isOmitted() {
		s.out = v.appendTagged(s.out)
	}
	return ok
}

// sized puts a tag and a size before what write appends.
func (s *scanner) sized(field *slot, write func() bool) bool {
	s.out = append(protowire.AppendTag(s.out, field.number, protowire.BytesType), 0)
	start := len(s.out)
	ok := write()
	s.out = slices.Replace(s.out, start-1, start, protowire.AppendVarint(make([]byte, 0, 10), uint64(len(s.out)-start))...)
	return ok
}

func (s *scanner) entries(field *slot) bool {
	keySlot, valueSlot := field.entry()
	if valueSlot == nil || !s.takes('{') {
		return false
	}
	first := len(s.pieces)
	for !s.takes('}') {
		name, err := s.in.ReadValue()
		if err != nil {
			return false
		}
		if keySlot.kind == protoreflect.BoolKind {
			name = jsonvalue.Unquote(name)
		}
		key, ok := parseScalar(keySlot, name)
		start := len(s.out)
		if !ok || !s.sized(field, func() bool {
			// The decoder may reuse the name's bytes.
			key.data, s.out = bytes.Clone(key.data), key.appendTagged(s.out)
			return s.tagged(valueSlot, false)
		}) {
			return false
		}
		s.pieces = append(s.pieces, piece{start, len(s.out), key})
	}
	return s.arrange(first, compareKeys)
}

func (s *scanner) scalar(field *slot) (value, bool) {
	text, err := s.in.ReadValue()
	if err != nil {
		return value{slot: field}, false
	}
	return parseScalar(field, text)
}

func parseScalar(field *slot, text []byte) (v value, ok bool) {
	isQuoted := bytes.HasPrefix(text, []byte(`"`))
	if v.slot = field; isQuoted && field.kind != protoreflect.BoolKind {
		text = jsonvalue.Unquote(text)
	}
	var err error
	switch bits, isSigned := integerOf(field.kind); {
	case field.kind == protoreflect.BoolKind:
		v.number = protowire.EncodeBool(string(text) == "true")
		return v, v.number == 1 || string(text) == "false"
	case field.kind == protoreflect.StringKind:
		v.data = text
		return v, isQuoted
	case field.kind == protoreflect.BytesKind:
		v.data, err = base64.StdEncoding.AppendDecode(nil, text)
		return v, isQuoted && err == nil && len(text)%4 == 0
	case field.kind == protoreflect.EnumKind && isQuoted:
		named := field.Enum().Values().ByName(protoreflect.Name(text))
		if named != nil {
			v.number = uint64(named.Number())
		}
		return v, named != nil
	case field.kind == protoreflect.FloatKind:
		number, err := strconv.ParseFloat(string(text), 32)
		v.number = uint64(math.Float32bits(float32(number)))
		return v, !isQuoted && err == nil
	case field.kind == protoreflect.DoubleKind:
		number, err := strconv.ParseFloat(string(text), 64)
		v.number = math.Float64bits(number)
		return v, !isQuoted && err == nil
	case isSigned:
		var number int64
		number, err = strconv.ParseInt(string(text), 10, bits)
		v.number = uint64(number)
	default:
		v.number, err = strconv.ParseUint(string(text), 10, bits)
	}
	// Between quotes there may be a sign or a zero that JSON does not allow.
	digits := bytes.TrimPrefix(text, []byte("-"))
	return v, err == nil && (len(digits) == 1 || digits[0] >= '1')
}
