package jsontree

import (
	"slices"

	"github.com/stempel-registry/stempel/schema"
)

// Printer writes compact JSON byte for byte as Jackson does, because the GUID
// of a schema is a digest of Jackson's output.
type Printer struct {
	// SortKeys orders the keys of every object as Java orders strings.
	SortKeys bool
	// Number, if set, appends a number in another spelling.
	Number func(dst []byte, spelling string) []byte
}

// Append appends the JSON text of n to dst.
func (p Printer) Append(dst []byte, n *Node) []byte {
	switch {
	case n.Kind == String:
		return AppendString(dst, n.Text)
	case n.Kind == Number && p.Number != nil:
		return p.Number(dst, n.Text)
	case n.Kind == Array:
		dst = append(dst, '[')
		for i, item := range n.Items {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = p.Append(dst, item)
		}
		return append(dst, ']')
	case n.Kind == Object:
		members := n.Members
		if p.SortKeys {
			members = SortedMembers(members)
		}
		dst = append(dst, '{')
		for i, member := range members {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = p.Append(append(AppendString(dst, member.Key), ':'), member.Value)
		}
		return append(dst, '}')
	default:
		return append(dst, n.Text...)
	}
}

// SortedMembers returns members in the order that Java gives their keys.
func SortedMembers(members []Member) []Member {
	byKey := func(a, b Member) int { return schema.CompareUTF16(a.Key, b.Key) }
	if !slices.IsSortedFunc(members, byKey) {
		members = slices.Clone(members)
		slices.SortFunc(members, byKey)
	}
	return members
}

// Quote returns text as a JSON string.
func Quote(text string) string { return string(AppendString(nil, text)) }

// AppendString appends text as a JSON string. Jackson spells the escapes of
// control characters in upper case, which no Go encoder does.
func AppendString(dst []byte, text string) []byte {
	const hexDigits = "0123456789ABCDEF"
	dst = append(dst, '"')
	plainFrom := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst = append(dst, text[plainFrom:i]...)
		plainFrom = i + 1
		if letter := shortEscapes[c]; letter != 0 {
			dst = append(dst, '\\', letter)
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&0xf])
		}
	}
	return append(append(dst, text[plainFrom:]...), '"')
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}
