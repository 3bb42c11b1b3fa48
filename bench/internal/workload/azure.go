package workload

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/bench/internal/load"
)

var Azure = &API{
	name: "Azure",
	discover: func(c *load.Client, h *history) (id string, err error) {
		err = c.Ask(AzureRequest(c.Server(), "GET", azurePath(h)+"/versions/"+strconv.Itoa(h.versions), "", ""), azureHoldsLatest(h))
		if id = string(c.SchemaID); err == nil {
			err = load.Same("the length of the Schema-Id", len(id), 32)
		}
		return id, err
	},
	questions: map[string]apiQuestion{
		"by-id": func(server load.Endpoint, h *history, id string) ([]byte, load.Check) {
			return AzureRequest(server, "GET", "/$schemas/"+id, "", ""), azureHoldsLatest(h)
		},
		"lookup":         azureSubmission("POST", ":get-id"),
		"register-known": azureSubmission("PUT", ""),
	},
}

func azurePath(h *history) string { return "/default-registry/schemas/" + h.Name }

func azureHoldsLatest(h *history) load.Check {
	return func(body []byte) error {
		return h.hasSchema(answer{Schema: string(body), SchemaType: h.Format.SchemaType})
	}
}

func azureSubmission(method, suffix string) apiQuestion {
	return func(server load.Endpoint, h *history, id string) ([]byte, load.Check) {
		contentType := "application/json; serialization=Avro"
		switch h.Format.SchemaType {
		case "JSON":
			contentType = "application/json; serialization=Json"
		case "PROTOBUF":
			contentType = "text/vnd.ms.protobuf"
		}
		return AzureRequest(server, method, azurePath(h)+suffix, contentType, h.Text(h.versions)), func(got []byte) error {
			return load.Same("the id", string(got), id)
		}
	}
}

func AzureRequest(server load.Endpoint, method, path, contentType, body string) []byte {
	_, secret := server.Key()
	headers := "Host: " + server.URL.Host + "\r\nAuthorization: Bearer " + secret + "\r\n"
	if body != "" {
		headers += fmt.Sprintf("Content-Type: %s\r\nContent-Length: %d\r\n", contentType, len(body))
	}
	return fmt.Appendf(nil, "%s %s/$schemaGroups%s?api-version=2023-07-01 HTTP/1.1\r\n%s\r\n%s",
		method, strings.TrimSuffix(server.URL.EscapedPath(), "/"), path, headers, body)
}
