package web_test

import (
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

const commentedProto = `// licence
syntax = "proto3";
package shop;

// An <i>order</i>.
message Order {
  // detached

  // In cents,
  // says the zebra.
  int64 total = 7; // Never negative.
  string note = 8;
  /** Who
   * pays. */
  string payer = 9;
}
`

func TestProtobufCommentsAreDocsOfTheirOwnVersion(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, "a", "PROTOBUF", commentedProto)
	// The same schema, and so the same id.
	holdSchema(t, s, "b", "PROTOBUF", strings.Replace(commentedProto, "zebra", "giraffe", 1))
	page := askRaw(t, s, "GET", "/ui/subjects/a").mustHold(t, 200, `"field-doc">An <i>order</i>.</p>`, `"muted">= 7<`,
		"\"field-doc\">In cents,\nsays the zebra.\nNever negative.</p>", "\"field-doc\">Who\npays.</p>")
	page.mustLack(t, "<i>", "giraffe", `"field-doc">Never`)
	for range 2 {
		for query, want := range map[string]string{"zebra": "a", "GIRAFFE+payer": "b", "negative": "a b", "licence": "", "detached": ""} {
			if got := strings.Join(searchToTheEnd(t, s, query), " "); got != want {
				t.Errorf("%q finds %q, want %q", query, got, want)
			}
		}
	}
}

func searchToTheEnd(t *testing.T, s *servertest.Server, query string) (found []string) {
	t.Helper()
	for next := []string{"/ui/?q=" + query}; len(next) > 0; {
		page := askRaw(t, s, "GET", next[0])
		found, next = append(found, page.addresses(listedSubject)...), page.addresses(restOfSearch)
	}
	return found
}

func TestEscapesHideNoWordFromASearch(t *testing.T) {
	for doc, query := range map[string]string{`one\ntwo`: "two", `z\u0065bra`: "zebra", `a\"b`: "a%22b", `a\/b`: "a/b"} {
		s := servertest.Start(t)
		holdSchema(t, s, "s", "AVRO", orderWith(`{"name":"f","type":"int","doc":"`+doc+`"}`))
		if len(searchToTheEnd(t, s, query)) != 1 {
			t.Errorf("%q does not find %s", query, doc)
		}
		s.Stop()
	}
}

func TestHistoryShowsAChangedNumber(t *testing.T) {
	s := servertest.Start(t)
	mustSendOK(t, s, "PUT", "/config/a", `{"compatibility":"NONE"}`)
	holdSchema(t, s, "a", "PROTOBUF", commentedProto)
	holdSchema(t, s, "a", "PROTOBUF", strings.Replace(commentedProto, "= 7", "= 17", 1))
	askRaw(t, s, "GET", "/ui/subjects/a/history").mustHold(t, 200, ">number<")
}

func TestNoPageShowsANamesakeFromAnotherContext(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, ":.dev:orders", "AVRO", recordWithField("zebra", ""))
	holdSchema(t, s, ":.dev:orders", "AVRO", recordWithField("zebra", "striped"))
	check := func() {
		for _, below := range []string{"", "?version=2", "/history", "/history?to=2", "/references?version=2", "/try", "/manage", "/delete", "/delete?version=2"} {
			askRaw(t, s, "GET", "/ui/subjects/orders"+below).mustLack(t, "zebra", ".dev")
		}
	}
	check()
	holdSchema(t, s, "orders", "AVRO", `"int"`)
	check()
}
