package main

import (
	"fmt"
	"strconv"
	"strings"
)

var azureAPI = &api{
	name: "azure",
	discover: func(c *client, h *history) (id string, err error) {
		err = c.ask(azureRequest(c.server, "GET", azurePath(h)+"/versions/"+strconv.Itoa(h.versions), "", ""), azureHoldsLatest(h))
		if id = string(c.schemaID); err == nil {
			err = same("the length of the Schema-Id", len(id), 32)
		}
		return id, err
	},
	questions: map[string]apiQuestion{
		"by-id": func(server endpoint, h *history, id string) ([]byte, check) {
			return azureRequest(server, "GET", "/$schemas/"+id, "", ""), azureHoldsLatest(h)
		},
		"lookup":         azureSubmission("POST", ":get-id"),
		"register-known": azureSubmission("PUT", ""),
	},
}

func azurePath(h *history) string { return "/default-registry/schemas/" + h.name }

func azureHoldsLatest(h *history) check {
	return func(body []byte) error {
		return h.hasSchema(answer{Schema: string(body), SchemaType: h.format.schemaType})
	}
}

func azureSubmission(method, suffix string) apiQuestion {
	return func(server endpoint, h *history, id string) ([]byte, check) {
		contentType := "application/json; serialization=Avro"
		switch h.format.schemaType {
		case "JSON":
			contentType = "application/json; serialization=Json"
		case "PROTOBUF":
			contentType = "text/vnd.ms.protobuf"
		}
		return azureRequest(server, method, azurePath(h)+suffix, contentType, h.format.write(h.record)), func(got []byte) error {
			return same("the id", string(got), id)
		}
	}
}

func azureRequest(server endpoint, method, path, contentType, body string) []byte {
	_, secret := server.key()
	headers := "Host: " + server.url.Host + "\r\nAuthorization: Bearer " + secret + "\r\n"
	if body != "" {
		headers += fmt.Sprintf("Content-Type: %s\r\nContent-Length: %d\r\n", contentType, len(body))
	}
	return fmt.Appendf(nil, "%s %s/$schemaGroups%s?api-version=2023-07-01 HTTP/1.1\r\n%s\r\n%s",
		method, strings.TrimSuffix(server.url.EscapedPath(), "/"), path, headers, body)
}
