package azure

import (
	"fmt"
	"mime"
	"net/http"
	"strings"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// schemaType is a format as Azure knows it.
type schemaType struct {
	name   string
	format schema.Format
	// contentType is the header's one value. SDKs compare it whole: with a charset
	// added, they take any schema for Custom.
	contentType []string
}

// unknownType is that of a group that takes every format.
const unknownType = "Unknown"

var (
	schemaTypes = []schemaType{
		{"Avro", schema.Avro, []string{"application/json; serialization=Avro"}},
		{"Json", schema.JSON, []string{"application/json; serialization=Json"}},
		{"Protobuf", schema.Protobuf, []string{"text/vnd.ms.protobuf"}},
		{"Custom", registry.Custom, []string{"text/plain; charset=utf-8"}},
	}
	plainJSON = []string{"application/json"}
)

func typeOf(format schema.Format) schemaType {
	for _, t := range schemaTypes {
		if t.format == format {
			return t
		}
	}
	return schemaType{name: unknownType}
}

// formatNamed returns "" for a name that Azure does not know.
func formatNamed(name string) schema.Format {
	for _, t := range schemaTypes {
		if strings.EqualFold(t.name, name) {
			return t.format
		}
	}
	return ""
}

// formatOfContentType ignores letter case and spaces.
func formatOfContentType(header string) (schema.Format, error) {
	for _, t := range schemaTypes {
		if t.contentType[0] == header {
			return t.format, nil
		}
	}
	switch mediaType, parameters, _ := mime.ParseMediaType(strings.Join(strings.Fields(header), "")); mediaType {
	case "text/vnd.ms.protobuf":
		return schema.Protobuf, nil
	case "text/plain":
		return registry.Custom, nil
	case "application/json":
		if format := formatNamed(parameters["serialization"]); format != "" {
			return format, nil
		}
	}
	var known []string
	for _, t := range schemaTypes {
		known = append(known, t.contentType...)
	}
	return "", &exchange.Error{Status: http.StatusUnsupportedMediaType, Message: fmt.Sprintf(
		"The Content-Type '%.100s' names no schema type. Send one of '%s'.", header, strings.Join(known, "', '"))}
}
