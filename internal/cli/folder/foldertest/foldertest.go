// Package foldertest makes repositories of schemas for tests and benchmarks.
package foldertest

import (
	"fmt"
	"strings"
	"testing/fstest"
)

// Repository returns so many files, a third in each format. In each format the
// first and then every tenth is a shared type, which may use an earlier one; the
// others have a dozen fields and use two shared types. os.CopyFS writes it out.
//
// The first files are avro/shared/Shared0.avsc, proto/shared/shared1.proto and
// json/shared/shared2.json.
func Repository(size int) fstest.MapFS {
	files := fstest.MapFS{}
	writers := []func(n int, shared bool, uses []int) (name, text string){avro, protobuf, jsonSchema}
	shared := make([][]int, len(writers))
	for n := range size {
		format, isShared := n%len(writers), n/len(writers)%10 == 0
		var uses []int
		if known := shared[format]; len(known) > 0 {
			uses = append(uses, known[(len(known)-1)/2])
			if other := known[n*7%len(known)]; !isShared && other != uses[0] {
				uses = append(uses, other)
			}
		}
		if isShared {
			shared[format] = append(shared[format], n)
		}
		name, text := writers[format](n, isShared, uses)
		files[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	return files
}

const plainFields = 12

func avro(n int, shared bool, uses []int) (name, text string) {
	var fields []string
	for i := range plainFields {
		fields = append(fields, fmt.Sprintf(`  {"name": "field%d", "type": "%s"}`, i, []string{"string", "long", "double"}[i%3]))
	}
	for _, used := range uses {
		fields = append(fields, fmt.Sprintf(`  {"name": "shared%d", "type": "shop.Shared%[1]d"}`, used))
	}
	name, record := fmt.Sprintf("avro/team%d/topic%d-value.avsc", n%20, n), fmt.Sprintf("Event%d", n)
	if shared {
		name, record = fmt.Sprintf("avro/shared/Shared%d.avsc", n), fmt.Sprintf("Shared%d", n)
	}
	return name, fmt.Sprintf("{\"type\": \"record\", \"name\": %q, \"namespace\": \"shop\", \"fields\": [\n%s\n]}\n", record, strings.Join(fields, ",\n"))
}

func protobuf(n int, shared bool, uses []int) (name, text string) {
	var imports, fields strings.Builder
	for i := range plainFields {
		fmt.Fprintf(&fields, "  %s field%d = %d;\n", []string{"string", "int64", "double"}[i%3], i, i+1)
	}
	for i, used := range uses {
		fmt.Fprintf(&imports, "import \"shared/shared%d.proto\";\n", used)
		fmt.Fprintf(&fields, "  Shared%d shared%[1]d = %d;\n", used, plainFields+i+1)
	}
	name, message := fmt.Sprintf("proto/team%d/topic%d-value.proto", n%20, n), fmt.Sprintf("Event%d", n)
	if shared {
		name, message = fmt.Sprintf("proto/shared/shared%d.proto", n), fmt.Sprintf("Shared%d", n)
	}
	return name, fmt.Sprintf("syntax = \"proto3\";\npackage shop;\n%s\nmessage %s {\n%s}\n", &imports, message, &fields)
}

func jsonSchema(n int, shared bool, uses []int) (name, text string) {
	name, toShared := fmt.Sprintf("json/team%d/topic%d-value.json", n%20, n), "../shared/"
	if shared {
		name, toShared = fmt.Sprintf("json/shared/shared%d.json", n), ""
	}
	var properties []string
	for i := range plainFields {
		properties = append(properties, fmt.Sprintf(`  "field%d": {"type": "%s"}`, i, []string{"string", "integer", "number"}[i%3]))
	}
	for _, used := range uses {
		properties = append(properties, fmt.Sprintf(`  "shared%d": {"$ref": "%sshared%[1]d.json"}`, used, toShared))
	}
	const head = `{"$schema": "http://json-schema.org/draft-07/schema#", "title": "Type%d", "type": "object", "additionalProperties": false, "properties": {`
	return name, fmt.Sprintf(head+"\n%s\n}}\n", n, strings.Join(properties, ",\n"))
}
