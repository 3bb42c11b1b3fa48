package confluent_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
)

const intSchema = `{"schema":"\"int\""}`

func nested(open, inner, end string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	running := servertest.Start(t)
	for _, bad := range []struct {
		subject, body string
		code          int
		cause         string
	}{
		{"s", ``, 422, "needs a JSON object"},
		{"s", `null`, 422, "needs a JSON object"},
		{"s", `[]`, 400, "must be a JSON object"},
		{"s", `{"schema":`, 400, "unexpected EOF"},
		{"s", intSchema + `x`, 400, "at byte 20"},
		{"s", `{"schema":{"type":"int"}}`, 400, "must be a string"},
		{"s", "{\"schema\":\"\xff\"}", 400, "invalid UTF-8"},
		{"s", `{"schema":"\"int\"","version":1e999}`, 400, "fits 32 bits"},
		{"s", `{"schema":"\"int\"","id":99999999999999999999}`, 400, "fits 32 bits"},
		{"s", `{"schema":"\"int\"","version":-2}`, 42201, "Invalid version"},
		{"s", `{"schema":"\"int\"","references":[null]}`, 42201, "needs a name"},
		{"s", `{"x":` + nested("[", "", "]", 100_000) + `}`, 400, "depth"},
		{"s", `{"schema":"` + strings.Repeat(" ", 17<<20) + `"}`, 413, "max-request-size"},
		{"s", `{"ruleSet":{"domainRules":[` + strings.Repeat("{},", 1<<20) + `{}]}}`, 413, "JSON tokens"},
		{"s", `{"schema":"\"int\"","id":[1]}`, 400, `"id": it must be a single value`},
		{"s", `{"schema":"` + strings.Repeat("x", 8<<20+1) + `"}`, 42209, "max-schema-size"},
		{"s", schemaBody(schema.Avro, nested(`{"type":"array","items":`, `"int"`, `}`, 257)), 42201, "256"},
		{"s", schemaBody(schema.JSON, nested(`{"not":`, `{}`, `}`, 100_000)), 42201, "256"},
		{"s", schemaBody(schema.Protobuf, nested(`message M {`, ``, `}`, 100_000)), 42201, "256"},
		{"s", schemaBody(schema.JSON, `{"$ref":"file:///etc/hostname"}`), 42201, "file:///etc/hostname"},
		{"s", schemaBody(schema.Protobuf, `import "/etc/hostname"; message M { optional Host h = 1; }`), 42201, "Host"},
		{"s", schemaBody(schema.Avro, `"int"`, make([]schema.Reference, 2001)...), 42201, "max-references"},
		{"a%00b", intSchema, 42208, "control character"},
		{"a%0Ab", intSchema, 42208, "control character"},
		{"a%FFb", intSchema, 42208, "UTF-8"},
		{"__EMPTY", intSchema, 42208, "reserved"},
		{strings.Repeat("n", 1025), intSchema, 42208, "max-name-size"},
	} {
		status, answer := running.Send("POST", "/subjects/"+bad.subject+"/versions", bad.body)
		want := fmt.Sprintf(`{"error_code":%d,"message":%s}`, bad.code, quote("~"+bad.cause))
		if !strings.HasPrefix(fmt.Sprint(bad.code), fmt.Sprint(status)) || !containsJSON(t, answer, want) {
			t.Errorf("%.20s %.80s: got %d %.300s, want %s", bad.subject, bad.body, status, answer, want)
		}
	}
	if got := mustSend(t, running, "GET", "/subjects?deleted=true", ""); got != "[]" {
		t.Errorf("bad input left %s", got)
	}
}

func TestLargeBodiesGiveTheirRoomBack(t *testing.T) {
	running := servertest.Start(t, func(c *server.Config) { c.MaxRequestBytes = 2 << 20 })
	for i := range 12 {
		body, want := intSchema, 200
		if i%2 == 0 {
			body, want = `{"schema":`, 400
		}
		if status, answer := running.Send("POST", "/subjects/s/versions", strings.Repeat(" ", 2<<20-100)+body); status != want {
			t.Fatalf("request %d: got %d %s, want %d", i, status, answer, want)
		}
	}
}

func TestLimitsCoverIndirectReferences(t *testing.T) {
	running := servertest.Start(t, func(c *server.Config) { c.Registry.Limits.References = 2 })
	var references []schema.Reference
	for i, want := range []int{200, 200, 200, 422} {
		subject := fmt.Sprint("s", i)
		if got := register(t, running, subject, record(subject, "", ""), references...); got.status != want {
			t.Errorf("%s: status %d, want %d", subject, got.status, want)
		}
		references = []schema.Reference{{Name: subject, Subject: subject, Version: 1}}
	}
}

func TestBodiesAsEditorsSaveThem(t *testing.T) {
	running := servertest.Start(t)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(intSchema)
	if err != nil {
		t.Fatal(err)
	}
	for _, body := range []string{intSchema + "\r\n", "\ufeff" + intSchema, wide} {
		if got := mustSend(t, running, "POST", "/subjects/s/versions", body); !containsJSON(t, got, `{"id":1}`) {
			t.Errorf("%q: %s", body, got)
		}
	}
}

func TestListsAreWhole(t *testing.T) {
	running := servertest.Start(t)
	const each = 32
	race(func(i int) (last registered) {
		for j := range each {
			last = register(t, running, fmt.Sprint("s", i, "-", j), `"int"`)
		}
		return last
	})
	for _, path := range []string{"/schemas", "/schemas?limit=0", "/subjects?limit=5000", "/schemas/ids/1/versions"} {
		if got := len(decode[[]any](t, mustSend(t, running, "GET", path, ""))); got != clients*each {
			t.Errorf("%s has %d rows, want %d", path, got, clients*each)
		}
	}
}

func TestHeaders(t *testing.T) {
	running := servertest.Start(t)
	for _, c := range []struct {
		header, value, answered, want string
	}{
		{"Accept", "*/*", "Content-Type", "application/vnd.schemaregistry.v1+json"},
		{"Accept", "application/json", "Content-Type", "application/json"},
		{"Accept", "application/json, application/vnd.schemaregistry+json", "Content-Type", "application/vnd.schemaregistry+json"},
		{"Accept", "application/vnd.schemaregistry.v1+json;q=0.1, application/json", "Content-Type", "application/json"},
		{"X-Request-ID", "abc", "X-Request-ID", "abc"},
		{"Content-Type", "application/JSON; charset=utf-8", "Status", "200"},
		{"Content-Type", "application/octet-stream", "Status", "200"},
		{"Content-Type", "text/plain", "Status", "415"},
	} {
		request, err := http.NewRequestWithContext(t.Context(), "POST", running.URL+"/subjects/s/versions", strings.NewReader(intSchema))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set(c.header, c.value)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		response.Header.Set("Status", fmt.Sprint(response.StatusCode))
		if got := response.Header.Get(c.answered); got != c.want || response.Header.Get("X-Request-ID") == "" {
			t.Errorf("%s: %s gave %v, want %s: %s", c.header, c.value, response.Header, c.answered, c.want)
		}
	}
}
