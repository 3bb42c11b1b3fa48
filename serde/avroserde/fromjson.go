package avroserde

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// scanner turns JSON into binary. Unlike the codec's own, it refuses a field
// that the schema lacks.
type scanner struct {
	in     jsontext.Decoder
	source bytes.Buffer
	text   []byte
	out    []byte
	// retries is how many more bytes may be read again to find unions' branches.
	retries *int
	budget  int
}

var (
	scanners     = sync.Pool{New: func() any { return new(scanner) }}
	errAmbiguous = errors.New(`too many unions without a branch's name: write {"branch": value}`)
)

func appendBinary(dst []byte, root *node, text []byte) ([]byte, error) {
	return scan(dst, root, text, nil)
}

func scan(dst []byte, root *node, text []byte, retries *int) ([]byte, error) {
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	if s.retries = retries; retries == nil {
		const spare, passes = 1 << 20, 64
		s.budget, s.retries = spare+passes*len(text), &s.budget
	}
	s.text, s.out, s.source = text, dst, *bytes.NewBuffer(text)
	s.in.Reset(&s.source)
	err := s.value(root)
	if errors.Is(err, io.EOF) {
		err = errors.New("there is no JSON value")
	} else if err == nil && len(bytes.TrimSpace(text[s.in.InputOffset():])) > 0 {
		err = errors.New("more text follows the JSON value")
	}
	dst, s.text, s.out = s.out, nil, nil
	return dst, err
}

func (s *scanner) value(n *node) error {
	if s.in.StackDepth() > maxDepth {
		return errTooDeep
	}
	switch next := s.in.PeekKind(); {
	case n.kind == kindUnion:
		return s.union(n)
	case n.kind == kindRecord && next == '{':
		return s.record(n)
	case n.kind == kindMap && next == '{', n.kind == kindArray && next == '[':
		return s.block(n)
	}
	raw, err := s.in.ReadValue()
	if err != nil {
		return err
	}
	return s.scalar(n, raw)
}

func unquote(raw jsontext.Value) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	// The decoder has checked it.
	text, _ := jsontext.AppendUnquote(nil, raw)
	return text
}

func misfit(n *node, raw jsontext.Value) error {
	return fmt.Errorf("%s is not a value of %s", excerpt(raw), n.name)
}

// excerpt shows the start of a JSON value on one line, with nothing that a terminal would obey.
func excerpt(raw jsontext.Value) string {
	if raw.Kind() == '"' {
		return fmt.Sprintf("%.60q", unquote(raw))
	}
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return ' '
	}, fmt.Sprintf("%.60s", []byte(raw)))
}

func (s *scanner) scalar(n *node, raw jsontext.Value) error {
	switch token := raw.Kind(); {
	case n.kind == kindNull && token == 'n':
	case n.kind == kindBoolean && token == 'f':
		s.out = append(s.out, 0)
	case n.kind == kindBoolean && token == 't':
		s.out = append(s.out, 1)
	case (n.kind == kindInt || n.kind == kindLong) && token == '0':
		value, err := strconv.ParseInt(string(raw), 10, 64)
		if err != nil || n.kind == kindInt && value != int64(int32(value)) {
			return misfit(n, raw)
		}
		s.out = appendLong(s.out, value)
	case n.kind == kindFloat || n.kind == kindDouble:
		return s.float(n, raw)
	case n.kind == kindString && token == '"':
		s.sized(unquote(raw))
	case n.kind == kindEnum && token == '"':
		i, ok := n.index[string(unquote(raw))]
		if !ok {
			return misfit(n, raw)
		}
		s.out = appendLong(s.out, i)
	case (n.kind == kindBytes || n.kind == kindFixed) && token == '"':
		return s.byteString(n, raw)
	case n.logical != nil && token == '"':
		return s.logical(n, string(unquote(raw)))
	case n.logical != nil && token == '0':
		return s.logical(n, json.Number(raw))
	default:
		return misfit(n, raw)
	}
	return nil
}

func (s *scanner) sized(data []byte) { s.out = append(appendLong(s.out, len(data)), data...) }

func (s *scanner) logical(n *node, value any) error {
	codec, err := n.logical()
	if err != nil {
		return err
	}
	out, err := codec.AppendEncode(s.out, value)
	if err == nil {
		s.out = out
	}
	return err
}

func (s *scanner) float(n *node, raw jsontext.Value) error {
	text, bits := string(raw), 64
	if text == `"NaN"` || text == `"Infinity"` || text == `"-Infinity"` {
		text = text[1 : len(text)-1]
	}
	if n.kind == kindFloat {
		bits = 32
	}
	value, err := strconv.ParseFloat(text, bits)
	if math.IsNaN(value) {
		// Go's NaN has another bit set than the one that the specification writes.
		value = math.Float64frombits(0x7ff8 << 48)
	}
	switch {
	case err != nil:
		return misfit(n, raw)
	case bits == 32:
		s.out = binary.LittleEndian.AppendUint32(s.out, math.Float32bits(float32(value)))
	default:
		s.out = binary.LittleEndian.AppendUint64(s.out, math.Float64bits(value))
	}
	return nil
}

func (s *scanner) byteString(n *node, raw jsontext.Value) error {
	data := make([]byte, 0, len(raw))
	for _, r := range string(unquote(raw)) {
		if r > math.MaxUint8 {
			return fmt.Errorf("%q stands for no byte: bytes are the characters up to U+00FF", r)
		}
		data = append(data, byte(r))
	}
	switch {
	case n.kind == kindBytes:
		s.sized(data)
	case len(data) == n.size:
		s.out = append(s.out, data...)
	case n.logical != nil && s.logical(n, string(unquote(raw))) == nil:
	default:
		return fmt.Errorf("%s takes %d bytes, not %d", n.name, n.size, len(data))
	}
	return nil
}

func (s *scanner) name() ([]byte, error) {
	raw, err := s.in.ReadValue()
	if err != nil {
		return nil, err
	}
	return unquote(raw), nil
}

func (s *scanner) skipToken() error {
	_, err := s.in.ReadToken()
	return err
}

func (s *scanner) block(n *node) error {
	if err := s.skipToken(); err != nil {
		return err
	}
	start, count := len(s.out), 0
	for ; s.in.PeekKind() != ']' && s.in.PeekKind() != '}'; count++ {
		if n.kind == kindMap {
			key, err := s.name()
			if err != nil {
				return err
			}
			s.sized(key)
		}
		if err := s.value(n.element); err != nil {
			return err
		}
	}
	if count > 0 {
		var head [binary.MaxVarintLen64]byte
		s.out = slices.Insert(s.out, start, appendLong(head[:0], count)...)
	}
	s.out = append(s.out, 0)
	return s.skipToken()
}

func (s *scanner) record(n *node) error {
	if err := s.skipToken(); err != nil {
		return err
	}
	// Fields go straight out while they come in order. The others wait here.
	var waiting map[int][]byte
	next := 0
	for s.in.PeekKind() != '}' {
		name, err := s.name()
		if err != nil {
			return err
		}
		i, ok := n.index[string(name)]
		if !ok {
			return fmt.Errorf("%s has no field %.60q", n.name, name)
		}
		start := len(s.out)
		if err := s.value(n.fields[i].node); err != nil {
			return inField(n.fields[i].fieldName, err)
		}
		if i == next {
			next++
			continue
		}
		if waiting == nil {
			waiting = map[int][]byte{}
		}
		waiting[i], s.out = slices.Clone(s.out[start:]), s.out[:start]
	}
	for ; next < len(n.fields); next++ {
		encoded, isGiven := waiting[next]
		if f := &n.fields[next]; !isGiven {
			if f.encodedDefault == nil {
				return inField(f.fieldName, errors.New("it is missing and has no default"))
			}
			var err error
			if encoded, err = f.encodedDefault(); err != nil {
				return inField(f.fieldName, err)
			}
		}
		s.out = append(s.out, encoded...)
	}
	return s.skipToken()
}

func (s *scanner) union(n *node) error {
	if i, ok := s.taggedBranch(n); ok {
		s.out = appendLong(s.out, i)
		if err := errors.Join(s.skipToken(), s.skipToken()); err != nil {
			return err
		}
		if err := s.value(n.branches[i]); err != nil {
			return err
		}
		if s.in.PeekKind() == '"' {
			return fmt.Errorf("more members follow the branch %s", n.branches[i].name)
		}
		return s.skipToken()
	}
	null, isNullable := n.index["null"]
	switch {
	case isNullable && s.in.PeekKind() == 'n':
		s.out = appendLong(s.out, null)
		return s.skipToken()
	case isNullable && len(n.branches) == 2:
		s.out = appendLong(s.out, 1-null)
		return s.value(n.branches[1-null])
	default:
		return s.firstFittingBranch(n)
	}
}

// taggedBranch looks ahead for an object whose first name is a branch's.
func (s *scanner) taggedBranch(n *node) (int, bool) {
	const space = " \t\r\n"
	if s.in.PeekKind() != '{' {
		return 0, false
	}
	ahead := bytes.TrimLeft(bytes.TrimLeft(s.text[s.in.InputOffset():], ":,"+space)[1:], space)
	ahead, isName := bytes.CutPrefix(ahead, []byte{'"'})
	name, _, _ := bytes.Cut(ahead, []byte{'"'})
	i, ok := n.index[string(name)]
	return i, ok && isName
}

func (s *scanner) firstFittingBranch(n *node) error {
	raw, err := s.in.ReadValue()
	if err != nil {
		return err
	}
	// A float comes last, since it would take a number that another branch holds exactly.
	for _, isFloat := range []bool{false, true} {
		for i, branch := range n.branches {
			if (branch.kind == kindFloat) != isFloat {
				continue
			}
			if *s.retries -= len(raw); *s.retries < 0 {
				return errAmbiguous
			}
			if out, err := scan(appendLong(s.out, i), branch, raw, s.retries); err == nil {
				s.out = out
				return nil
			}
		}
	}
	return fmt.Errorf("%s fits no branch of the union", excerpt(raw))
}
