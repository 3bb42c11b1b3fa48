package avro_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/avro"
)

// q lets tests write JSON with single quotes.
func q(text string) string { return strings.ReplaceAll(text, "'", `"`) }

func source(text string, imports ...string) schema.Source {
	s := schema.Source{Text: q(text)}
	for i, imported := range imports {
		s.Imports = append(s.Imports, schema.Import{Name: fmt.Sprint("import", i), Text: q(imported)})
	}
	return s
}

func parseAs(t testing.TB, strictness schema.Strictness, s schema.Source) *avro.Schema {
	t.Helper()
	parsed, err := avro.Parse(s, schema.ParseOptions{Strictness: strictness})
	if err != nil {
		t.Fatalf("%v in %.300s", err, s.Text)
	}
	return parsed
}

func parse(t testing.TB, text string, imports ...string) *avro.Schema {
	t.Helper()
	return parseAs(t, schema.New, source(text, imports...))
}

func record(name string, fields ...string) string {
	return fmt.Sprintf("{'type':'record','name':'%s','fields':[%s]}", name, strings.Join(fields, ","))
}

func field(name, typ string, more ...string) string {
	return fmt.Sprintf("{'name':'%s','type':%s}", name, strings.Join(append([]string{typ}, more...), ","))
}

// with adds keys to an object.
func with(object, keys string) string { return object[:len(object)-1] + "," + keys + "}" }

func enum(name string, symbols ...string) string {
	return fmt.Sprintf("{'type':'enum','name':'%s','symbols':['%s']}", name, strings.Join(symbols, "','"))
}

func fixed(size int) string { return fmt.Sprintf("{'type':'fixed','name':'F','size':%d}", size) }

func logical(typ, name string) string {
	return fmt.Sprintf("{'type':'%s','logicalType':'%s'}", typ, name)
}

func decimal(precision, scale int) string {
	return with(logical("bytes", "decimal"), fmt.Sprintf("'precision':%d,'scale':%d", precision, scale))
}

func array(items string) string    { return "{'type':'array','items':" + items + "}" }
func union(types ...string) string { return "[" + strings.Join(types, ",") + "]" }

func times(count int, one func(i int) string) []string {
	all := make([]string, count)
	for i := range all {
		all[i] = one(i)
	}
	return all
}

func check(old, candidate *avro.Schema, level schema.Level) schema.Result {
	return schema.Check(candidate, schema.Versions(old), schema.Options{Level: level})
}

func rulesOf(result schema.Result) string {
	return strings.Join(times(len(result.Findings), func(i int) string { return string(result.Findings[i].Rule) }), " ")
}

func explain(old, candidate *avro.Schema, level schema.Level) schema.Result {
	return schema.Check(candidate, schema.Versions(old), schema.Options{Level: level, Policy: schema.Strict, Explain: true})
}
