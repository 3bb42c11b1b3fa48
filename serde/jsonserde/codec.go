package jsonserde

import (
	standard "encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	legacy "github.com/go-json-experiment/json/v1"

	"github.com/stempel-registry/stempel/serde"
)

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
