package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

var glueAPI = &api{
	name: "glue",
	discover: func(c *client, h *history) (id string, err error) {
		body := fmt.Sprintf(`{%s,"SchemaVersionNumber":{"LatestVersion":true}}`, glueSchemaID(h))
		err = c.ask(glueRequest(c.server, "GetSchemaVersion", body), expect(func(got glueAnswer) error {
			id = got.SchemaVersionID
			return got.holdsLatest(h)
		}))
		return id, err
	},
	questions: map[string]apiQuestion{
		"by-id": func(server endpoint, h *history, id string) ([]byte, check) {
			return glueRequest(server, "GetSchemaVersion", `{"SchemaVersionId":"`+id+`"}`), expect(func(got glueAnswer) error {
				return cmp.Or(got.isAvailableAs(id), got.holdsLatest(h))
			})
		},
		"lookup":         glueSubmission("GetSchemaByDefinition"),
		"register-known": glueSubmission("RegisterSchemaVersion"),
	},
}

type glueAnswer struct {
	SchemaVersionID                      string `json:"SchemaVersionId"`
	SchemaDefinition, DataFormat, Status string
	VersionNumber                        int
}

func (got glueAnswer) isAvailableAs(id string) error {
	return cmp.Or(same("the id", got.SchemaVersionID, id), same("the status", got.Status, "AVAILABLE"))
}

func (got glueAnswer) holdsLatest(h *history) error {
	return cmp.Or(same("the version", got.VersionNumber, h.versions), h.hasSchema(answer{Schema: got.SchemaDefinition, SchemaType: got.DataFormat}))
}

func glueSubmission(operation string) apiQuestion {
	return func(server endpoint, h *history, id string) ([]byte, check) {
		definition, err := json.Marshal(h.format.write(h.record))
		if err != nil {
			panic(err) // the text is ASCII
		}
		body := fmt.Sprintf(`{%s,"SchemaDefinition":%s}`, glueSchemaID(h), definition)
		return glueRequest(server, operation, body), expect(func(got glueAnswer) error { return got.isAvailableAs(id) })
	}
}

func glueSchemaID(h *history) string {
	return `"SchemaId":{"RegistryName":"default-registry","SchemaName":"` + h.name + `"}`
}

// glueRequest carries a signature of the usual size, though not a true one.
func glueRequest(server endpoint, operation, body string) []byte {
	return fmt.Appendf(nil, "POST %s/ HTTP/1.1\r\nHost: %s\r\nX-Amz-Target: AWSGlue.%s\r\nX-Amz-Date: 20270101T000000Z\r\n"+
		"Authorization: AWS4-HMAC-SHA256 Credential=bench/20270101/us-east-1/glue/aws4_request, "+
		"SignedHeaders=content-type;host;x-amz-date;x-amz-target, Signature=%064d\r\n"+
		"Content-Type: application/x-amz-json-1.1\r\nContent-Length: %d\r\n\r\n%s",
		strings.TrimSuffix(server.url.EscapedPath(), "/"), server.url.Host, operation, 0, len(body), body)
}
