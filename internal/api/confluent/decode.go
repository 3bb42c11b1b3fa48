package confluent

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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
