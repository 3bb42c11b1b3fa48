package browser

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
)

const (
	klanten       = "klanten-value"
	taalField     = `{"name": "voorkeurstaal", "type": "string", "default": "nl"}`
	postcodeField = `{"name": "postcode", "type": "string"}`
)

func klant(emailType string, more ...string) string {
	return record("Klant", "A customer.", append([]string{
		`{"name": "klant_id", "type": "long"}`,
		`{"name": "naam", "type": "string"}`,
		`{"name": "email", "type": "` + emailType + `"}`,
		`{"name": "telefoon", "type": ["null", "string"], "default": null}`,
	}, more...)...)
}

// femke is a message of the second version.
var femke = "\x54" + avroString("Femke") + avroString("femke@example.com") + "\x00" + avroString("fy")

func (b *tab) signIn(secret string) {
	b.t.Helper()
	b.open("/")
	b.fill(textbox, "Key", secret)
	b.follow(button, "Sign in")
	b.find(button, "Sign out")
}

func (b *tab) expectVersions(want ...int) {
	b.t.Helper()
	// A deleted subject is not found, and has none.
	got, err := b.site.admin.Versions(b.t.Context(), client.VersionsRequest{Subject: klanten})
	if !slices.Equal(got, want) {
		b.t.Fatalf("the versions are %v (%v), want %v", got, err, want)
	}
}

func TestAnOwnerWalksTheStory(t *testing.T) {
	for _, way := range []string{"mouse", "keyboard", "no script"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			s := startSite(t)
			b := s.newTab(t)
			b.byKeyboard = way == "keyboard"
			call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: way == "no script"})
			// With script, the page answers by itself.
			enter := func(r role, label, text, send string) {
				t.Helper()
				if b.fill(r, label, text); way == "no script" {
					b.follow(button, send)
				}
			}
			b.signIn(s.newKey("anouk", "owner:klanten-*"))

			b.see("No subjects yet")
			b.follow(link, "New subject")
			b.fill(textbox, "Subject", klanten)
			b.fill(textbox, "Schema", klant("string"))
			b.follow(button, "Register")
			b.see("Registered as version 1", "telefoon")

			b.follow(link, "Try a change")
			b.fill(textbox, "Avro draft", klant("string", taalField))
			b.follow(button, "Register")
			b.see("Registered as version 2", "voorkeurstaal")

			b.follow(link, "Try a change")
			enter(textbox, "Avro draft", klant("long", taalField), "Check")
			b.see("TYPE_MISMATCH", "Witness")
			b.find(link, "Line 4")
			enter(textbox, "Avro draft", klant("string", taalField, postcodeField), "Check")
			b.see("READER_FIELD_MISSING_DEFAULT_VALUE")
			b.seeNo("TYPE_MISMATCH")
			if status := b.follow(button, "Register").Status; status != http.StatusConflict {
				t.Errorf("a breaking change got the status %d", status)
			}
			b.see("Not registered", "READER_FIELD_MISSING_DEFAULT_VALUE")
			b.expectVersions(1, 2)

			b.follow(button, "Apply the suggestion")
			b.seeNo("READER_FIELD_MISSING_DEFAULT_VALUE")
			if _, rest, _ := strings.Cut(b.value(textbox, "Avro draft"), "postcode"); !strings.Contains(rest, "default") {
				t.Fatalf("the draft's postcode has no default: %s", rest)
			}
			b.follow(button, "Register")
			b.see("Registered as version 3")
			b.expectVersions(1, 2, 3)
			if last := s.lastChange(); last.Actor != "anouk" || last.API != "web" {
				t.Errorf("the audit log has %+v", last)
			}

			b.compareFirstVersions()

			b.follow(link, "Decode")
			enter(textbox, "Message", framed(2, femke), "Decode")
			b.see(klanten, "version 2", `"naam": "Femke"`, `"voorkeurstaal": "fy"`)

			b.follow(link, "Subjects")
			enter(searchbox, "Search", "huisnummer", "Search")
			b.seeNo(klanten)
			enter(searchbox, "Search", "postcode", "Search")
			b.follow(link, klanten)
			b.deleteAndUndelete()

			b.follow(button, "Sign out")
			b.open(subjectPath(klanten))
			b.find(textbox, "Key")
			b.seeNo("telefoon")
		})
	}
}

func (b *tab) compareFirstVersions() {
	b.t.Helper()
	b.follow(link, "History")
	b.see("anouk")
	b.fill(spinbutton, "From version", "1")
	b.fill(spinbutton, "To version", "2")
	b.follow(button, "Compare")
	b.see("voorkeurstaal")
	b.seeNo("postcode")
}

func (b *tab) deleteAndUndelete() {
	b.t.Helper()
	b.follow(link, "Manage")
	b.follow(link, "Delete the subject")
	b.expectVersions(1, 2, 3)
	b.follow(button, "Delete")
	b.see("Deleted 3 versions")
	b.expectVersions()

	b.follow(link, "Subjects")
	b.seeNo(klanten)
	b.choose("Deleted", "Only")
	b.follow(button, "Search")
	b.follow(link, klanten)
	b.follow(link, "Manage")
	b.follow(button, "Undelete all")
	b.see("Undeleted 3 versions")
	b.expectVersions(1, 2, 3)
}

// post sends a form from the page that is open, as if that had offered it.
func (b *tab) post(address string, fields url.Values) *network.Response {
	b.t.Helper()
	arguments, err := json.Marshal([]any{address, fields})
	peertest.Check(b.t, err)
	return b.load(func() {
		evaluate[bool](b, `((action, fields) => {
			const form = Object.assign(document.createElement("form"), {method: "post", action});
			for (const [name, [value]] of Object.entries(fields ?? {})) {
				form.append(Object.assign(document.createElement("input"), {type: "hidden", name, value}));
			}
			document.body.appendChild(form).submit();
			return true;
		})(...`+string(arguments)+`)`)
	})
}

type change struct {
	path   string
	fields url.Values
}

// changes gives a form for each kind of change. The tab is an admin's, who could make them in this order.
func (b *tab) changes() []change {
	b.t.Helper()
	path := subjectPath(klanten)
	b.open(path + "/delete?version=1")
	previewed := evaluate[string](b, `document.querySelector("[name=versions]").value`)
	return []change{
		{path + "/try", url.Values{"do": {"register"}, "schema": {klant("string", taalField, couponField)}}},
		{path + "/delete?version=1", url.Values{"versions": {previewed}}},
		{path + "/undelete?version=1", nil},
		{path + "/manage", url.Values{"level": {"NONE"}}},
		{"/ui/settings", url.Values{"mode": {"READONLY"}}},
		{"/ui/keys", url.Values{"name": {"new"}, "grants": {"admin"}}},
		{"/ui/keys/revoke", url.Values{"name": {"bram"}}},
	}
}

func TestAReaderStaysInsideTheGrant(t *testing.T) {
	t.Parallel()
	s := startSite(t)
	anouk := s.client(s.newKey("anouk", "owner:*"))
	s.register(anouk, klanten, client.Content{Text: klant("string")})
	s.register(anouk, klanten, client.Content{Text: klant("string", taalField)})
	const hidden, hiddenField = "lonen-value", "maandloon"
	hiddenID := s.register(anouk, hidden, client.Content{
		Text:       record("Loon", "Pay.", `{"name": "klant", "type": "Klant"}`, `{"name": "`+hiddenField+`", "type": "long"}`),
		References: []schema.Reference{{Name: "Klant", Subject: klanten, Version: 2}},
	})
	s.register(anouk, ":.lonen:archief", client.Content{Text: `"string"`})
	b := s.newTab(t)
	b.signIn(s.newKey("bram", "reader:klanten-*"))
	before := s.lastChange().Number
	hearsNothing := func(words ...string) {
		t.Helper()
		for _, word := range words {
			if strings.Contains(evaluate[string](b, "document.documentElement.outerHTML"), word) {
				t.Errorf("%s holds %q", b.location(), word)
			}
		}
	}

	hearsNothing("lonen")
	b.lacks(link, "Audit", "Keys", "New subject")
	b.fill(searchbox, "Search", hiddenField)
	b.seeNo(klanten)
	hearsNothing("lonen")
	b.fill(searchbox, "Search", "email")
	b.follow(link, klanten)
	b.compareFirstVersions()

	b.follow(link, "Try a change")
	b.fill(textbox, "Avro draft", klant("string", taalField, postcodeField))
	b.see("READER_FIELD_MISSING_DEFAULT_VALUE")
	b.follow(button, "Apply the suggestion")
	b.see("You cannot register here")

	b.follow(link, "Decode")
	b.fill(textbox, "Message", framed(2, femke))
	b.see(`"naam": "Femke"`)
	b.fill(textbox, "Message", framed(hiddenID, femke+"\x02"))
	b.seeNo("Femke")
	hearsNothing("lonen", hiddenField)

	for _, path := range append(subjectPages(klanten), subjectPath(klanten)+"/references?version=2") {
		b.open(path)
		hearsNothing("lonen", hiddenField)
		b.lacks(button, "Register", "Save", "Delete", "Undelete")
		b.lacks(link, "Delete")
	}
	absentPages := subjectPages("nergens-value")
	for i, path := range subjectPages(hidden) {
		// What is hidden looks just like what is absent.
		absent := b.goTo(s.url + absentPages[i])
		want := strings.ReplaceAll(b.text(), "nergens", "lonen")
		if b.visit(path, absent.Status); b.text() != want {
			t.Errorf("%s shows:\n%s\nwant:\n%s", path, b.text(), want)
		}
		hearsNothing(hiddenField)
	}
	b.visit("/ui/audit", http.StatusForbidden)
	b.visit("/ui/keys", http.StatusForbidden)
	admin := s.newTab(t)
	admin.signIn(s.adminKey)
	for _, change := range admin.changes() {
		if status := b.post(change.path, change.fields).Status; status != http.StatusForbidden {
			t.Errorf("%s has the status %d:\n%s", change.path, status, b.text())
		}
	}
	if last := s.lastChange(); last.Number != before {
		t.Errorf("the reader made a change: %+v", last)
	}
}
