package rules

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/serde/internal/walk"
)

type decoder struct {
	jsontext.Decoder
	source bytes.Buffer
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func decoderOf(text []byte) *decoder {
	d := decoders.Get().(*decoder)
	d.source = *bytes.NewBuffer(text)
	d.Reset(&d.source)
	return d
}

func atEnd(in *jsontext.Decoder) error {
	if _, err := in.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("more text follows the JSON value")
	}
	return nil
}

func readJSON(in *jsontext.Decoder, wanted walk.Selection) (any, error) {
	token, err := in.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return readObject(in, wanted)
	case '[':
		items := []any{}
		for in.PeekKind() != ']' {
			item, err := readJSON(in, everything)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err = in.ReadToken()
		return items, err
	case '"':
		return token.String(), nil
	case '0':
		// The text is kept, so that a transform passes on every digit.
		return json.Number(token.String()), nil
	case 'n':
		return nil, nil
	default:
		return token.Bool(), nil
	}
}

func readObject(in *jsontext.Decoder, wanted walk.Selection) (map[string]any, error) {
	object := map[string]any{}
	for {
		key, err := in.ReadToken()
		if err != nil || key.Kind() == '}' {
			return object, err
		}
		if name := key.String(); wanted.Has(name) {
			object[name], err = readJSON(in, everything)
		} else {
			err = in.SkipValue()
		}
		if err != nil {
			return nil, err
		}
	}
}
