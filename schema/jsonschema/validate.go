package jsonschema

import (
	"bytes"

	library "github.com/santhosh-tekuri/jsonschema/v6"
)

// Validate returns why a JSON text is not valid for the schema, or nil. Formats
// are asserted. The first call builds the validator.
func (s *Schema) Validate(message []byte) error {
	validator, err := s.validator()
	if err != nil {
		return err
	}
	value, err := library.UnmarshalJSON(bytes.NewReader(message))
	if err != nil {
		return err
	}
	return validator.Validate(value)
}
