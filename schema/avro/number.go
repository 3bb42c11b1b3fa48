package avro

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// integerOf reads a number that is spelled as an integer and fits in bits.
func integerOf(value *jsontree.Node, bits int) (int64, bool) {
	if !value.Is(jsontree.Number) {
		return 0, false
	}
	n, err := strconv.ParseInt(value.Text, 10, bits)
	return n, err == nil
}

// floatOf reads a number's spelling. One that is too large is infinite.
func floatOf(spelling string) float64 {
	f, _ := strconv.ParseFloat(spelling, 64)
	return f
}

// appendNumber spells a number as Jackson does once it has read it: an integer
// of any size exactly, and all else as a double.
func appendNumber(dst []byte, spelling string) []byte {
	switch {
	case spelling == "-0":
		return append(dst, '0')
	case strings.TrimLeft(spelling, "-0123456789") == "":
		return append(dst, spelling...)
	default:
		return appendJavaFloat(dst, floatOf(spelling), 64)
	}
}

// appendJavaFloat follows Java's Double.toString and Float.toString as they
// are specified since Java 19. What JSON has no number for is quoted.
func appendJavaFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(dst, `"-Infinity"`...)
	case size == 0 || 1e-3 <= size && size < 1e7:
		dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
		if f == math.Trunc(f) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	scientific := strconv.FormatFloat(f, 'e', -1, bits)
	if !strings.Contains(scientific, ".") {
		scientific = strconv.FormatFloat(f, 'e', 1, bits)
	}
	digits, exponent, _ := strings.Cut(scientific, "e")
	dst = append(append(dst, digits...), 'E')
	if exponent[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, strings.TrimLeft(exponent, "+-0")...)
}

var javaDouble = regexp.MustCompile(
	`^[\x00- ]*(?:[+-]?(NaN)|([+-]?Infinity)|([+-]?(?:0[xX][[:xdigit:].]+[pP][+-]?\d+|[\d.]+(?:[eE][+-]?\d+)?))[fFdD]?)[\x00- ]*$`)

// unquoteFloat returns the number that Java's Double.parseDouble makes of a
// string, or else the value as it stands.
func unquoteFloat(value *jsontree.Node) *jsontree.Node {
	if !value.Is(jsontree.String) {
		return value
	}
	parts := javaDouble.FindStringSubmatch(value.Text)
	if parts == nil {
		return value
	}
	f, err := strconv.ParseFloat(parts[1]+parts[2]+parts[3], 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return value
	}
	return &jsontree.Node{Kind: jsontree.Number, Text: strconv.FormatFloat(f, 'e', -1, 64), Start: value.Start, End: value.End}
}
