package keys

import (
	"fmt"
	"strings"
)

// flood is a kind of costly check.
type flood struct {
	name, title string
	// pair returns the bodies of a schema and of one that may not follow it.
	pair func(largeBytes int) (stored, tested []byte)
}

var floods = []flood{
	{title: "None"},
	{name: "hard", title: "JSON Schemas that use up the checker's steps", pair: func(int) ([]byte, []byte) {
		return floodBody("JSON", pigeonholes(12)), floodBody("JSON", `{"type":"string"}`)
	}},
	{name: "large", title: "Large Avro schemas, every field broken", pair: func(size int) ([]byte, []byte) {
		return floodBody("AVRO", wideRecord(size, "long")), floodBody("AVRO", wideRecord(size, "int"))
	}},
}

// floodBody takes printable ASCII, which Go and JSON quote alike.
func floodBody(schemaType, text string) []byte {
	return fmt.Appendf(nil, `{"schemaType":%q,"schema":%q}`, schemaType, text)
}

// pigeonholes seats one more pigeon than there are holes. No value fits, and no
// search shows that quickly.
func pigeonholes(holes int) string {
	var clauses []string
	for pigeon := range holes + 1 {
		var seats []string
		for hole := range holes {
			seats = append(seats, fmt.Sprintf(`{"required":["%d in %d"]}`, pigeon, hole))
			for other := range pigeon {
				clauses = append(clauses, fmt.Sprintf(`{"not":{"required":["%d in %d","%d in %d"]}}`, pigeon, hole, other, hole))
			}
		}
		clauses = append(clauses, `{"anyOf":[`+strings.Join(seats, ",")+`]}`)
	}
	return `{"type":"object","allOf":[` + strings.Join(clauses, ",") + `]}`
}

func wideRecord(size int, fieldType string) string {
	const fieldBytes = len(`{"name":"f0000000","type":"long"},`)
	fields := make([]string, size/fieldBytes+1)
	for i := range fields {
		fields[i] = fmt.Sprintf(`{"name":"f%07d","type":%q}`, i, fieldType)
	}
	return `{"type":"record","name":"Wide","fields":[` + strings.Join(fields, ",") + `]}`
}
