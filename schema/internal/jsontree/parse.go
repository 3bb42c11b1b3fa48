package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/schema"
)

// MaxNumberLength is also Jackson's limit; it keeps exact arithmetic cheap.
const MaxNumberLength = 1000

// A value costs about 100 bytes in the tree, and as few as 2 in the text. The
// limit must not depend on the text's size: what is stored is more compact.
const maxValues = 1 << 20

const byteOrderMark = "\ufeff"

// Options tunes [Parse].
type Options struct {
	MaxDepth int
	// Comments allows /* */ and // comments, as Avro's parser does.
	Comments bool
}

// Parse reads one JSON value. Of repeated keys the last value is kept, in the
// place of the first. An error is a *schema.ParseError.
func Parse(text string, options Options) (*Node, error) {
	p := parsers.Get().(*parser)
	defer p.release()
	p.text, p.maxDepth, p.values = text, options.MaxDepth, 0
	p.input.WriteString(text)
	if strings.HasPrefix(text, byteOrderMark) {
		blank(p.input.Bytes()[:len(byteOrderMark)])
	}
	if options.Comments && strings.Contains(text, "/") {
		blankComments(p.input.Bytes())
	}
	p.decoder.Reset(&p.input, jsontext.AllowDuplicateNames(true))
	root, err := p.value(1)
	if err != nil {
		return nil, p.located(err)
	}
	if rest := bytes.TrimLeft(p.decoder.UnreadBuffer(), " \t\r\n"); len(rest) > 0 {
		return nil, schema.ErrorAt(text, len(text)-len(rest), "text goes on after the JSON value")
	}
	return root, nil
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

type parser struct {
	text     string
	maxDepth int
	values   int
	input    bytes.Buffer
	decoder  jsontext.Decoder
	// nodes is handed out one by one, to spare an allocation for each.
	nodes []Node
	// items and members hold the children of all open arrays and objects.
	items   []*Node
	members []Member
}

func (p *parser) release() {
	const largestKept = 256 << 10
	if len(p.text) > largestKept {
		return
	}
	clear(p.items)
	clear(p.members)
	p.text, p.nodes, p.items, p.members = "", nil, p.items[:0], p.members[:0]
	p.input.Reset()
	parsers.Put(p)
}

func (p *parser) newNode(kind Kind, start int) *Node {
	if len(p.nodes) == 0 {
		const bytesPerNode, largestBlock = 24, 256
		p.nodes = make([]Node, min((len(p.text)-start)/bytesPerNode+2, largestBlock))
	}
	node := &p.nodes[0]
	p.nodes = p.nodes[1:]
	node.Kind, node.Start = kind, start
	return node
}

func (p *parser) offset() int { return int(p.decoder.InputOffset()) }

func (p *parser) value(depth int) (*Node, error) {
	if p.values++; p.values > maxValues {
		return nil, schema.ErrorAt(p.text, p.offset(), fmt.Sprintf("the text holds more than the limit of %d JSON values", maxValues))
	}
	next := p.decoder.PeekKind()
	if next != '{' && next != '[' {
		return p.scalar()
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return nil, err
	}
	start := p.offset() - 1
	if depth > p.maxDepth {
		return nil, schema.ErrorAt(p.text, start, fmt.Sprintf("nesting is deeper than the limit of %d levels", p.maxDepth))
	}
	var node *Node
	var err error
	if next == '{' {
		node = p.newNode(Object, start)
		node.Members, err = p.readMembers(depth)
	} else {
		node = p.newNode(Array, start)
		node.Items, err = p.readItems(depth)
	}
	if err == nil {
		_, err = p.decoder.ReadToken()
	}
	node.End = p.offset()
	return node, err
}

func (p *parser) scalar() (*Node, error) {
	text, start, err := p.readText()
	if err != nil {
		return nil, err
	}
	kind := Number
	switch p.text[start] {
	case '"':
		kind = String
	case 't', 'f':
		kind = Bool
	case 'n':
		kind = Null
	}
	if kind == Number && len(text) > MaxNumberLength {
		return nil, schema.ErrorAt(p.text, start, fmt.Sprintf("a number is longer than the limit of %d characters", MaxNumberLength))
	}
	node := p.newNode(kind, start)
	node.Text, node.End = text, p.offset()
	return node, nil
}

// readText reads a scalar or a key. The result shares the memory of p.text
// unless it has escapes.
func (p *parser) readText() (text string, start int, err error) {
	raw, err := p.decoder.ReadValue()
	if err != nil {
		return "", 0, err
	}
	end := p.offset()
	start = end - len(raw)
	switch {
	case raw[0] != '"':
		return p.text[start:end], start, nil
	case bytes.IndexByte(raw, '\\') < 0:
		return p.text[start+1 : end-1], start, nil
	}
	unquoted, err := jsontext.AppendUnquote(nil, raw)
	return string(unquoted), start, err
}

func (p *parser) readItems(depth int) ([]*Node, error) {
	first := len(p.items)
	for p.decoder.PeekKind() != ']' {
		item, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		p.items = append(p.items, item)
	}
	return popFrom(&p.items, first), nil
}

func (p *parser) readMembers(depth int) ([]Member, error) {
	first := len(p.members)
	for p.decoder.PeekKind() != '}' {
		key, start, err := p.readText()
		if err != nil {
			return nil, err
		}
		value, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		p.members = append(p.members, Member{Key: key, Start: start, Value: value})
	}
	return withoutRepeats(popFrom(&p.members, first)), nil
}

func popFrom[T any](stack *[]T, first int) []T {
	top := (*stack)[first:]
	popped := append([]T(nil), top...)
	clear(top)
	*stack = (*stack)[:first]
	return popped
}

func withoutRepeats(members []Member) []Member {
	const scanLimit = 16
	var places map[string]int
	if len(members) > scanLimit {
		places = make(map[string]int, len(members))
	}
	kept := members[:0]
	for _, member := range members {
		place, repeated := places[member.Key]
		if places == nil {
			place = slices.IndexFunc(kept, func(m Member) bool { return m.Key == member.Key })
			repeated = place >= 0
		}
		if repeated {
			kept[place] = member
			continue
		}
		if places != nil {
			places[member.Key] = len(kept)
		}
		kept = append(kept, member)
	}
	return kept
}

func (p *parser) located(err error) error {
	if errors.Is(err, io.EOF) {
		return schema.ErrorAt(p.text, len(p.text), "the text holds no JSON value")
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return schema.ErrorAt(p.text, len(p.text), "invalid JSON: the text ends too early")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return schema.ErrorAt(p.text, int(syntax.ByteOffset), "invalid JSON: "+syntax.Err.Error())
	}
	return err
}
