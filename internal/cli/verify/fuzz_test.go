package verify

import (
	"testing"

	"github.com/stempel-registry/stempel/internal/fuzztest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/avro"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
)

// FuzzAvroRewrite asserts that what is copied is a message of the reader, and that
// each sound message is copied across a change that the checker accepts.
func FuzzAvroRewrite(f *testing.F) {
	seeds := append(fuzztest.Schemas(f, schema.Avro), `{"type":"record","name":"a.R","fields":[{"name":"u","type":["null","int","R",{"type":"enum","name":"E","symbols":["A","B"],"default":"A"}],"default":null},{"name":"m","aliases":["n"],"type":{"type":"map","values":{"type":"array","items":"float"}},"default":{}},{"name":"s","type":"string"}]}`)
	mixer := fuzztest.NewMixer(seeds...)
	for _, text := range seeds {
		f.Add(text, fuzztest.Unchanged(), fuzztest.Unchanged(), make([]byte, 16))
	}
	f.Fuzz(func(t *testing.T, text string, first, second, data []byte) {
		written := serde.Binding{Format: schema.Avro, Registered: schema.Source{Text: mixer.Vary(text, first)}}
		wanted := serde.Binding{Format: schema.Avro, Registered: schema.Source{Text: mixer.Vary(written.Registered.Text, second)}}
		writer, writerErr := avro.Parse(written.Registered, schema.ParseOptions{})
		reader, readerErr := avro.Parse(wanted.Registered, schema.ParseOptions{})
		if writerErr != nil || readerErr != nil {
			return
		}
		decodeWritten, writerErr := avroserde.Transcoder{}.ToJSON(written)
		decodeRead, readerErr := avroserde.Transcoder{}.ToJSON(wanted)
		read, err := avroRewrite(written, wanted.Registered)
		if writerErr != nil || readerErr != nil || err != nil {
			return
		}
		accepted := schema.Check(reader, schema.Versions(writer), schema.Options{Policy: schema.Strict}).Compatible
		for size := range min(len(data), 64) + 1 {
			var message, copied serde.JSON
			if decodeWritten(nil, data[:size], &message) != nil {
				continue
			}
			_, payload, err := read(nil, data[:size])
			if err == nil {
				err = decodeRead(nil, payload, &copied)
			} else if !accepted {
				continue
			}
			if err != nil {
				t.Fatalf("%s (%x) became %x: %v\nwriter %s\nreader %s", message, data[:size], payload, err, writer.Text(), reader.Text())
			}
		}
	})
}
