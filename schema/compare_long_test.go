package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

func TestARefusedCheckStopsReadingALongHistory(t *testing.T) {
	parse := func(kind string) schema.Schema {
		parsed, err := formats.Parse(schema.Avro, schema.Source{Text: fmt.Sprintf("%q", kind)}, schema.ParseOptions{})
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	fitting, breaking, read := parse("int"), parse("string"), 0
	result := schema.Check(parse("long"), func(yield func(schema.Version) bool) {
		for number := 1000; number > 0; number-- {
			old := schema.Version{Number: number, Schema: fitting}
			if number <= 500 {
				old.Schema = breaking
			}
			if read++; !yield(old) {
				return
			}
		}
	}, schema.Options{Level: schema.BackwardTransitive})
	if result.Compatible || result.Findings[0].Version != 500 || read != 534 ||
		!strings.HasSuffix(result.Findings[0].Message, " The check stopped before version 467: that and older versions were not compared.") {
		t.Errorf("read %d versions for %+v", read, result)
	}
}
