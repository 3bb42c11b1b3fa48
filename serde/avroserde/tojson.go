package avroserde

import (
	"math"
	"strconv"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/serde"
)

// printer turns binary into JSON in one pass, with no values in between.
type printer struct {
	cursor
	out     []byte
	mostOut int
}

func appendJSON(dst []byte, root *node, payload []byte) ([]byte, error) {
	return appendJSONUpTo(math.MaxInt, dst, root, payload)
}

func appendJSONUpTo(mostBytes int, dst []byte, root *node, payload []byte) ([]byte, error) {
	p := printer{cursor: cursorOf(payload), out: dst, mostOut: mostBytes}
	if err := p.value(root, 0); err != nil {
		return dst, err
	}
	return p.out, leftOver(p.in)
}

func (p *printer) value(n *node, depth int) error {
	if err := p.enter(depth); err != nil {
		return err
	}
	if len(p.out) > p.mostOut {
		return serde.ErrTooLarge
	}
	switch n.kind {
	case kindUnion:
		return p.union(n, depth)
	case kindRecord:
		return p.record(n, depth)
	case kindArray, kindMap:
		return p.collection(n, depth)
	case kindString:
		return p.quoted()
	}
	number, data, err := p.scalar(n)
	if err != nil {
		return err
	}
	switch n.kind {
	case kindNull:
		p.out = append(p.out, "null"...)
	case kindBoolean:
		p.out = strconv.AppendBool(p.out, data[0] == 1)
	case kindInt, kindLong:
		p.out = strconv.AppendInt(p.out, number, 10)
	case kindFloat, kindDouble:
		p.out = appendFloat(p.out, floatOf(data), 8*len(data))
	case kindEnum:
		p.out, err = jsontext.AppendQuote(p.out, n.symbols[number])
	default:
		p.out = appendByteString(p.out, data)
	}
	return err
}

// quoted leaves it to the quoting to look at a string's bytes.
func (p *printer) quoted() error {
	data, err := p.sized()
	if err != nil {
		return err
	}
	if p.out, err = jsontext.AppendQuote(p.out, data); err != nil {
		return errNotText
	}
	return nil
}

func (p *printer) union(n *node, depth int) error {
	i, err := p.choice(len(n.branches), "union branch")
	if err != nil {
		return err
	}
	branch := n.branches[i]
	if branch.kind == kindNull {
		return p.value(branch, depth)
	}
	p.out = append(append(p.out, '{'), branch.key...)
	err = p.value(branch, depth+1)
	p.out = append(p.out, '}')
	return err
}

func (p *printer) record(n *node, depth int) error {
	p.out = append(p.out, '{')
	for i := range n.fields {
		f := &n.fields[i]
		if i > 0 {
			p.out = append(p.out, ',')
		}
		p.out = append(p.out, f.fieldKey...)
		if err := p.value(f.node, depth+1); err != nil {
			return inField(f.fieldName, err)
		}
	}
	p.out = append(p.out, '}')
	return nil
}

func (p *printer) collection(n *node, depth int) error {
	brackets := "[]"
	if n.kind == kindMap {
		brackets = "{}"
	}
	p.out = append(p.out, brackets[0])
	start := len(p.out)
	err := p.each(n, nil, func(key []byte) error {
		if len(p.out) > start {
			p.out = append(p.out, ',')
		}
		if n.kind == kindMap {
			p.out = appendKey(p.out, key)
		}
		return p.value(n.element, depth+1)
	})
	p.out = append(p.out, brackets[1])
	return err
}

func appendFloat(dst []byte, value float64, bits int) []byte {
	switch {
	case math.IsNaN(value):
		return append(dst, `"NaN"`...)
	case math.IsInf(value, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(value, -1):
		return append(dst, `"-Infinity"`...)
	default:
		return jsontext.AppendFloat(dst, value, bits)
	}
}

func appendByteString(dst, data []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for _, b := range data {
		if b < ' ' || b >= unicode.MaxASCII || b == '"' || b == '\\' {
			dst = append(dst, '\\', 'u', '0', '0', hex[b>>4], hex[b&0xf])
		} else {
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}

// appendKey takes a name that is UTF-8.
func appendKey[Text string | []byte](dst []byte, name Text) []byte {
	dst, _ = jsontext.AppendQuote(dst, name)
	return append(dst, ':')
}
