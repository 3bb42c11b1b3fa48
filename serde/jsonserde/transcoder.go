package jsonserde

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

// Transcoder passes JSON through, without its white space. It validates what it
// writes and reads, unless [serde.SkipValidation] is given.
type Transcoder struct{}

// Format returns [schema.JSON].
func (Transcoder) Format() schema.Format { return schema.JSON }

func (v validator) appendCompact(dst []byte, text serde.JSON) ([]byte, error) {
	compact, err := jsontext.AppendFormat(dst, text, jsontext.PreserveRawStrings(true))
	if err != nil {
		return dst, err
	}
	return compact, v.check(text)
}

// FromJSON implements [serde.Transcoder].
func (Transcoder) FromJSON(b serde.Binding) (serde.Encoder[serde.JSON], error) {
	valid, err := validatorOf(b)
	valid, later := valid.around(b)
	return serde.Encoder[serde.JSON]{Append: valid.appendCompact, Check: later}, err
}

// ToJSON implements [serde.Transcoder].
func (Transcoder) ToJSON(b serde.Binding) (serde.Decoder[serde.JSON], error) {
	valid, err := validatorOf(b)
	return func(_ serde.Indexes, payload []byte, into *serde.JSON) (err error) {
		*into, err = valid.appendCompact((*into)[:0], payload)
		return err
	}, err
}
