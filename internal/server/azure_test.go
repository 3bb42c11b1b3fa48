package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// azure sends "METHOD PATH AVRO" below /$schemaGroups, and returns the answer's headers.
func (n node) azure(request string, status int) http.Header {
	n.t.Helper()
	method, rest, _ := strings.Cut(request, " ")
	path, body, _ := strings.Cut(rest, " ")
	sent, err := http.NewRequestWithContext(n.t.Context(), method, n.URL+"/$schemaGroups"+path, strings.NewReader(body))
	if err != nil {
		n.t.Fatal(err)
	}
	sent.Header.Set("Content-Type", "application/json; serialization=Avro")
	response, err := n.Client.Do(sent)
	if err != nil {
		n.t.Fatal(err)
	}
	_ = response.Body.Close()
	if response.StatusCode != status {
		n.t.Errorf("%s: got %d, want %d", request, response.StatusCode, status)
	}
	return response.Header
}

func TestAzuresClientsGetNoFalseNotFound(t *testing.T) {
	t.Parallel()
	address := postgrestest.URL(t)
	link := newProxy(t, address)
	n, other := startNode(t, link.URL), startNode(t, address)
	other.azure("PUT /g {}", 201)
	known := other.azure(`PUT /g/schemas/s "int"`, 204).Get("Schema-Id")
	n.azure("GET /$schemas/"+known, 200)
	link.set(refusing)
	other.azure("PUT /new {}", 201)
	unseen := other.azure(`PUT /g/schemas/s "long"`, 204).Get("Schema-Id")

	for _, doubtful := range []string{
		"GET /$schemas/" + unseen, "GET /g/schemas/s/versions/2", "GET /g/schemas/t/versions", "GET /g/schemas/s/versions?$skipToken=1",
		"GET /new", "GET ?$skipToken=g", `POST /g/schemas/s:get-id "long"`, `PUT /g/schemas/s "long"`, `PUT /new/schemas/s "int"`,
		"PUT /g {}", "DELETE /new",
	} {
		if header := n.azure(doubtful, 503); header.Get("Retry-After") == "" || header.Get("x-ms-error-code") != "ServiceUnavailable" {
			t.Errorf("%s: the headers are %v", doubtful, header)
		}
	}
	for _, found := range []string{"GET /$schemas/" + known, "GET /g/schemas/s/versions/1", "GET /g/schemas/s/versions", "GET /g", "GET"} {
		n.azure(found, 200)
	}
	n.azure(`POST /g/schemas/s:get-id "int"`, 204)
	n.azure(`PUT /g/schemas/s "int"`, 204)

	link.set(passing)
	n.await("GET /health/ready?strict=true", 200, "up")
	n.azure("GET /$schemas/"+unseen, 200)
}
