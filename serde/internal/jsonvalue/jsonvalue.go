// Package jsonvalue writes Go values as JSON, for the serializer and for the results of rules.
package jsonvalue

import (
	"bytes"
	standard "encoding/json"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	legacy "github.com/go-json-experiment/json/v1"
)

// appender is an encoder that writes to the end of a slice. The standard
// package has the faster encoder, and its successor the faster decoder.
type appender struct {
	encoder *standard.Encoder
	dst     []byte
}

var appenders = sync.Pool{New: func() any {
	a := new(appender)
	a.encoder = standard.NewEncoder(a)
	a.encoder.SetEscapeHTML(false)
	return a
}}

func (a *appender) Write(text []byte) (int, error) {
	a.dst = append(a.dst, bytes.TrimSuffix(text, []byte{'\n'})...)
	return len(text), nil
}

// Append writes a value as encoding/json does, but refuses text that is not UTF-8.
func Append(dst []byte, value any) ([]byte, error) {
	a := appenders.Get().(*appender)
	a.dst = dst
	err := a.encoder.Encode(value)
	message := a.dst
	a.dst = nil
	appenders.Put(a)
	// The encoder puts this escape in the place of a byte that is not UTF-8, and passes
	// on what a type writes for itself. Only the slower one tells them from sound text.
	if payload := message[len(dst):]; err == nil && (bytes.Contains(payload, []byte(`\ufffd`)) || !utf8.Valid(payload)) {
		err = json.MarshalWrite(io.Discard, value, legacy.DefaultOptionsV1(), jsontext.AllowInvalidUTF8(false))
	}
	return message, err
}
