package growth

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"html"
	"net/url"
	"regexp"

	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/bench/internal/lab"
)

const longPage = "/ui/subjects/long"

// Pages is the section on the web pages.
func Pages(l *lab.Lab) error {
	scenes := []scene{
		{1000, "versions", longHistory(0).fill, []job{
			{"A subject", 1, plain, opens(longPage, "note_")},
			{"Its history", 1, plain, opens(longPage+"/history", "Which version reads which")},
			{"Its references", 10, plain, opens(longPage+"/references", "It refers to no other subject")},
			{"Manage", 1, plain, opens(longPage+"/manage", "Delete the subject")},
			{"The preview of its delete", 10, plain, opens(longPage+"/delete", "Delete the subject?")},
		}},
		{1000, "users of a type", fillUsers, []job{
			{"The references of a type", 1, plain, opens("/ui/subjects/money/references", "invoices-0")},
			{"The preview of its refused delete", 10, plain, opens("/ui/subjects/money/delete", "it is in use")},
		}},
		{100_000, "values in a message", fillArray, []job{{"Decode", 10, plain, decode}}},
	}
	return play(l, append(append(scenes, widePages()...), cataloguePages))
}

func widePages() (scenes []scene) {
	for format := range corpus.Formats {
		h := wideHistory(format, 10)
		scenes = append(scenes, scene{50, "KB in each of ten versions", h.fill, []job{
			{h.title + ": a schema", 10, plain, opens(longPage, "event_id")},
			{h.title + ": the history, at first", 10, once, firstHistory},
			{h.title + ": the history again", 10, plain, opens(longPage+"/history", "Version 10 reads")},
			{h.title + ": the editor", 10, plain, opens(longPage+"/try", "Unchanged")},
			{h.title + ": a refused draft", 10, plain, func(s *stage) {
				draft := read[content](s, h.template(s).Broken())
				s.holds(s.post(longPage+"/try", url.Values{"schema": {draft.Text}}), "Incompatible")
			}},
		}})
	}
	return scenes
}

var cataloguePages = scene{10_000, "subjects", fillCatalogue, []job{
	{"The list of subjects", 1, plain, opens("/ui/", catalogued(0))},
	{"Settings", 1, plain, opens("/ui/settings", "BACKWARD")},
	{"Keys", 1, plain, opens("/ui/keys", "first key")},
	{"Audit", 1, plain, opens("/ui/audit", "version.registered")},
	{"The first search, by name", 10, once, searches("orders-1", catalogued(1))},
	// It ends after a fixed time, and says that it is not finished.
	{"The first answer of a search that reads every schema", 1, once, func(s *stage) {
		if answer := s.get("/ui/?q=okapi"); !restOfSearch.Match(answer) {
			s.holds(answer, "No subject matches")
		}
	}},
	{"All of such a search, while they are indexed", 10, once, searches("zebra", "No subject matches")},
	{"The first search once they are indexed", 10, once, func(s *stage) { s.awaitIdle(); searches("zebra", "No subject matches")(s) }},
	{"A search with no hit", 10, plain, searches("giraffe", "No subject matches")},
	{"A search for a field", 10, plain, searches("customer_id", "Who placed it")},
	{"A search for an id", 10, plain, searches("2", catalogued(1))},
}}

func opens(path, want string) func(*stage) {
	return func(s *stage) { s.holds(s.get(path), want) }
}

// firstHistory also finishes the picture, for which one answer has only a fixed time.
func firstHistory(s *stage) {
	answer := s.get(longPage + "/history")
	s.holds(answer, "Version 10 reads")
	s.untimed(func() {
		for bytes.Contains(answer, []byte("is yet to be compared with version")) {
			answer = s.get(longPage + "/history")
		}
	})
}

var restOfSearch = regexp.MustCompile(`data-rest="([^"]*)"`)

// searches goes on until the page has what is wanted, as its script does.
func searches(words, want string) func(*stage) {
	wanted := regexp.MustCompile(regexp.QuoteMeta(want))
	return func(s *stage) {
		answer := s.get("/ui/?q=" + words)
		for !wanted.Match(answer) && restOfSearch.Match(answer) {
			answer = s.get(html.UnescapeString(string(restOfSearch.FindSubmatch(answer)[1])))
		}
		s.holds(answer, want)
	}
}

// post sends a form as a page's script does.
func (s *stage) post(path string, form url.Values) []byte {
	return s.send("POST "+path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded", "Stempel-Fragment", "1")
}

func fillArray(s *stage) { s.add("values", content{Text: `{"type":"array","items":"int"}`}) }

func decode(s *stage) {
	message := append(binary.AppendVarint([]byte{0, 0, 0, 0, 1}, int64(s.size)), make([]byte, s.size+1)...)
	s.holds(s.post("/ui/decode", url.Values{"message": {base64.StdEncoding.EncodeToString(message)}}), "Values")
}
