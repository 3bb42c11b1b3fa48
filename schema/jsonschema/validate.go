package jsonschema

import (
	"bytes"
	"errors"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/validate"
)

// Validate returns why a JSON text is not valid for the schema, or nil. Formats
// are asserted. The first call builds the validator.
func (s *Schema) Validate(message []byte) error {
	validator, err := s.validator()
	if err != nil || s.quick().Accepts(message) {
		return err
	}
	return validateInFull(validator, message)
}

func validateInFull(validator *library.Schema, message []byte) error {
	value, err := library.UnmarshalJSON(bytes.NewReader(message))
	if err != nil {
		return err
	}
	if !validate.HasModestNumbers(value) {
		return errors.New("a number's exponent is too large to validate")
	}
	return validator.Validate(value)
}
