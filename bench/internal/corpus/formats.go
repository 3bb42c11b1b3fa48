package corpus

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Format writes a record as a schema, with the first stamp.
type Format struct {
	name       string
	SchemaType string // empty for Avro, as clients send it
	write      func(record) string
}

func (f Format) String() string { return f.name }

var Formats = []Format{
	{"avro", "", writeAvro},
	{"protobuf", "PROTOBUF", writeProtobuf},
	{"json", "JSON", writeJSONSchema},
}

// spellings has each kind of field in each format. TYPE stands for the name of
// the type that the field declares, and UPPER for the prefix of its constants.
var spellings = map[kind]struct{ avro, protobuf, protobufDeclaration, json string }{
	kindText:         {`"string"`, "string", "", `"type": "string", "minLength": 1`},
	kindOptionalText: {`["null", "string"], "default": null`, "optional string", "", `"type": ["string", "null"]`},
	kindInteger:      {`"long"`, "int64", "", `"type": "integer", "minimum": 0`},
	kindDecimal:      {`"double"`, "double", "", `"type": "number"`},
	kindFlag:         {`"boolean", "default": false`, "bool", "", `"type": "boolean", "default": false`},
	kindTime: {
		`{"type": "long", "logicalType": "timestamp-millis"}`,
		"google.protobuf.Timestamp", "", `"type": "string", "format": "date-time"`,
	},
	kindList: {
		`{"type": "array", "items": "string"}, "default": []`,
		"repeated string", "", `"type": "array", "items": {"type": "string"}`,
	},
	kindMap: {
		`{"type": "map", "values": "string"}, "default": {}`,
		"map<string, string>", "", `"type": "object", "additionalProperties": {"type": "string"}`,
	},
	kindEnum: {
		`{"type": "enum", "name": "TYPE", "symbols": ["OPEN", "PAID", "CLOSED"]}`,
		"TYPE", "enum TYPE {\n    UPPER_OPEN = 0;\n    UPPER_PAID = 1;\n    UPPER_CLOSED = 2;\n  }",
		`"type": "string", "enum": ["OPEN", "PAID", "CLOSED"]`,
	},
	kindNested: {
		`{"type": "record", "name": "TYPE", "fields": [{"name": "street", "type": "string"}, {"name": "city", "type": "string"}]}`,
		"TYPE", "message TYPE {\n    string street = 1;\n    string city = 2;\n  }",
		`"type": "object", "properties": {"street": {"type": "string"}, "city": {"type": "string"}}, "required": ["city"]`,
	},
}

func (f field) spell(spelling string) string {
	upper := strings.ToUpper(f.name)
	return strings.ReplaceAll(strings.ReplaceAll(spelling, "UPPER", upper), "TYPE", upper[:1]+f.name[1:])
}

// In Avro a new stamp swaps one optional field for another.
func writeAvro(r record) string {
	var text strings.Builder
	fmt.Fprintf(&text, "{\n  \"namespace\": %q,\n  \"type\": \"record\",\n  \"name\": %q,\n  \"fields\": [\n", r.namespace, r.name)
	for _, f := range r.fields {
		fmt.Fprintf(&text, "    {\"name\": %q, \"doc\": %q, \"type\": %s},\n", f.name, f.doc, f.spell(spellings[f.kind].avro))
	}
	fmt.Fprintf(&text, "    {\"name\": \"note_%d\", \"type\": %s}\n  ]\n}\n", FirstStamp, spellings[kindOptionalText].avro)
	return r.layOut(text.String())
}

// In Protobuf it swaps one field for another with a new number.
func writeProtobuf(r record) string {
	var text strings.Builder
	fmt.Fprintf(&text, "syntax = \"proto3\";\n\npackage %s;\n\nimport \"google/protobuf/timestamp.proto\";\n\n", r.namespace)
	fmt.Fprintf(&text, "option java_multiple_files = true;\n\nmessage %s {\n", r.name)
	for i, f := range r.fields {
		spelling := spellings[f.kind]
		if spelling.protobufDeclaration != "" {
			fmt.Fprintf(&text, "  %s\n", f.spell(spelling.protobufDeclaration))
		}
		if r.byHand {
			fmt.Fprintf(&text, "  // %s.\n", f.doc)
		}
		number := i + 1
		if number >= 19000 {
			number += 1000 // Protobuf keeps these for itself
		}
		fmt.Fprintf(&text, "  %s %s = %d;\n", f.spell(spelling.protobuf), f.name, number)
	}
	fmt.Fprintf(&text, "  string note_%d = %[1]d;\n}\n", FirstStamp)
	return text.String()
}

// In JSON Schema it raises a maximum, since registries disagree on which
// properties may come and go.
func writeJSONSchema(r record) string {
	var text strings.Builder
	fmt.Fprintf(&text, "{\n  \"$schema\": \"http://json-schema.org/draft-07/schema#\",\n  \"title\": \"%s.%s\",\n", r.namespace, r.name)
	text.WriteString("  \"type\": \"object\",\n  \"properties\": {\n")
	for _, f := range r.fields {
		fmt.Fprintf(&text, "    %q: {\"description\": %q, %s},\n", f.name, f.doc, spellings[f.kind].json)
	}
	fmt.Fprintf(&text, "    \"points\": {\"type\": \"integer\", \"maximum\": %d}\n  },\n", FirstStamp)
	fmt.Fprintf(&text, "  \"required\": [%q],\n  \"additionalProperties\": false\n}\n", r.fields[0].name)
	return r.layOut(text.String())
}

// layOut leaves JSON text as a person wrote it, or puts it on one line.
func (r record) layOut(text string) string {
	if r.byHand {
		return text
	}
	value := jsontext.Value(text)
	if err := value.Compact(); err != nil {
		panic(err) // the spellings are valid JSON
	}
	return string(value)
}
