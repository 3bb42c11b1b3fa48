package avroserde

import (
	"bytes"
	"fmt"
	"testing"

	library "github.com/twmb/avro"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
)

// Each pair is a writer's type and a reader's, which the codec resolves as a whole.
var resolvable = [][2]string{
	{`"int"`, `"float"`}, {`"long"`, `"float"`}, {`"long"`, `"double"`}, {`"float"`, `["null","double"]`}, {`"string"`, `"bytes"`},
	{`["int","null","boolean"]`, `["boolean","long","int","null"]`},
	{`{"type":"enum","name":"E","symbols":["A","B","C"]}`, `{"type":"enum","name":"F","aliases":["E"],"symbols":["C","X","A"],"default":"X"}`},
	{`{"type":"map","values":{"type":"array","items":"int"}}`, `{"type":"map","values":{"type":"array","items":["null","double"]}}`},
	{
		`{"type":"record","name":"a.R","fields":[{"name":"gone","type":{"type":"map","values":["null","string"]}},{"name":"old","type":"int"},
			{"name":"next","type":["null","R"]},{"name":"two","type":{"type":"fixed","name":"Two","size":2}}]}`,
		`{"type":"record","name":"a.R","fields":[{"name":"two","type":{"type":"fixed","name":"Two","size":2}},{"name":"added","type":"Two","default":"ab"},
			{"name":"next","type":["R","null"]},{"name":"new","aliases":["old"],"type":"long"},{"name":"list","type":{"type":"array","items":"int"},"default":[1]}]}`,
	},
}

func bindingOf(text string) serde.Binding {
	return serde.Binding{Format: schema.Avro, Registered: schema.Source{Text: text}}
}

func FuzzResolverAgreesWithTheCodec(f *testing.F) {
	type pair struct {
		copy                     func(dst, payload []byte) ([]byte, error)
		print                    serde.Decoder[serde.JSON]
		writer, resolved, reader *library.Schema
	}
	var pairs []pair
	for _, texts := range resolvable {
		written, wanted := bindingOf(texts[0]), schema.Source{Text: texts[1]}
		writer, reader := st.Must(compileRegistered(written)), st.Must(compile(wanted))
		pairs = append(pairs, pair{
			st.Must(Resolver(written, wanted)), st.Must(Transcoder{}.ToJSON(written)),
			writer.codec, st.Must(resolve(writer, reader)), reader.codec,
		})
	}
	for _, seed := range []string{"", "\x02", "\x00\x03", "\x02a", "\x02\xff", "\x00\x00\xc0\x7f", "\x82\x80\x80\x10", "\x02\x02k\x03\x04\x02\x04\x00\x00", "\x02\x00\x02\x02s\x00\x02\x02\x00\x04\x00cdef"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		for i, p := range pairs {
			copied, err := p.copy([]byte("id"), payload)
			if soundErr := p.print(nil, payload, new(serde.JSON)); (err == nil) != (soundErr == nil) {
				t.Fatalf("%s, %x: the copy gives %v, and printing %v", resolvable[i], payload, err, soundErr)
			} else if err != nil {
				continue
			}
			var meant, got, want any
			if _, err := p.writer.Decode(payload, &meant, library.TaggedUnions()); err != nil {
				// The codec takes no int that is padded to more than five bytes.
				continue
			}
			// Written again, since the codec skips a block by the size that it claims.
			st.Must(p.resolved.Decode(st.Must(p.writer.Encode(meant)), &want, library.TaggedUnions()))
			rest, err := p.reader.Decode(bytes.TrimPrefix(copied, []byte("id")), &got, library.TaggedUnions())
			// In print, NaN equals itself.
			if err != nil || len(rest) > 0 || fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) {
				t.Fatalf("%s, %x: got %#v, %v; want %#v", resolvable[i], payload, got, err, want)
			}
		}
	})
}

func TestALogicalTypeThatDoesNotFitCountsAsAbsent(t *testing.T) {
	recordOf := func(logical string) string {
		return `{"type":"record","name":"R","fields":[{"name":"day","type":{"type":"int","logicalType":"date"}},{"name":"at","type":{"type":"long","logicalType":"` + logical + `"}}]}`
	}
	resolve := st.Must(Resolver(bindingOf(recordOf("date")), schema.Source{Text: recordOf("timestamp-millis")}))
	if got, err := resolve(nil, []byte{2, 4}); err != nil || !bytes.Equal(got, []byte{2, 4}) {
		t.Errorf("got %x, %v", got, err)
	}
}
