package azure_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

const (
	avroType     = "application/json; serialization=Avro"
	jsonType     = "application/json; serialization=Json"
	protobufType = "text/vnd.ms.protobuf"
	customType   = "text/plain; charset=utf-8"

	orderV1  = `{"type":"record","name":"Order","fields":[{"name":"id","type":"long"}]}`
	orderV2  = `{"type":"record","name":"Order","fields":[{"name":"id","type":"long"},{"name":"note","type":"string","default":""}]}`
	breaking = `{"type":"record","name":"Order","fields":[{"name":"id","type":"long"},{"name":"postcode","type":"string"}]}`
	point    = `{"type":"object","properties":{"x":{"type":"number"}}}`
	ping     = "syntax = \"proto3\";\n// Are you there?\nmessage Ping { int32 n = 1; }\n"
)

// client talks to a real server that has the group g, which takes every format.
type client struct {
	*servertest.Server
	t *testing.T
}

func start(t *testing.T, adjust ...func(*server.Config)) client {
	t.Helper()
	t.Parallel()
	c := client{servertest.Start(t, append(adjust, servertest.WithTLS(t))...), t}
	c.do("PUT /g", "", "{}").is(201)
	return c
}

type answer struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
}

// do sends "METHOD PATH", where the path is below /$schemaGroups, or is a whole URL.
func (c client) do(line, contentType, body string, adjust ...func(*http.Request)) answer {
	c.t.Helper()
	method, address, _ := strings.Cut(line, " ")
	if !strings.HasPrefix(address, "https:") {
		address = c.URL + "/$schemaGroups" + address
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer anything")
	request.Header.Set("Accept", "application/xml")
	request.Header.Set("Content-Type", contentType)
	for _, change := range adjust {
		change(request)
	}
	response, err := c.Client.Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	read, err := io.ReadAll(response.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	return answer{c.t, line, response.StatusCode, response.Header, string(read)}
}

func (c client) get(path string) answer {
	c.t.Helper()
	return c.do("GET "+path, "", "")
}

// confluent sends a request that must succeed to Confluent's API.
func (c client) confluent(line, body string) string {
	c.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	status, answer := c.Send(method, path, body)
	if status != http.StatusOK {
		c.t.Fatalf("%s: got %d %s", line, status, answer)
	}
	return answer
}

func (a answer) is(status int, parts ...string) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("%.200s: got %d %s, want %d", a.request, a.status, a.body, status)
	}
	for _, part := range parts {
		if !strings.Contains(a.body, part) {
			a.t.Errorf("%.200s: %s lacks %s", a.request, a.body, part)
		}
	}
	return a
}

func (a answer) has(name, value string) answer {
	a.t.Helper()
	if got := strings.Join(a.header.Values(name), ","); got != value {
		a.t.Errorf("%s: %s is %q, want %q", a.request, name, got, value)
	}
	return a
}

func (a answer) holds(contentType, text string) answer {
	a.t.Helper()
	if a.is(200).has("Content-Type", contentType); a.body != text {
		a.t.Errorf("%s: got %s, want %s", a.request, a.body, text)
	}
	return a
}

// id is that of a registration or a lookup.
func (a answer) id() string {
	a.t.Helper()
	return a.is(204).has("Content-Type", "").header.Get("Schema-Id")
}

// fails expects Azure's shape of an error, and parts of its message.
func (a answer) fails(status int, code string, parts ...string) answer {
	a.t.Helper()
	a.is(status).has("Content-Type", "application/json").has("x-ms-error-code", code).has("Schema-Id", "")
	got := decode[struct {
		Error struct{ Code, Message string }
	}](a).Error
	if got.Code != code {
		a.t.Errorf("%.200s: the code is %s, want %s", a.request, got.Code, code)
	}
	answer{a.t, a.request, status, nil, got.Message}.is(status, parts...)
	return a
}

func decode[Body any](a answer) (body Body) {
	a.t.Helper()
	if err := json.Unmarshal([]byte(a.body), &body, json.MatchCaseInsensitiveNames(true)); err != nil {
		a.t.Fatalf("%s: %v in %s", a.request, err, a.body)
	}
	return body
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}
