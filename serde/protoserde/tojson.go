package protoserde

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/serde/internal/jsonvalue"
)

// printer turns a payload into JSON, by its [layout].
type printer struct {
	*splitter
	file    *dynamicFile
	out     []byte
	mostOut int
}

func (f *dynamicFile) printByLayout(dst []byte, message protoreflect.MessageDescriptor, payload []byte, mostBytes int) (out []byte, ok bool) {
	p := printer{splitters.Get().(*splitter), f, dst, mostBytes}
	defer p.release()
	ok = p.message(f.layouts.of(message), payload, 0)
	return p.out, ok
}

func (p *printer) message(l *layout, payload []byte, depth int) bool {
	if l.isSpecial {
		text, err := p.file.printByLibrary(p.out[len(p.out):], l.descriptor, payload, p.mostOut)
		p.out = append(p.out, text...)
		return err == nil
	}
	values, ok := p.split(l, payload, depth)
	if !ok {
		return false
	}
	p.out = append(p.out, '{')
	for rest := values; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].slot == rest[0].slot {
			count++
		}
		if !rest[0].isOmitted() && !p.field(rest[:count], depth) {
			return false
		}
		rest = rest[count:]
	}
	p.close('}')
	p.pop(values)
	return true
}

// close takes the place of the comma that follows the last member, if there is one.
func (p *printer) close(bracket byte) {
	if last := len(p.out) - 1; p.out[last] == ',' {
		p.out = p.out[:last]
	}
	p.out = append(p.out, bracket)
}

func (p *printer) field(values []value, depth int) (ok bool) {
	switch p.out = append(p.out, values[0].key...); {
	case values[0].isMap:
		ok = p.entries(values, depth+1)
	case values[0].isRepeated:
		p.out = append(p.out, '[')
		for _, v := range values {
			if !p.value(v, depth) {
				return false
			}
			p.out = append(p.out, ',')
		}
		p.close(']')
		ok = true
	default:
		ok = p.value(values[0], depth)
	}
	p.out = append(p.out, ',')
	return ok
}

func (p *printer) entries(values []value, depth int) bool {
	type entry struct{ key, value value }
	entries := make([]entry, 0, 8)
	for _, v := range values {
		parts, ok := p.split(v.inner(), v.data, depth)
		// Encoders write both, even if they are zero.
		if !ok || len(parts) != 2 {
			return false
		}
		entries = append(entries, entry{parts[0], parts[1]})
		p.pop(parts)
	}
	slices.SortFunc(entries, func(a, b entry) int { return compareKeys(a.key, b.key) })
	p.out = append(p.out, '{')
	for i, e := range entries {
		if i > 0 && compareKeys(entries[i-1].key, e.key) == 0 {
			return false
		}
		p.scalar(e.key, true)
		if p.out = append(p.out, ':'); !p.value(e.value, depth) {
			return false
		}
		p.out = append(p.out, ',')
	}
	p.close('}')
	return true
}

func (p *printer) value(v value, depth int) bool {
	if v.inner == nil {
		p.scalar(v, false)
	} else if !p.message(v.inner(), v.data, depth+1) {
		return false
	}
	return len(p.out) <= p.mostOut
}

func (p *printer) scalar(v value, isKey bool) {
	switch v.kind {
	case protoreflect.StringKind:
		p.out, _ = jsontext.AppendQuote(p.out, v.data) // it is UTF-8
		return
	case protoreflect.BytesKind:
		p.out = append(base64.StdEncoding.AppendEncode(append(p.out, '"'), v.data), '"')
		return
	case protoreflect.FloatKind:
		p.out = jsonvalue.AppendFloat(p.out, float64(math.Float32frombits(uint32(v.number))), 32)
		return
	case protoreflect.DoubleKind:
		p.out = jsonvalue.AppendFloat(p.out, math.Float64frombits(v.number), 64)
		return
	case protoreflect.EnumKind:
		if v.isNull {
			p.out = append(p.out, "null"...)
			return
		} else if named := v.Enum().Values().ByNumber(protoreflect.EnumNumber(v.number)); named != nil {
			p.out = append(append(append(p.out, '"'), named.Name()...), '"')
			return
		}
	}
	bits, isSigned := integerOf(v.kind)
	quote := ""
	if isKey || bits == 64 {
		quote = `"`
	}
	switch p.out = append(p.out, quote...); {
	case v.kind == protoreflect.BoolKind:
		p.out = strconv.AppendBool(p.out, v.number != 0)
	case isSigned:
		p.out = strconv.AppendInt(p.out, int64(v.number), 10)
	default:
		p.out = strconv.AppendUint(p.out, v.number, 10)
	}
	p.out = append(p.out, quote...)
}
