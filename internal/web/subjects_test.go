package web_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

const (
	listedSubject = `<td><a href="/ui/subjects/([^"]*)"`
	restOfSearch  = `data-rest="([^"]*)"`
)

func recordWithField(field, doc string) string {
	return fmt.Sprintf(`{"type":"record","name":"R","fields":[{"name":%q,"type":"string","doc":%q}]}`, field, doc)
}

func TestSubjectsAreSearchedAndFiltered(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	if !strings.Contains(askRaw(t, s, "GET", "/ui/").body, "stempel register") {
		t.Error("an empty registry does not say how to start")
	}
	holdSchema(t, s, "klanten", "AVRO", recordWithField("naam", "<b>zebra</b>"))
	holdSchema(t, s, ":.dev:orders", "JSON", `{"type":"object"}`)
	holdSchema(t, s, "old", "AVRO", `"int"`)
	s.Send("DELETE", "/subjects/old", "")
	for query, want := range map[string]string{
		"": ":.dev:orders klanten", "q=KLANT": "klanten", "q=naam": "klanten", "q=zebra": "klanten", "q=1": "klanten?version=1", "q=giraffe": "",
		"context=.dev": ":.dev:orders", "context=.": "klanten", "format=json": ":.dev:orders",
		"deleted=only": "old?version=1", "deleted=include": ":.dev:orders klanten old?version=1",
	} {
		page, part := askRaw(t, s, "GET", "/ui/?"+query), askRaw(t, s, "GET", "/ui/?"+query, "Stempel-Fragment", "1")
		if got := strings.Join(page.addresses(listedSubject), " "); got != want {
			t.Errorf("%q lists %q, want %q", query, got, want)
		}
		if strings.Contains(page.body, "<b>") || strings.Contains(part.body, "<html") || !strings.Contains(page.body, part.body) {
			t.Errorf("%q: page %s\nfragment %s", query, page.body, part.body)
		}
	}
	reader := askRaw(t, s.As(s.NewKey("reader", "reader:klanten")), "GET", "/ui/?deleted=include")
	if got := reader.addresses(listedSubject); !slices.Equal(got, []string{"klanten"}) || strings.Contains(reader.body, ".dev") || strings.Contains(reader.body, "/ui/keys") {
		t.Errorf("a reader of klanten sees %s", reader.body)
	}
}

func TestPagesListEachSubjectOnce(t *testing.T) {
	s := servertest.Start(t)
	var want, got []string
	for i := range 120 {
		want = append(want, fmt.Sprintf("s%03d", i))
		holdSchema(t, s, want[i], "AVRO", `"int"`)
	}
	for next := []string{"/ui/?q=s"}; len(next) > 0; {
		page := askRaw(t, s, "GET", next[0])
		got, next = append(got, page.addresses(listedSubject)...), page.addresses(`rel="next" href="([^"]*)"`)
	}
	if !slices.Equal(got, want) {
		t.Errorf("listed %v", got)
	}
	rest := askRaw(t, s, "GET", "/ui/?q=s&resume=name:s047&found=48", "Stempel-Fragment", "1")
	if got := rest.addresses(listedSubject); !slices.Equal(got, want[48:50]) || !strings.Contains(rest.body, "50 subjects") || strings.Contains(rest.body, "First page") {
		t.Errorf("the rest of the first page is %s", rest.body)
	}
}

func TestEveryListedNameOpens(t *testing.T) {
	for _, name := range []string{".", "..", "~", "~..", "~a", "a/../b", "/", "a/history", "50% ?#&+", `<i>"'`, "klänten", ":.dev:.."} {
		s := servertest.Start(t)
		holdSchema(t, s, name, "AVRO", `"int"`)
		links := askRaw(t, s, "GET", "/ui/").addresses(listedSubject)
		if len(links) != 1 {
			t.Fatalf("%q is listed as %v", name, links)
		}
		// Resolving drops dot segments, as a browser does.
		resolved, err := new(url.URL).Parse("/ui/subjects/" + links[0])
		if err != nil {
			t.Fatal(err)
		}
		if page := askRaw(t, s, "GET", resolved.String()); page.status != http.StatusOK || !strings.Contains(page.body, "<title>"+html.EscapeString(name)+" · ") {
			t.Errorf("%q at %s: %d", name, resolved, page.status)
		}
		s.Stop()
	}
}
