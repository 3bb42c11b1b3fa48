package checks

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema"
)

// language spells the parts of a schema in one format. Fields go by their numbers.
type language struct {
	name       string
	format     schema.Format
	text, flag string

	root          func(fields []string) string
	field         func(i int, leaf string) string
	optionalField func(i int) string
	recordField   func(i int, name string, fields []string) string
	// importing has a field for each of the first n that imported gives.
	importing   func(n int) string
	imported    func(i int, leaf string) schema.Import
	enum, union func(n int) string
}

// retyped turns a string into a boolean wherever the text has its leaf.
func (l language) retyped(text func(leaf string) string) change {
	return between(text(l.text), text(l.flag))
}

var languages = []language{avroLanguage(), protobufLanguage(), jsonLanguage()}

func avroLanguage() language {
	record := func(name string, fields ...string) string {
		return fmt.Sprintf(`{"type": "record", "name": "shop.%s", "fields": [%s]}`, name, strings.Join(fields, ",\n"))
	}
	field := func(i int, leaf string) string { return fmt.Sprintf(`{"name": "field_%d", "type": %s}`, i, leaf) }
	return language{
		name: "Avro", format: schema.Avro, text: `"string"`, flag: `"boolean"`, field: field,
		root:          func(fields []string) string { return record("Root", fields...) },
		optionalField: func(i int) string { return field(i, `["null", "string"], "default": null`) },
		recordField:   func(i int, name string, fields []string) string { return field(i, record(name, fields...)) },
		importing: func(n int) string {
			return record("Root", times(n, func(i int) string { return field(i, strconv.Quote(typeName(i))) })...)
		},
		imported: func(i int, leaf string) schema.Import {
			return schema.Import{Name: "shop." + typeName(i), Text: record(typeName(i), field(1, leaf))}
		},
		enum: func(n int) string {
			symbols := times(n, func(i int) string { return fmt.Sprintf(`"CODE_%d"`, i) })
			return record("Root", field(1, `{"type": "enum", "name": "Code", "symbols": [`+strings.Join(symbols, ", ")+"]}"))
		},
		union: func(n int) string {
			branches := times(n, func(i int) string { return record(typeName(i), field(i, `"string"`)) })
			return record("Root", field(1, "["+strings.Join(branches, ",\n")+"]"))
		},
	}
}

func protobufLanguage() language {
	const proto3 = "syntax = \"proto3\";\npackage shop;\n"
	block := func(head string, lines ...string) string { return head + " {\n" + strings.Join(lines, "\n") + "\n}\n" }
	field := func(i int, leaf string) string {
		const firstReserved, reserved = 19000, 1000
		return fmt.Sprintf("%s field_%d = %d;", leaf, i, i+reserved*min(i/firstReserved, 1))
	}
	uses := func(n int) []string { return times(n, func(i int) string { return field(i, typeName(i)) }) }
	return language{
		name: "Protobuf", format: schema.Protobuf, text: "string", flag: "bool", field: field,
		root:          func(fields []string) string { return proto3 + block("message Root", fields...) },
		optionalField: func(i int) string { return field(i, "optional string") },
		recordField: func(i int, name string, fields []string) string {
			return block("message "+name, fields...) + field(i, name)
		},
		importing: func(n int) string {
			imports := times(n, func(i int) string { return fmt.Sprintf("import \"%s.proto\";\n", typeName(i)) })
			return proto3 + strings.Join(imports, "") + block("message Root", uses(n)...)
		},
		imported: func(i int, leaf string) schema.Import {
			return schema.Import{Name: typeName(i) + ".proto", Text: proto3 + block("message "+typeName(i), field(1, leaf))}
		},
		// Only a proto2 reader refuses a value that it lacks.
		enum: func(n int) string {
			values := times(n, func(i int) string { return fmt.Sprintf("CODE_%d = %[1]d;", i) })
			return "syntax = \"proto2\";\n" + block("message Root", field(1, "optional Code")) + block("enum Code", values...)
		},
		union: func(n int) string {
			types := times(n, func(i int) string { return block("message "+typeName(i), field(i, "string")) })
			return proto3 + block("message Root", block("oneof part", uses(n)...)) + strings.Join(types, "")
		},
	}
}

func jsonLanguage() language {
	object := func(properties ...string) string {
		return `{"type": "object", "properties": {` + strings.Join(properties, ",\n") + "}}"
	}
	field := func(i int, leaf string) string { return fmt.Sprintf(`"field_%d": %s`, i, leaf) }
	return language{
		name: "JSON Schema", format: schema.JSON, text: `{"type": "string"}`, flag: `{"type": "boolean"}`, field: field,
		root:          func(fields []string) string { return object(fields...) },
		optionalField: func(i int) string { return field(i, `{"type": "string", "default": ""}`) },
		recordField:   func(i int, _ string, fields []string) string { return field(i, object(fields...)) },
		importing: func(n int) string {
			return object(times(n, func(i int) string { return field(i, fmt.Sprintf(`{"$ref": "%s.json"}`, typeName(i))) })...)
		},
		imported: func(i int, leaf string) schema.Import {
			return schema.Import{Name: typeName(i) + ".json", Text: object(field(1, leaf))}
		},
		enum: func(n int) string {
			values := times(n, func(i int) string { return fmt.Sprintf(`"CODE_%d"`, i) })
			return object(field(1, `{"enum": [`+strings.Join(values, ", ")+"]}"))
		},
		union: func(n int) string {
			branches := times(n, func(i int) string {
				return fmt.Sprintf(`{"type": "object", "required": ["kind"], "properties": {"kind": {"const": %q}, %s}}`, typeName(i), field(i, `{"type": "string"}`))
			})
			return object(field(1, `{"oneOf": [`+strings.Join(branches, ",\n")+"]}"))
		},
	}
}
