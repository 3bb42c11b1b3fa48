package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
)

// element is harmless markup that can be found again, as an element or as text.
func element(where string) string { return "<i/data-planted>" + where + "</i>" }

// markup first leaves whatever attribute or raw text it was put in.
func markup(where string) string { return `'"></textarea></title></select>` + element(where) }

func (b *tab) seeAsText(places ...string) {
	b.t.Helper()
	for _, where := range places {
		b.see(element(where))
	}
	if planted := evaluate[[]string](b, `[...document.querySelectorAll("[data-planted]")].map(e => e.parentElement.outerHTML.slice(0, 300))`); len(planted) > 0 {
		b.t.Errorf("%s made elements of a user's text: %q", b.location(), planted)
	}
}

func TestMarkupStaysText(t *testing.T) {
	t.Parallel()
	s := startSite(t)
	quoted := func(where string) string { return strconv.Quote(markup(where)) }
	object := func(choices, more string) string {
		return `{"type": "object", "additionalProperties": false, "required": [` + quoted("field") + `], "properties": {` + quoted("field") +
			`: {"type": "string", "enum": [` + choices + `], "description": ` + quoted("doc") + `, "confluent:tags": [` + quoted("tag") + `]}` + more + `}}`
	}
	subject, user, gone := markup("name"), markup("user"), markup("gone")
	content := client.Content{
		Format: schema.JSON, Text: object(quoted("witness")+`, "plain"`, ""), Metadata: ownedBy(markup("owner"), "javascript:"+markup("contact")),
		RuleSet: condition("check", markup("rule"), quoted("expression")+` != ""`),
	}
	id := s.register(s.admin, subject, content)
	added := `, ` + quoted("added") + `: {"type": "string", "default": ` + quoted("default") + `}`
	content.Text = object(quoted("witness")+`, "plain"`, added)
	s.register(s.admin, subject, content)
	s.register(s.admin, user, client.Content{Format: schema.JSON, Text: `{"$ref": "used.json"}`, References: []schema.Reference{{Name: "used.json", Subject: subject, Version: 2}}})
	s.register(s.admin, gone, client.Content{Format: schema.Protobuf, Text: "syntax = \"proto3\";\n// " + markup("comment") + "\nmessage M { string a = 1; }\n"})
	s.newKey("planted", "reader:"+markup("grant"))
	b := s.newTab(t)
	b.signIn(s.adminKey)

	path := subjectPath(subject)
	for path, places := range map[string][]string{
		"/ui/": {"name", "owner"},
		"/ui/?q=" + url.QueryEscape(markup("doc")): nil,
		"/ui/?q=planted+tag":                       {"name", "field", "doc", "tag"},
		path:                                       {"name", "field", "doc", "tag", "default", "rule", "expression", "owner", "contact"},
		subjectPath(gone):                          {"comment"},
		path + "/history?from=1&to=2":              {"name", "added"},
		path + "/references":                       {"name", "user"},
		subjectPath(user) + "/references":          {"name", "user"},
		path + "/manage":                           {"name"},
		"/ui/try?subject=" + url.QueryEscape(markup("new")): nil,
		"/ui/audit": {"name"},
		"/ui/audit?subject=" + url.QueryEscape(subject): {"name"},
		path + "/delete": {"name", "user"},
		"/ui/settings?context=." + url.QueryEscape(element("context")): {"context"},
		"/ui/sign-in?next=/ui/" + url.QueryEscape(markup("next")):      nil,
		"/ui/keys": {"grant"},
	} {
		b.open(path)
		b.seeAsText(places...)
		if links := evaluate[int](b, `document.querySelectorAll("[href^='javascript:']").length`); links > 0 {
			t.Errorf("%s links to a script", path)
		}
	}
	b.visit(subjectPath(markup("absent")), http.StatusNotFound)
	b.seeAsText("absent")

	// Each of these comes as a fragment first, and then as a whole page.
	b.open(path + "/try")
	b.fill(textbox, "JSON Schema draft", object(`"plain"`, added))
	b.see("Witness")
	b.seeAsText("witness")
	b.follow(button, "Register")
	b.seeAsText("witness")

	b.follow(link, "Decode")
	b.fill(textbox, "Message", framed(id, `{`+quoted("field")+`: `+quoted("witness")+`}`))
	b.seeAsText("name", "witness")
	b.follow(button, "Decode")
	b.seeAsText("name", "witness")

	b.open("/ui/keys")
	b.follow(link, "Revoke planted")
	b.seeAsText("grant")
	b.follow(link, "Cancel")
	b.fill(textbox, "Name", "another")
	b.fill(textbox, "Grants", markup("typo"))
	b.follow(button, "Create the key")
	b.seeAsText()
	b.fill(textbox, "Grants", "reader:"+markup("grant"))
	b.follow(button, "Create the key")
	b.see("Copy the secret now")
	b.seeAsText("grant")

	b.open(subjectPath(gone) + "/manage")
	b.follow(link, "Delete the subject")
	b.seeAsText("gone")
	b.follow(button, "Delete")
	b.seeAsText("gone")
}

func TestThePolicyStopsInlineScriptAndStyle(t *testing.T) {
	t.Parallel()
	b := startSite(t).newTab(t)
	policy := fmt.Sprint(b.visit("/ui/sign-in", http.StatusOK).Headers["Content-Security-Policy"])
	for _, directive := range []string{"default-src 'none'", "form-action 'self'", "base-uri 'none'", "frame-ancestors 'none'"} {
		if !strings.Contains(policy, directive) || strings.Contains(policy, "unsafe") {
			t.Errorf("the policy lacks %s, or is unsafe: %s", directive, policy)
		}
	}
	if evaluate[bool](b, `
		document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"}));
		document.body.setAttribute("style", "display: none");
		"ran" in window || getComputedStyle(document.body).display === "none"`) {
		t.Error("inline script or style took effect")
	}
	// This also shows that every other test would hear of a violation.
	var complaints []string
	if !eventually(func() bool { complaints = append(complaints, b.takeComplaints()...); return len(complaints) == 2 }) {
		t.Errorf("want two violations in the console, got %q", complaints)
	}
}

func TestOtherSitesCannotPost(t *testing.T) {
	t.Parallel()
	s := startSite(t)
	s.register(s.admin, klanten, client.Content{Text: klant("string", taalField)})
	otherKey := s.newKey("bram", "reader:*")
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `<!DOCTYPE html><link rel="icon" href="data:,">`)
	}))
	defer other.Close()
	b := s.newTab(t)
	b.signIn(s.adminKey)
	before := s.lastChange().Number

	changes := b.changes()
	forms := append(slices.Clone(changes), change{"/ui/sign-out", nil}, change{"/ui/sign-in", url.Values{"key": {otherKey}}})
	// Another port is the same site to a cookie, so there the browser does send the session.
	for _, origin := range []string{other.URL, strings.Replace(other.URL, "127.0.0.1", "localhost", 1)} {
		for _, form := range forms {
			b.goTo(origin)
			b.takeComplaints() // That was a request to another site.
			if status := b.post(s.url+form.path, form.fields).Status; status != http.StatusForbidden {
				t.Errorf("%s from %s has the status %d:\n%s", form.path, origin, status, b.text())
			}
		}
	}
	if last := s.lastChange(); last.Number != before {
		t.Errorf("another site made a change: %+v", last)
	}

	// The session is still the admin's, and from our own pages the same forms work.
	b.open("/ui/keys")
	for _, form := range changes {
		b.post(form.path, form.fields)
		last := s.lastChange().Number
		if last == before {
			t.Errorf("%s changed nothing:\n%s", form.path, b.text())
		}
		before = last
	}
}

func TestCookiesAreOutOfReach(t *testing.T) {
	t.Parallel()
	s := startSite(t)
	b := s.newTab(t)
	// A notice's cookie is gone by the time its page shows, so the headers are the place to look.
	set := make(chan string, 100)
	peertest.Check(t, chromedp.Listen(b.ctx, func(event any) {
		if e, ok := event.(*network.EventResponseReceivedExtraInfo); ok && e.Headers["Set-Cookie"] != nil {
			set <- fmt.Sprint(e.Headers["Set-Cookie"])
		}
	}))
	b.signIn(s.adminKey)
	b.post("/ui/try", url.Values{"do": {"register"}, "subject": {klanten}, "schema": {klant("string")}})
	b.see("Registered as version 1")

	names := map[string]bool{}
	for len(set) > 0 {
		for line := range strings.Lines(<-set) {
			cookie, err := http.ParseSetCookie(strings.TrimSpace(line))
			peertest.Check(t, err)
			names[cookie.Name] = true
			if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode && cookie.SameSite != http.SameSiteStrictMode || strings.Contains(line, s.adminKey) {
				t.Errorf("the cookie is %s", line)
			}
		}
	}
	if len(names) < 2 {
		t.Errorf("want the cookies of a session and a notice, got %v", names)
	}
	if seen := evaluate[string](b, "document.cookie"); seen != "" {
		t.Errorf("a script can read %s", seen)
	}
}
