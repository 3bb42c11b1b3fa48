// Package jsonserde writes and reads JSON messages with a schema registry.
//
// Make a serializer with [NewSerializer] and a deserializer with [NewDeserializer],
// once, and share them. Package serde has their methods and options.
//
// Values map to JSON by their `json` tags, as in encoding/json, except that a
// number read into an interface is a json.Number. Each message is validated
// against the registered schema, unless [serde.SkipValidation] is given.
package jsonserde

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/internal/jsonvalue"
)

// NewSerializer returns a serializer for values that have the given schema,
// whose title is the record's name. With [serde.UseLatest] or [serde.UseSchema]
// the text may be empty.
func NewSerializer[T any](c *client.Client, schemaText string, options ...serde.Option) (*serde.Serializer[T], error) {
	return serde.NewSerializer[T](c, writer[T]{schemaText}, options...)
}

// NewDeserializer returns a deserializer. If the reader's schema is not empty,
// its defaults fill in the properties that a message lacks, and the result must
// be valid for it too.
func NewDeserializer[T any](c *client.Client, readerSchema string, options ...serde.Option) (*serde.Deserializer[T], error) {
	return serde.NewDeserializer(c, func(b serde.Binding) (serde.Decoder[T], error) {
		return bindReader[T](readerSchema, b)
	}, options...)
}

var stored = schema.ParseOptions{Strictness: schema.Stored}

func parseOwn(text string, imports []schema.Import) (*jsonschema.Schema, error) {
	own, err := jsonschema.Parse(schema.Source{Text: text, Imports: imports}, stored)
	if err != nil {
		return nil, fmt.Errorf("this program's JSON schema: %w", err)
	}
	return own, nil
}

// validator has no schema if messages are not validated.
type validator struct{ schema *jsonschema.Schema }

func validatorOf(b serde.Binding) (validator, error) {
	if err := b.Expect(schema.JSON); err != nil || !b.Validate {
		return validator{}, err
	}
	registered, err := jsonschema.Parse(b.Registered, stored)
	return validator{registered}, err
}

func (v validator) check(message []byte) error {
	if v.schema == nil {
		return nil
	}
	return v.schema.Validate(message)
}

// around splits a writer's validation: a transform may mend a message, or ruin it.
func (v validator) around(b serde.Binding) (now validator, later func([]byte) error) {
	if b.HasRules {
		return validator{}, v.check
	}
	return v, nil
}

type writer[T any] struct{ text string }

func (w writer[T]) Describe(imports []schema.Import) (serde.Own, error) {
	if w.text == "" {
		return serde.Own{}, nil
	}
	own, err := parseOwn(w.text, imports)
	if err != nil {
		return serde.Own{}, err
	}
	return serde.Own{File: serde.File{Text: w.text}, Format: schema.JSON, RecordName: own.Title()}, nil
}

func (w writer[T]) Bind(b serde.Binding) (serde.Encoder[T], error) {
	// Nothing else shows that a value fits a schema that is not its own.
	b.Validate = b.Validate || !b.IsOwn && !w.isRegistered(b)
	valid, err := validatorOf(b)
	valid, later := valid.around(b)
	return serde.Encoder[T]{Check: later, Append: func(dst []byte, value T) ([]byte, error) {
		message, err := jsonvalue.Append(dst, value)
		if err != nil {
			return nil, err
		}
		return message, valid.check(message[len(dst):])
	}}, err
}

func (w writer[T]) isRegistered(b serde.Binding) bool {
	own, err := parseOwn(w.text, b.Imports)
	if err != nil {
		return false
	}
	registered, err := jsonschema.Parse(b.Registered, stored)
	return err == nil && own.Normalized() == registered.Normalized() && slices.Equal(b.Imports, b.Registered.Imports)
}

func bindReader[T any](readerSchema string, b serde.Binding) (serde.Decoder[T], error) {
	written, err := validatorOf(b)
	if err != nil {
		return nil, err
	}
	var own validator
	var defaults *jsonschema.Defaults
	if readerSchema != "" {
		parsed, err := parseOwn(readerSchema, b.Imports)
		if err != nil {
			return nil, err
		}
		if err := b.RefuseMigration(writer[T]{readerSchema}.isRegistered); err != nil {
			return nil, err
		}
		defaults = parsed.Defaults()
		if b.Validate && !(writer[T]{readerSchema}).isRegistered(b) {
			own = validator{parsed}
		}
	}
	options := unmarshalOptions[T]()
	return func(_ serde.Indexes, payload []byte, into *T) error {
		err := written.check(payload)
		if err == nil && defaults != nil {
			payload, err = defaults.Fill(payload)
		}
		if err != nil {
			return err
		}
		if err := own.check(payload); err != nil {
			return fmt.Errorf("%w the reader's: %w", serde.ErrMismatch, err)
		}
		// The codec would keep what the message does not set.
		var zero T
		*into = zero
		return blame(json.Unmarshal(payload, into, options))
	}, nil
}
