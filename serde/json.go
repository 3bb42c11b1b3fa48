package serde

import (
	"fmt"
	"slices"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// JSON is a message of any format as one line of JSON, without the line's end.
// Nil is a tombstone.
type JSON []byte

// Transcoder turns the payloads of one format into JSON and back without loss,
// for schemas known only at run time. Each format's package has one, named Transcoder.
type Transcoder interface {
	Format() schema.Format
	FromJSON(Binding) (Encoder[JSON], error)
	// ToJSON's decoder writes over the buffer that it is given.
	ToJSON(Binding) (Decoder[JSON], error)
}

type transcoders []Transcoder

func (all transcoders) find(format schema.Format) (Transcoder, error) {
	for _, t := range all {
		if t.Format() == format {
			return t, nil
		}
	}
	return nil, fmt.Errorf("%w: it is %s, which this program does not handle", ErrMismatch, format)
}

func (transcoders) Describe([]schema.Import) (Own, error) { return Own{}, nil }

func (all transcoders) Bind(b Binding) (Encoder[JSON], error) {
	t, err := all.find(b.Format)
	if err != nil {
		return Encoder[JSON]{}, err
	}
	return t.FromJSON(b)
}

// NewJSONSerializer returns a serializer of JSON texts, for a registered schema
// in any of the formats. It needs [UseLatest], [UseLatestWithMetadata] or [UseSchema].
func NewJSONSerializer(c *client.Client, formats []Transcoder, options ...Option) (*Serializer[JSON], error) {
	return NewSerializer[JSON](c, transcoders(slices.Clone(formats)), options...)
}

// NewJSONDeserializer returns a deserializer that gives JSON texts, for messages
// in any of the formats. [Deserializer.DecodeInto] reuses the buffer that it is given.
func NewJSONDeserializer(c *client.Client, formats []Transcoder, options ...Option) (*Deserializer[JSON], error) {
	all := transcoders(slices.Clone(formats))
	return NewDeserializer(c, func(b Binding) (Decoder[JSON], error) {
		t, err := all.find(b.Format)
		if err != nil {
			return nil, err
		}
		return t.ToJSON(b)
	}, options...)
}
