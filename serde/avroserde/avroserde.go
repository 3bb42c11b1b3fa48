// Package avroserde writes and reads Avro messages with a schema registry.
//
// Make a serializer with [NewSerializer] and a deserializer with [NewDeserializer],
// once, and share them. Package serde has their methods and options.
//
// A record is a struct, whose fields are named by `avro:"name"` tags, or a
// map[string]any. With any for the type, a deserializer needs no code for its
// messages. A union with null is a pointer; a timestamp is a time.Time and a
// decimal a *big.Rat.
package avroserde

import (
	"fmt"
	"sync"

	library "github.com/twmb/avro"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/avro"
	"github.com/stempel-registry/stempel/serde"
)

// NewSerializer returns a serializer for values that have the given schema.
//
// With [serde.UseLatest] or [serde.UseSchema], values are converted to the
// registered schema, whose defaults fill in what they lack; a field that it
// lacks is an error. The text may then be empty, if T fits that schema as it is.
func NewSerializer[T any](c *client.Client, schemaText string, options ...serde.Option) (*serde.Serializer[T], error) {
	return serde.NewSerializer[T](c, writer[T]{schemaText}, options...)
}

// NewDeserializer returns a deserializer that resolves each writer's schema to
// the reader's: it skips unknown fields, fills in defaults and promotes types.
//
// With an empty text it reads by the writer's schema alone. A struct then gets
// the fields that it has, and the writer must have all that are not pointers.
func NewDeserializer[T any](c *client.Client, readerSchema string, options ...serde.Option) (*serde.Deserializer[T], error) {
	return serde.NewDeserializer(c, func(b serde.Binding) (serde.Decoder[T], error) {
		return bindReader[T](readerSchema, b)
	}, options...)
}

// compiled is a schema in our form, which compares, and in the codec's.
type compiled struct {
	parsed *avro.Schema
	codec  *library.Schema
	root   *node
	// strict is a slower codec, which refuses a number that is too large for its type.
	strict func() (*library.Schema, error)
}

func compile(source schema.Source) (compiled, error) {
	parsed, err := avro.Parse(source, schema.ParseOptions{Strictness: schema.Stored})
	if err != nil {
		return compiled{}, err
	}
	codec, err := library.Parse(parsed.Portable(), library.WithLaxNames(nil))
	if err != nil {
		return compiled{}, err
	}
	strict := sync.OnceValues(func() (*library.Schema, error) {
		return library.Parse(parsed.Portable(), library.WithLaxNames(nil), refusingOverflow("float", 32), refusingOverflow("double", 64))
	})
	return compiled{parsed, codec, treeOf(codec), strict}, nil
}

func compileRegistered(b serde.Binding) (compiled, error) {
	if err := b.Expect(schema.Avro); err != nil {
		return compiled{}, err
	}
	return compile(b.Registered)
}

func compileOwn(text string, imports []schema.Import) (compiled, error) {
	own, err := compile(schema.Source{Text: text, Imports: imports})
	if err != nil {
		return own, fmt.Errorf("this program's Avro schema: %w", err)
	}
	return own, nil
}

// isRaw reports whether a payload is the value itself, without a length, as only Confluent has it.
func (c compiled) isRaw(b serde.Binding) bool {
	return c.root.kind == kindBytes && b.Framing == serde.Confluent
}

// resolve returns a codec that reads what one schema wrote as another.
func resolve(written, reader compiled) (*library.Schema, error) {
	// The codec would take milliseconds for microseconds.
	comparison := schema.Comparison{Old: schema.Version{Schema: written.parsed, Label: "the writer's schema"}, Direction: schema.NewReadsOld, Policy: schema.Standard}
	for _, d := range reader.parsed.Compare(comparison) {
		if d.Rule == schema.AvroLogicalTypeChanged || d.Rule == schema.AvroDecimalScaleChanged {
			return nil, fmt.Errorf("%w: %s", serde.ErrMismatch, d.Message)
		}
	}
	resolved, err := library.Resolve(written.codec, reader.codec)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", serde.ErrMismatch, err)
	}
	return resolved, nil
}
