package avroserde

import (
	"cmp"
	"math"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

// Transcoder uses the JSON encoding of the Avro specification: a union is null
// or {"branch": value}, bytes are a string of one character for each byte, and a
// logical type is the value under it. NaN and the infinities are strings.
//
// As input it also takes a union's bare value, a timestamp or a date as text, a
// decimal as a number, and a record without the fields that have defaults.
type Transcoder struct{}

// Format returns [schema.Avro].
func (Transcoder) Format() schema.Format { return schema.Avro }

// FromJSON implements [serde.Transcoder].
func (Transcoder) FromJSON(b serde.Binding) (serde.Encoder[serde.JSON], error) {
	c, err := compileRegistered(b)
	if err != nil {
		return serde.Encoder[serde.JSON]{}, err
	}
	encode := func(dst []byte, text serde.JSON) ([]byte, error) { return appendBinary(dst, c.root, text) }
	if c.isRaw(b) {
		encode = withoutLength(encode)
	}
	return serde.Encoder[serde.JSON]{Append: encode}, nil
}

// ToJSON implements [serde.Transcoder].
func (Transcoder) ToJSON(b serde.Binding) (serde.Decoder[serde.JSON], error) {
	c, err := compileRegistered(b)
	if err != nil {
		return nil, err
	}
	isRaw := c.isRaw(b)
	return func(_ serde.Indexes, payload []byte, into *serde.JSON) (err error) {
		if isRaw {
			*into = appendByteString((*into)[:0], payload)
			return nil
		}
		*into, err = appendJSONUpTo(cmp.Or(b.MaxJSONSize, math.MaxInt), (*into)[:0], c.root, payload)
		return err
	}, nil
}
