package avro

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// name is the name of a record, an enum or a fixed.
type name struct{ full, space, short string }

// qualify reads a name as it is written inside a namespace.
func qualify(written, space string) name {
	switch dot := strings.LastIndexByte(written, '.'); {
	case dot > 0:
		return name{full: written, space: written[:dot], short: written[dot+1:]}
	case dot == 0:
		return name{full: written[1:], short: written[1:]}
	case space == "":
		return name{full: written, short: written}
	default:
		return name{full: space + "." + written, space: space, short: written}
	}
}

// within returns the way to write the name inside a namespace.
func (n name) within(space string) string {
	if n.space == space && kindCalled(n.short) == kindUndefined {
		return n.short
	}
	return n.full
}

// absolute returns a spelling that means n inside a namespace, even if n has none.
func (n name) absolute(space string) string {
	if n.space == "" && space != "" {
		return "." + n.short
	}
	return n.full
}

// identifierFault says what is wrong with an identifier, or returns "".
func identifierFault(identifier string, asciiOnly bool) string {
	if identifier == "" {
		return "it is empty"
	}
	for i, c := range identifier {
		switch {
		case c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z':
		case asciiOnly && c >= utf8.RuneSelf:
			return fmt.Sprintf("it holds %q; use only ASCII letters, digits and underscores", c)
		case unicode.IsDigit(c) && i == 0:
			return "it starts with a digit"
		case !unicode.IsDigit(c) && !unicode.IsLetter(c):
			return fmt.Sprintf("it holds %q; use only letters, digits and underscores", c)
		}
	}
	return ""
}

// clip shortens a user's text for use in a sentence.
func clip(text string) string {
	const limit = 200
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "..."
}
