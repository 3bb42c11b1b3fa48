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
		var lastAlone, lastShared schema.Schema
		for range 600 {
			source := schema.Source{Text: write(9, random.IntN(3), 2)}
			for _, file := range random.Perm(4)[random.IntN(2):] {
				source.Imports = append(source.Imports, schema.Import{Name: fmt.Sprint("f", file), Text: write(file%3, (file+1+random.IntN(2))%4, random.IntN(3))})
			}
			alone, aloneErr := formats.Parse(format, source, schema.ParseOptions{})
			shared, sharedErr := formats.Parse(format, source, schema.ParseOptions{Memo: memo})
			if got, want := describe(shared, lastShared, sharedErr), describe(alone, lastAlone, aloneErr); got != want {
				t.Fatalf("%+v:\ngot  %s\nwant %s", source, got, want)
			} else if aloneErr == nil {
				lastAlone, lastShared, parses = alone, shared, parses+1
			}
		}
		if parses < 60 {
			t.Errorf("only %d %s schemas parse", parses, format)
		}
	}
}

// describe also compares with the schema before, which may have the very same imports.
func describe(parsed, before schema.Schema, err error) string {
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	for name, field := range parsed.Structure().Fields() {
		fmt.Fprintln(&text, name, field.Type.Kind, field.Type.Name)
	}
	if before != nil {
		result := schema.Check(parsed, schema.Versions(before), schema.Options{Level: schema.Full, Explain: true})
		for _, finding := range result.Findings {
			fmt.Fprintln(&text, finding.Rule, finding.Path, finding.Message)
		}
		text.WriteString(result.Suggestion)
	}
	return parsed.Identity() + parsed.Normalized() + text.String()
}
