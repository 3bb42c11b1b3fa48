package protobuf

import (
	"math"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// decimal spells a number in base ten, and leaves any other word as it is.
func decimal(word string) string {
	if !syntax.IsNumber(word) || strings.Contains(word, "_") {
		return word
	}
	digits, isNegative := strings.CutPrefix(word, "-")
	if number, err := strconv.ParseUint(digits, 0, 64); err == nil {
		if isNegative {
			return "-" + strconv.FormatUint(number, 10)
		}
		return strconv.FormatUint(number, 10)
	}
	number, err := strconv.ParseFloat(strings.TrimRight(word, "fF"), 64)
	if err != nil {
		return word
	}
	// An exponent is kept where the digits would not fit any integer type, or
	// would be mostly zeros.
	if size := math.Abs(number); size != 0 && (size >= 1<<64 || size < 1e-20) {
		return strings.Replace(formatFloat(number, 64), "+", "", 1)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// formatFloat spells a float with the fewest digits that keep its value.
func formatFloat(number float64, bits int) string {
	switch {
	case math.IsNaN(number):
		return "nan"
	case math.IsInf(number, 1):
		return "inf"
	case math.IsInf(number, -1):
		return "-inf"
	}
	return strconv.FormatFloat(number, 'g', -1, bits)
}
