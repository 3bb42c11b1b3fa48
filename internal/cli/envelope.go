package cli

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/serde"
)

// envelope is a whole record as a line of JSON: consume prints it, and produce reads it.
type envelope struct {
	Partition int32            `json:"partition"`
	Offset    int64            `json:"offset"`
	Timestamp time.Time        `json:"timestamp"`
	Headers   []envelopeHeader `json:"headers"`
	// KeySchema and ValueSchema are an id, a GUID, or with a framing a version's UUID.
	KeySchema jsontext.Value `json:"keySchema"`
	// KeyFraming and ValueFraming are empty for Confluent's.
	KeyFraming   framing `json:"keyFraming"`
	ValueFraming framing `json:"valueFraming"`
	// KeyMessage and ValueMessage locate a Protobuf type in its file.
	KeyMessage   []int `json:"keyMessage"`
	ValueMessage []int `json:"valueMessage"`
	// Key is a string of the key's text if there is no KeySchema.
	Key jsontext.Value `json:"key"`
	// KeyBytes stands in for an unframed key that is no text.
	KeyBytes    []byte         `json:"keyBase64"`
	ValueSchema jsontext.Value `json:"valueSchema"`
	// Value is null, with no ValueSchema, for a tombstone.
	Value jsontext.Value `json:"value"`
}

// envelopeHeader has neither Text nor Bytes if its value is null.
type envelopeHeader struct {
	Key   string  `json:"key"`
	Text  *string `json:"value,omitzero"`
	Bytes []byte  `json:"base64,omitzero"`
}

// appendJSON copies the key and the value as their codecs wrote them. Marshal
// would parse both again, which takes longer than decoding them did.
func (e *envelope) appendJSON(dst []byte) ([]byte, error) {
	dst = strconv.AppendInt(append(dst, `{"partition":`...), int64(e.Partition), 10)
	dst = strconv.AppendInt(append(dst, `,"offset":`...), e.Offset, 10)
	// A record may have no time, or one in the wrong unit, past the years that RFC 3339 can write.
	if e.Timestamp.UnixMilli() >= 0 && e.Timestamp.Year() <= 9999 {
		dst = append(e.Timestamp.AppendFormat(append(dst, `,"timestamp":"`...), time.RFC3339Nano), '"')
	}
	if len(e.Headers) > 0 {
		headers, err := json.Marshal(e.Headers, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return nil, err
		}
		dst = append(append(dst, `,"headers":`...), headers...)
	}
	if e.KeySchema != nil {
		dst = append(append(dst, `,"keySchema":`...), e.KeySchema...)
	}
	dst = appendFraming(dst, "keyFraming", e.KeyFraming)
	dst = appendPositions(dst, "keyMessage", e.KeyMessage)
	if e.KeyBytes != nil {
		dst = append(base64.StdEncoding.AppendEncode(append(dst, `,"keyBase64":"`...), e.KeyBytes), '"')
	} else {
		dst = append(append(dst, `,"key":`...), orNull(e.Key)...)
	}
	if e.ValueSchema != nil {
		dst = append(append(dst, `,"valueSchema":`...), e.ValueSchema...)
	}
	dst = appendFraming(dst, "valueFraming", e.ValueFraming)
	dst = appendPositions(dst, "valueMessage", e.ValueMessage)
	return append(append(append(dst, `,"value":`...), orNull(e.Value)...), '}'), nil
}

func appendFraming(dst []byte, member string, f framing) []byte {
	if f == "" {
		return dst
	}
	dst = append(append(append(dst, `,"`...), member...), `":"`...)
	return append(append(dst, f...), '"')
}

// refuseFrameHeaders fails if a reader would heed a header, and not the value's prefix.
func refuseFrameHeaders(record *kgo.Record) error {
	for _, header := range record.Headers {
		if frame, err := serde.ReadFrame(record.Value, false, serde.Header(header)); err != nil || frame.InHeader {
			return badMessage{fmt.Errorf("header %s would name another schema than the one written with: use --framing azure", header.Key)}
		}
	}
	return nil
}

func isFrameHeader(name string) bool { return name == serde.KeyHeader || name == serde.ValueHeader }

// showHeaders leaves out the frames. Azure's names may be a program's own, if the value does not use them.
func showHeaders(shown []envelopeHeader, headers []kgo.RecordHeader, value framing) []envelopeHeader {
	for _, header := range headers {
		switch {
		case isFrameHeader(header.Key), value == azureFraming && serde.Header(header).NamesSchema():
		case header.Value != nil && utf8.Valid(header.Value):
			shown = append(shown, envelopeHeader{Key: header.Key, Text: new(string(header.Value))})
		default:
			shown = append(shown, envelopeHeader{Key: header.Key, Bytes: header.Value})
		}
	}
	return shown
}

func appendSchemaID(dst jsontext.Value, id serde.SchemaID) jsontext.Value {
	if _, isNumber := id.ID(); isNumber {
		return append(dst, id.String()...)
	}
	return append(append(append(dst, '"'), id.String()...), '"')
}

func parseEnvelope(line []byte) (e envelope, err error) {
	if err := json.Unmarshal(line, &e, json.RejectUnknownMembers(true)); err != nil {
		return e, fmt.Errorf(`not an envelope such as {"key":…,"value":…}: %w`, err)
	}
	switch {
	case e.Value == nil:
		return e, errors.New(`the envelope has no "value"; a tombstone's is null`)
	case e.Key != nil && e.KeyBytes != nil:
		return e, errors.New(`the envelope has both "key" and "keyBase64"`)
	}
	for _, header := range e.Headers {
		if isFrameHeader(header.Key) {
			return e, fmt.Errorf("header %s would name another schema than the one written with: use --framing header", header.Key)
		}
		if header.Text != nil && header.Bytes != nil {
			return e, fmt.Errorf(`header %q has both "value" and "base64"`, header.Key)
		}
	}
	return e, nil
}

func (e envelope) recordHeaders() (headers []kgo.RecordHeader) {
	for _, header := range e.Headers {
		if header.Text != nil {
			header.Bytes = []byte(*header.Text)
		}
		headers = append(headers, kgo.RecordHeader{Key: header.Key, Value: header.Bytes})
	}
	return headers
}

func appendPositions(dst []byte, member string, positions []int) []byte {
	if len(positions) == 0 {
		return dst
	}
	dst = append(append(append(dst, `,"`...), member...), `":[`...)
	for _, position := range positions {
		dst = append(strconv.AppendInt(dst, int64(position), 10), ',')
	}
	return append(dst[:len(dst)-1], ']')
}
