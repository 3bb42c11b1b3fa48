package web

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// indentJSON keeps each value's spelling, and stops at mostBytes: deep nesting makes
// indents far larger than the text. What is not JSON stays as it is.
func indentJSON(text string, mostBytes int) (indented string, isCut bool) {
	var out strings.Builder
	lenient := jsontext.AllowDuplicateNames(true)
	decoder := jsontext.NewDecoder(strings.NewReader(text), lenient)
	encoder := jsontext.NewEncoder(&out, lenient, jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true))
	for out.Len() <= mostBytes {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil || encoder.WriteToken(token) != nil {
			return cutText(text, mostBytes)
		}
	}
	return cutText(strings.TrimSuffix(out.String(), "\n"), mostBytes)
}

func cutText(text string, mostBytes int) (_ string, isCut bool) {
	if len(text) <= mostBytes {
		return text, false
	}
	return strings.ToValidUTF8(text[:mostBytes], "") + "…", true
}
