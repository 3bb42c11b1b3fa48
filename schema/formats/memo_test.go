package formats_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// The files are few, so that they meet again in other company: with names that
// repeat or are not imported, and with imports that are missing, changed or circular.
func TestAMemoChangesNoResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	writers := map[schema.Format]func(own, used, variant int) string{
		schema.Avro: func(own, used, variant int) string {
			return fmt.Sprintf(`{"type":"record","name":"T%d","fields":[{"name":"a","type":%s}]}`, own, []string{`"int"`, `"long"`, fmt.Sprintf(`"T%d"`, used)}[variant])
		},
		schema.JSON: func(own, used, variant int) string {
			return fmt.Sprintf(`{"title":"T%d","properties":{"a":%s}}`, own, []string{`{"type":"null"}`, `{"type":"string"}`, fmt.Sprintf(`{"$ref":"f%d"}`, used)}[variant])
		},
		schema.Protobuf: func(own, used, variant int) string {
			return fmt.Sprintf([]string{
				`syntax = "proto3"; message T%[1]d { int32 a%[2]d = 1; }`,
				`syntax = "proto3"; message T%[1]d { T%[2]d b = 1; }`,
				`syntax = "proto3"; import public "f%[2]d"; message T%[1]d { T%[2]d c = 1; }`,
			}[variant], own, used)
		},
	}
	for _, format := range []schema.Format{schema.Avro, schema.JSON, schema.Protobuf} {
		memo, write, parses := new(schema.ImportMemo), writers[format], 0
		for range 600 {
			source := schema.Source{Text: write(9, random.IntN(3), 2)}
			for _, file := range random.Perm(4)[random.IntN(2):] {
				source.Imports = append(source.Imports, schema.Import{Name: fmt.Sprint("f", file), Text: write(file%3, (file+1+random.IntN(2))%4, random.IntN(3))})
			}
			want, isParsed := describe(formats.Parse(format, source, schema.ParseOptions{}))
			if got, _ := describe(formats.Parse(format, source, schema.ParseOptions{Memo: memo})); got != want {
				t.Fatalf("%+v:\ngot  %s\nwant %s", source, got, want)
			} else if isParsed {
				parses++
			}
		}
		if parses < 60 {
			t.Errorf("only %d %s schemas parse", parses, format)
		}
	}
}

func describe(parsed schema.Schema, err error) (description string, isParsed bool) {
	if err != nil {
		return err.Error(), false
	}
	var fields strings.Builder
	for name, field := range parsed.Structure().Fields() {
		fmt.Fprintln(&fields, name, field.Type.Kind, field.Type.Name)
	}
	return parsed.Identity() + parsed.Normalized() + fields.String(), true
}
