package registry

import (
	"fmt"
	"testing"

	"github.com/stempel-registry/stempel/schema"
)

func TestALongHistoryIsCheckedFromSketchesAndFlushesNothing(t *testing.T) {
	const versions = 300
	for format, c := range map[schema.Format]struct{ layout, fitting, breaking string }{
		schema.Avro: {
			`{"type":"record","name":"R","fields":[{"name":"f%d","type":"int","default":0}]}`,
			`{"type":"record","name":"R","fields":[{"name":"f7","type":["long","null"],"default":0}]}`,
			`{"type":"record","name":"R","fields":[{"name":"f7","type":"string","default":""}]}`,
		},
		schema.Protobuf: {
			`syntax = "proto3"; message M { string f%d = %[1]d; }`,
			`syntax = "proto3"; message M { string added = 999; }`, `syntax = "proto3"; message M { string added = 7; }`,
		},
		schema.JSON: {`{"maximum":%d}`, `{"maximum":999}`, `{"maximum":299}`},
	} {
		r := openRegistry(t, openStore(t))
		request := importDeleted(t, r, format, versions, func(number int) string { return fmt.Sprintf(c.layout, number) })
		request.Force = true
		must(r.Undelete(t.Context(), request))
		configure(t, r, "long", Config{Level: schema.BackwardTransitive})
		for _, text := range []string{c.fitting, c.fitting} {
			if verdict := must(r.Test(t.Context(), Test{Subject: request.Subject, Content: Content{Format: format, Text: text}})); !verdict.Compatible {
				t.Errorf("%s: got %+v", format, verdict)
			}
		}
		parsed := 0
		for _, v := range r.snapshot().subject(request.Subject).versions {
			if _, ok := r.parser.parsed.Get(v.Schema.closure); ok {
				parsed++
			}
		}
		verdict := must(r.Test(t.Context(), Test{Subject: request.Subject, Content: Content{Format: format, Text: c.breaking}}))
		if verdict.Compatible || parsed > 2 || format != schema.JSON && verdict.Against.Number != 7 {
			t.Errorf("%s: %d parsed versions are cached, and got %+v", format, parsed, verdict)
		}
	}
}

func TestAHistoryThatSketchesCannotClearMayFillTheCache(t *testing.T) {
	const versions, textBytes = 100, 10_000
	r := openRegistry(t, openStore(t))
	request := importDeleted(t, r, schema.Avro, versions, func(number int) string {
		return fmt.Sprintf(`{"type":"fixed","name":"F","aliases":["G"],"size":1,"doc":"%0*d"}`, textBytes, number)
	})
	request.Force = true
	must(r.Undelete(t.Context(), request))
	configure(t, r, "long", Config{Level: schema.BackwardTransitive})
	must(r.Test(t.Context(), Test{Subject: request.Subject, Content: Content{Format: schema.Avro, Text: `{"type":"fixed","name":"F","size":1}`}}))
	for _, v := range r.snapshot().subject(request.Subject).versions {
		if _, ok := r.parser.parsed.Get(v.Schema.closure); !ok {
			t.Fatalf("version %d is not cached", v.Number)
		}
	}
}
