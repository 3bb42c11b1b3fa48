package confluent

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decodeOptions read JSON as loosely as Jackson does for Confluent, because
// scripts in the field send "version": "1" and "normalize": "true".
var decodeOptions = json.JoinOptions(
	jsontext.AllowDuplicateNames(true),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(func(d *jsontext.Decoder, into *int) error {
			text, err := scalarText(d)
			if err != nil || text == "" {
				return err
			}
			number, err := strconv.ParseInt(text, 10, 32)
			if *into = int(number); err != nil {
				return errors.New("it must be a whole number that fits 32 bits")
			}
			return nil
		}),
		json.UnmarshalFromFunc(blankIsNull[int]),
		json.UnmarshalFromFunc(blankIsNull[bool]),
		json.UnmarshalFromFunc(func(d *jsontext.Decoder, into *bool) error {
			text, err := scalarText(d)
			if err != nil || text == "" {
				return err
			}
			if *into, err = strconv.ParseBool(text); err != nil {
				return errors.New("it must be true or false")
			}
			return nil
		}),
		json.UnmarshalFromFunc(func(d *jsontext.Decoder, into *map[string]string) error {
			var values map[string]*looseText
			if err := json.UnmarshalDecode(d, &values); err != nil {
				return err
			}
			*into = make(map[string]string, len(values))
			for key, value := range values {
				if value == nil {
					return fmt.Errorf("the value of %.100q is null", key)
				}
				(*into)[key] = string(*value)
			}
			return nil
		}),
	)),
)

// blankIsNull keeps "id": "", from an unset shell variable, from meaning id 0.
func blankIsNull[T int | bool](d *jsontext.Decoder, into **T) error {
	value, err := d.ReadValue()
	if text := string(value); err != nil || text == `""` || text == "null" {
		*into = nil
		return err
	}
	*into = new(T)
	if err = json.Unmarshal(value, *into, d.Options()); err != nil {
		// Only the cause is kept, so that the caller adds the field's name.
		return errors.Unwrap(err)
	}
	return nil
}

// looseText is a string that may be written as a number or a boolean.
type looseText string

func (t *looseText) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	text, err := scalarText(d)
	*t = looseText(text)
	return err
}

// scalarText returns a string's value, a number's or boolean's spelling, or
// nothing for null.
func scalarText(d *jsontext.Decoder) (string, error) {
	if kind := d.PeekKind(); kind == '{' || kind == '[' {
		return "", errors.New("it must be a single value")
	}
	token, err := d.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return "", err
	}
	return token.String(), nil
}

// optional is a field of a patch, where null differs from leaving it out.
type optional[T any] struct {
	given bool
	value T
}

func (o *optional[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	o.given = true
	return json.UnmarshalDecode(d, &o.value)
}

func (o optional[T]) patch(field *T) {
	if o.given {
		*field = o.value
	}
}

func decodeBody[Body any](c *call) (*Body, error) {
	raw := borrowBuffer()
	defer returnBuffer(raw)
	if err := c.readBody(raw); err != nil {
		return nil, err
	}
	return decodeJSON[Body](c, raw.Bytes())
}

func decodeJSON[Body any](c *call, raw []byte) (*Body, error) {
	text := borrowBuffer()
	defer returnBuffer(text)
	text.Grow(len(raw))
	decoded, _, err := transform.Append(unicode.BOMOverride(transform.Nop), text.AvailableBuffer(), raw)
	var body *Body
	if err == nil && len(decoded) > 0 {
		if err := c.checkTokens(decoded); err != nil {
			return nil, err
		}
		err = json.Unmarshal(decoded, &body, decodeOptions)
	}
	if err != nil {
		return nil, httpError(http.StatusBadRequest, "Invalid request body: "+describeJSONError(err))
	}
	if body == nil {
		return nil, httpError(http.StatusUnprocessableEntity, "The request needs a JSON object as its body.")
	}
	return body, nil
}

// describeJSONError words an error without the names of Go types.
func describeJSONError(err error) string {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("%v at byte %d.", syntax.Err, syntax.ByteOffset)
	}
	misfit, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err.Error()
	}
	field := strings.TrimPrefix(string(misfit.JSONPointer), "/")
	switch {
	case field == "":
		return "it must be a JSON object."
	case field == "schema":
		return `"schema" must be a string that holds the schema's text.`
	case misfit.Err != nil:
		return fmt.Sprintf("%.200q: %v.", field, misfit.Err)
	}
	return fmt.Sprintf("%.200q holds the wrong kind of value.", field)
}
