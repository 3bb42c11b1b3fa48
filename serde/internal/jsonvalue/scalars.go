package jsonvalue

import (
	"bytes"
	"math"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendFloat writes NaN and the infinities as strings.
func AppendFloat(dst []byte, value float64, bits int) []byte {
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

// Unquote takes a valid JSON string. The result may share its bytes.
func Unquote(raw jsontext.Value) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	// The decoder has checked it.
	text, _ := jsontext.AppendUnquote(nil, raw)
	return text
}
