package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func orderWith(fields ...string) string {
	return `{"type":"record","name":"Order","fields":[` + strings.Join(fields, ",") + `]}`
}

// holdUser registers a record with a field of each used one. All are named as their subjects.
func holdUser(t *testing.T, s *servertest.Server, name string, used ...string) {
	t.Helper()
	var fields, references []string
	for _, other := range used {
		fields = append(fields, fmt.Sprintf(`{"name":"a%s","type":%q}`, other, other))
		references = append(references, fmt.Sprintf(`{"name":%q,"subject":%[1]q,"version":1}`, other))
	}
	text := strings.Replace(orderWith(fields...), "Order", name, 1)
	mustSendOK(t, s, "POST", "/subjects/"+name+"/versions", fmt.Sprintf(`{"schema":%q,"references":[%s]}`, text, strings.Join(references, ",")))
}

func (a rawAnswer) mustLack(t *testing.T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(a.body, part) {
			t.Errorf("%q is in: %.6000s", part, a.body)
		}
	}
}

func TestSchemaPageShowsFieldsSourceAndContract(t *testing.T) {
	s := servertest.Start(t)
	text := "// <i>why</i>\n" + orderWith(`{"name":"total","type":"long","default":7,"doc":"<i>cents</i>"}`)
	mustSendOK(t, s, "POST", "/subjects/:.shop:orders/versions", fmt.Sprintf(`{"schema":%q,
		"metadata":{"tags":{"**.total":["<i>MONEY"]},"properties":{"stempel:owner":"<i>team","token":"hush"},"sensitive":["token"]},
		"ruleSet":{"domainRules":[{"name":"positive","kind":"CONDITION","mode":"WRITE","type":"CEL","expr":"message.total > 0"}]}}`, text))
	const page = "/ui/subjects/:.shop:orders"
	askRaw(t, s, "GET", page).mustHold(t, 200, "<b>total</b>", "default <code>7</code>", "<i>cents</i>", "<i>MONEY", "// <i>why</i>", "<i>team",
		"message.total > 0", "the server's default").mustLack(t, "<i>", "hush")
	for _, step := range [][2]string{{":.__GLOBAL:", "of all contexts"}, {":.shop:", "from the context .shop"}, {":.shop:orders", "set on this subject"}} {
		mustSendOK(t, s, "PUT", "/config/"+step[0], `{"compatibility":"FULL"}`)
		askRaw(t, s, "GET", page).mustHold(t, 200, "FULL", step[1])
	}
	askRaw(t, s, "GET", page+"?version=2").mustHold(t, 404, "no version 2")
	askRaw(t, s, "GET", "/ui/subjects/orders").mustHold(t, 404)
}

func TestSnippetsKeepNamesAsText(t *testing.T) {
	s := servertest.Start(t)
	for _, name := range []string{"plain", "-x", `it's $HOME "a\b" *;#!~`, "a/b?c"} {
		holdSchema(t, s, name, "AVRO", orderWith())
		commands := askRaw(t, s, "GET", "/ui/subjects/"+url.PathEscape(name)).addresses(`<code>((?:stempel|curl) [^<]*)</code>`)
		if len(commands) != 3 {
			t.Fatalf("commands: %q", commands)
		}
		for i, command := range commands {
			printed, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+command).Output()
			if err != nil {
				t.Fatal(command, err)
			}
			words := strings.Split(strings.TrimSpace(string(printed)), "\n")
			if i > 0 {
				askRaw(t, s, "GET", strings.TrimPrefix(words[1], s.URL)).mustHold(t, 200, "Order")
			} else if words[len(words)-2] != name || name == "-x" && !slices.Contains(words, "--") {
				t.Errorf("%s gives %q", command, words)
			}
		}
	}
}

func TestDeletedUnparsableAndCustomVersionsShow(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, "gone", "AVRO", orderWith())
	mustSendOK(t, s, "DELETE", "/subjects/gone", "")
	mustSendOK(t, s, "POST", "/stempel/v1/import", `{"records":[{"kind":"version","subject":"odd","version":1,"schema":{"id":70,"schema":"not a schema"}},
		{"kind":"version","subject":"odd","version":2,"schema":{"id":71,"schema":"\"int\""}}]}`)
	putToAzure := func(path, body, contentType string) {
		request, _ := http.NewRequestWithContext(t.Context(), "PUT", s.URL+"/$schemaGroups/"+path, strings.NewReader(body))
		request.Header.Set("Content-Type", contentType)
		response, err := s.Client.Do(request)
		if err != nil || response.Body.Close() != nil || response.StatusCode >= 300 {
			t.Fatal(path, response, err)
		}
	}
	putToAzure("g", `{"schemaType":"Custom"}`, "application/json")
	putToAzure("g/schemas/free", "first text", "text/plain; charset=utf-8")
	putToAzure("g/schemas/free", "second text", "text/plain; charset=utf-8")
	for page, parts := range map[string][]string{
		"gone": {">deleted<", "--deleted"}, "gone/history": {">deleted<"}, "gone/references": {"no other subject"},
		"odd?version=1": {"cannot be shown", "not a schema"}, "odd/history": {"could not be compared", "<del>not a schema"},
		":.g:free": {"never parsed", "second text"}, ":.g:free/history": {"<del>first text", "<ins>second text"}, ":.g:free/references": {"no other subject"},
	} {
		askRaw(t, s, "GET", "/ui/subjects/"+page).mustHold(t, 200, parts...)
	}
}

func TestHistoryComparesAndTellsWhoReadsWhom(t *testing.T) {
	s := servertest.Start(t)
	mustSendOK(t, s, "PUT", "/config", `{"compatibility":"NONE"}`)
	for _, field := range []string{`{"name":"n","type":"int"}`, `{"name":"n","type":"long"}`, `{"name":"m","type":"long"}`} {
		holdSchema(t, s, "orders", "AVRO", orderWith(field))
	}
	askRaw(t, s, "GET", "/ui/subjects/orders/history?from=1&to=2").mustHold(t, 200, `>int</del>`, `>long</ins>`, "Lines: 1 added, 1 removed",
		"Version 2 reads version 1.", "Version 1 cannot read version 2.", `"Version 3 cannot read version 1"`)

	holdSchema(t, s, "file", "PROTOBUF", `syntax="proto3"; message A {} message B {}`)
	holdSchema(t, s, "file", "PROTOBUF", `syntax="proto3"; message A {}`)
	askRaw(t, s, "GET", "/ui/subjects/file/history").mustHold(t, 200, "Version 2 cannot read version 1.", "Version 1 reads version 2.")
}

func TestHistoryWindowsListEachVersionOnce(t *testing.T) {
	s := servertest.Start(t)
	var want, got []string
	for n := 1; n <= 23; n++ {
		holdSchema(t, s, "orders", "AVRO", orderWith(fmt.Sprintf(`{"name":"f%d","type":"int","default":0}`, n)))
		want = slices.Insert(want, 0, fmt.Sprint(n))
	}
	for next := []string{"/ui/subjects/orders/history"}; len(next) > 0; {
		page := askRaw(t, s, "GET", next[0])
		got, next = append(got, page.addresses(`aria-label="Version (\d+)"`)...), page.addresses(`rel="next" href="([^"]*)"`)
	}
	if !slices.Equal(got, want) {
		t.Errorf("listed %v", got)
	}
}

func TestReferencesGoBothWaysWithinBoundsAndGrants(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	chain := []string{"Secret", "Money", "Line", "Cart", "Invoice"}
	for i, name := range chain {
		holdUser(t, s, name, chain[max(i-1, 0):i]...)
	}
	askRaw(t, s, "GET", "/ui/subjects/Line/references").mustHold(t, 200, "<title>Secret</title>", "<title>Money</title>", "<title>Cart</title>", "<title>Invoice</title>").mustLack(t, "There are more")
	askRaw(t, s, "GET", "/ui/subjects/Secret/references").mustHold(t, 200, "Cart", "There are more").mustLack(t, "Invoice")

	reader := s.As(s.NewKey("reader", "reader:Line"))
	askRaw(t, reader, "GET", "/ui/subjects/Line/references").mustHold(t, 200, "Money", "no access").mustLack(t, "Secret", "Cart")
	askRaw(t, reader, "GET", "/ui/subjects/Line").mustHold(t, 200, "cannot be shown").mustLack(t, "Secret")
	askRaw(t, reader, "GET", "/ui/subjects/Money/history").mustHold(t, 404)
}
