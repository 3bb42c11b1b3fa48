package jsonserde

import (
	"bytes"
	standard "encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	legacy "github.com/go-json-experiment/json/v1"

	"github.com/stempel-registry/stempel/serde"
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

func appendValue(dst []byte, value any) ([]byte, error) {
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

// unmarshalOptions give tags and types the meaning that they have in encoding/json.
func unmarshalOptions[T any]() json.Options {
	options := json.JoinOptions(
		json.MatchCaseInsensitiveNames(true), legacy.MatchCaseSensitiveDelimiter(true), legacy.FormatDurationAsNano(true),
		legacy.FormatByteArrayAsArray(true), legacy.FormatBytesWithLegacySemantics(true), legacy.StringifyWithLegacySemantics(true),
	)
	if holdsInterface(reflect.TypeFor[T](), map[reflect.Type]bool{}) {
		return json.JoinOptions(options, json.WithUnmarshalers(exactNumbers))
	}
	return options
}

// exactNumbers keeps the digits that a float64 would lose.
var exactNumbers = json.UnmarshalFromFunc(func(in *jsontext.Decoder, into *any) error {
	if in.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	raw, err := in.ReadValue()
	*into = standard.Number(raw)
	return err
})

func holdsInterface(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return holdsInterface(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if holdsInterface(field.Type, seen) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Interface
}

// blame tells a type that cannot hold a sound message from a corrupt message.
func blame(err error) error {
	if err == nil {
		return nil
	}
	if _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
		return err
	}
	return fmt.Errorf("%w: %w", serde.ErrMismatch, err)
}
