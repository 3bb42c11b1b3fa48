package jsonschema

import (
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

func (s *Schema) print(sortKeys bool) string {
	printer := jsontree.Printer{SortKeys: sortKeys, Number: appendNumber}
	return string(printer.Append(make([]byte, 0, len(s.source.Text)), s.tree))
}

// appendNumber keeps the author's spelling where Java's is too long to read back.
func appendNumber(dst []byte, spelling string) []byte {
	if respelled := appendJavaNumber(dst, spelling); len(respelled)-len(dst) <= jsontree.MaxNumberLength {
		return respelled
	}
	return append(dst, spelling...)
}

// appendJavaNumber spells a number as Java prints a BigInteger or BigDecimal:
// trailing zeros stay, and a negative zero loses its sign.
func appendJavaNumber(dst []byte, spelling string) []byte {
	mantissa, exponent := spelling, int64(0)
	if at := strings.IndexAny(spelling, "eE"); at >= 0 {
		parsed, err := strconv.ParseInt(spelling[at+1:], 10, 32)
		if err != nil {
			return append(dst, spelling...) // Java cannot read it at all.
		}
		mantissa, exponent = spelling[:at], parsed
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		digits = "0"
	} else if negative {
		dst = append(dst, '-')
	}
	return appendBigDecimal(dst, digits, int64(len(fraction))-exponent)
}

// appendBigDecimal follows the documentation of BigDecimal.toString.
func appendBigDecimal(dst []byte, digits string, scale int64) []byte {
	const smallestPlainExponent = -6
	point := int64(len(digits)) - scale
	switch exponent := point - 1; {
	case scale == 0:
		return append(dst, digits...)
	case scale < 0 || exponent < smallestPlainExponent:
		dst = append(dst, digits[0])
		if len(digits) > 1 {
			dst = append(append(dst, '.'), digits[1:]...)
		}
		dst = append(dst, 'E')
		if exponent >= 0 {
			dst = append(dst, '+')
		}
		return strconv.AppendInt(dst, exponent, 10)
	case point > 0:
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	default:
		return append(append(append(dst, "0."...), strings.Repeat("0", int(-point))...), digits...)
	}
}
