package web_test

import (
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

const (
	draftFirst    = "{\"type\": \"record\", \"name\": \"Klant\", \"fields\": [\n  {\"name\": \"id\", \"type\": \"long\"}\n]}\n"
	draftBreaking = "{\"type\": \"record\", \"name\": \"Klant\", \"fields\": [\n  {\"name\": \"id\", \"type\": \"long\"},\n  {\"name\": \"postcode\", \"type\": \"string\", \"doc\": \"</textarea><b>\"}\n]}\n"
	draftSound    = "{\"type\": \"record\", \"name\": \"Klant\", \"fields\": [\n  {\"name\": \"id\", \"type\": \"long\"},\n  {\"name\": \"land\", \"type\": \"string\", \"default\": \"NL\"}\n]}\n"
	klantenTry    = "/ui/subjects/klanten/try"
)

// postAsBrowser sends each line break as CRLF. With no "do", it asks as the script does.
func postAsBrowser(t testing.TB, s *servertest.Server, path string, pairs ...string) rawAnswer {
	t.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], strings.ReplaceAll(pairs[i+1], "\n", "\r\n"))
	}
	headers := []string{"Content-Type", "application/x-www-form-urlencoded"}
	if !form.Has("do") {
		headers = append(headers, "Stempel-Fragment", "1")
	}
	return sendRaw(t, s, nil, "POST", path, form.Encode(), headers...)
}

func (a rawAnswer) mustHold(t testing.TB, status int, parts ...string) rawAnswer {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(html.UnescapeString(a.body), part) {
			t.Fatalf("%q is missing from: %d %.6000s", part, a.status, a.body)
		}
	}
	if a.status != status {
		t.Fatalf("status %d, want %d: %.6000s", a.status, status, a.body)
	}
	return a
}

func (a rawAnswer) editorText() string {
	return strings.Join(a.addresses(`(?s)<textarea id="draft"[^>]*>\n(.*?)</textarea>`), "")
}

func mustSendOK(t testing.TB, s *servertest.Server, method, path, body string) string {
	t.Helper()
	status, answer := s.Send(method, path, body)
	if status != http.StatusOK {
		t.Fatalf("%s %s: %d %s", method, path, status, answer)
	}
	return answer
}

func wantVersions(t *testing.T, s *servertest.Server, subject, want string) {
	t.Helper()
	if got := strings.TrimSpace(mustSendOK(t, s, "GET", "/subjects/"+subject+"/versions", "")); got != want {
		t.Errorf("%s has the versions %s, want %s", subject, got, want)
	}
}

func TestDraftIsRefusedMendedAndRegistered(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, "klanten", "AVRO", draftFirst)
	if got := askRaw(t, s, "GET", klantenTry).mustHold(t, 200, "Unchanged").editorText(); got != draftFirst {
		t.Errorf("the editor starts with %q", got)
	}
	postAsBrowser(t, s, klantenTry, "schema", "{\n\n  nope").mustHold(t, 200, "Invalid", `data-line="3"`)
	postAsBrowser(t, s, klantenTry, "schema", draftBreaking).mustHold(t, 200, "Incompatible", `data-line="3"`, "Witness", `{"id":`, "Apply the suggestion")
	refused := postAsBrowser(t, s, klantenTry, "schema", draftBreaking, "do", "register").mustHold(t, 409, `<mark class="bad">3</mark>`)
	if refused.editorText() != draftBreaking || strings.Contains(refused.body, "<b>") {
		t.Errorf("the refused draft came back as %q", refused.editorText())
	}
	link := postAsBrowser(t, s, klantenTry, "schema", draftBreaking, "do", "apply").mustHold(t, 303).header.Get("Location")
	mended := askRaw(t, s, "GET", link).mustHold(t, 200, "This would become version 2", "postcode").editorText()
	askRaw(t, s, "GET", link[:strings.Index(link, "draft=")+30]).mustHold(t, 400, "cut short")
	wantVersions(t, s, "klanten", "[1]")
	postAsBrowser(t, s, klantenTry, "schema", mended, "do", "register").mustHold(t, 303)
	if got := askRaw(t, s, "GET", klantenTry).editorText(); got != mended {
		t.Errorf("version 2 is %q, want %q", got, mended)
	}
}

func TestEditorsLineBreaksMakeNoVersion(t *testing.T) {
	s := servertest.Start(t)
	const proto = "\nsyntax = \"proto3\";\n/* one\n two */\nmessage A {\n  int32 a = 1; // a\n}\n"
	for subject, held := range map[string][2]string{
		"lf": {"PROTOBUF", proto}, "crlf": {"PROTOBUF", strings.ReplaceAll(proto, "\n", "\r\n")},
		"one-line": {"JSON", `{"type":"object","description":"` + strings.Repeat("é", 200) + `","properties":{"a":{"type":"number","minimum":1.50}}}`},
	} {
		holdSchema(t, s, subject, held[0], held[1])
		path := "/ui/subjects/" + subject + "/try"
		postAsBrowser(t, s, path, "schema", askRaw(t, s, "GET", path).editorText(), "do", "register").mustHold(t, 303)
		wantVersions(t, s, subject, "[1]")
	}
}

func TestDraftKeepsReferencesMetadataAndRules(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, "klant", "AVRO", draftFirst)
	const order = `{"type":"record","name":"Order","fields":[{"name":"klant","type":"Klant"},{"name":"total","type":"int"}]}`
	text, _ := json.Marshal(order)
	mustSendOK(t, s, "POST", "/subjects/orders/versions", `{"schema":`+string(text)+`,"references":[{"name":"Klant","subject":"klant","version":1}],
		"metadata":{"properties":{"owner":"sales"}},
		"ruleSet":{"domainRules":[{"name":"positive","kind":"CONDITION","mode":"WRITE","type":"CEL","expr":"message.total > 0"}]}}`)
	const path = "/ui/subjects/orders/try"
	postAsBrowser(t, s, path, "schema", strings.Replace(order, `,{"name":"total","type":"int"}`, "", 1)).mustHold(t, 200, "Refused", `"positive"`)
	postAsBrowser(t, s, path, "schema", strings.Replace(order, `"int"`, `"long"`, 1), "do", "register").mustHold(t, 303)
	rawAnswer{status: 200, body: mustSendOK(t, s, "GET", "/subjects/orders/versions/2", "")}.mustHold(t, 200, `"subject":"klant"`, `"owner":"sales"`, `"positive"`)
}

func TestNewSubjectIgnoresItsNamesakes(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, ":.dev:events", "AVRO", draftFirst)
	if got := askRaw(t, s, "GET", "/ui/subjects/events/try").mustHold(t, 200, "New subject").editorText(); got != "" {
		t.Errorf("the editor starts with %q", got)
	}
	draft := []string{"subject", "events", "format", "PROTOBUF", "base", "0", "schema", "syntax = \"proto3\";\nmessage A {}\n"}
	link := postAsBrowser(t, s, "/ui/try", append(draft, "do", "check")...).mustHold(t, 303).header.Get("Location")
	askRaw(t, s, "GET", link).mustHold(t, 200, "This would become version 1", `value="events"`, `value="PROTOBUF" selected`)
	postAsBrowser(t, s, "/ui/try", append(draft, "do", "register")...).mustHold(t, 303)
	wantVersions(t, s, "events", "[1]")
	postAsBrowser(t, s, "/ui/try", "schema", draftFirst, "do", "register").mustHold(t, 400, "give the subject a name", "Klant")
	postAsBrowser(t, s, "/ui/subjects/events/try", "schema", " ", "do", "register").mustHold(t, 400, "the schema is empty")
}

func TestOvertakenDraftIsShownAgainFirst(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, "klanten", "AVRO", draftFirst)
	holdSchema(t, s, "klanten", "AVRO", draftSound)
	mine := strings.Replace(draftSound, "land", "taal", 1)
	postAsBrowser(t, s, klantenTry, "schema", mine, "base", "1", "seen", "1", "do", "register").mustHold(t, 409, "did not start from it", `name="seen" value="2"`, "taal")
	wantVersions(t, s, "klanten", "[1,2]")
	postAsBrowser(t, s, klantenTry, "schema", mine, "base", "1", "seen", "2", "do", "register").mustHold(t, 303)
	wantVersions(t, s, "klanten", "[1,2,3]")
}

func TestVerdictWithoutTheRightToRegister(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	holdSchema(t, s, "klanten", "AVRO", draftFirst)
	holdSchema(t, s, "secret", "AVRO", draftSound)
	reader := s.As(s.NewKey("ria", "reader:klanten"))
	postAsBrowser(t, reader, klantenTry, "schema", draftSound).mustHold(t, 200, "Compatible", "You cannot register here")
	postAsBrowser(t, reader, klantenTry, "schema", draftSound, "do", "register").mustHold(t, 403)
	if strings.Contains(askRaw(t, reader, "GET", klantenTry).body, `value="register"`) {
		t.Error("a reader is offered Register")
	}
	if strings.Contains(askRaw(t, reader, "GET", "/ui/subjects/secret/try").body, "Klant") {
		t.Error("a reader sees a schema outside the grant")
	}
	postAsBrowser(t, reader, "/ui/subjects/secret/try", "schema", draftSound).mustHold(t, 200, "may not test compatibility")
	mustSendOK(t, s, "PUT", "/mode/klanten", `{"mode":"READONLY"}`)
	postAsBrowser(t, s, klantenTry, "schema", draftBreaking).mustHold(t, 200, "Incompatible", "read-only mode")
	wantVersions(t, s, "klanten", "[1]")
}
