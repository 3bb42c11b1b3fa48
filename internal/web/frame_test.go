package web_test

import (
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

// rawAnswer is an answer whose redirect was not followed.
type rawAnswer struct {
	status int
	header http.Header
	body   string
}

// askRaw takes headers as names and values.
func askRaw(t testing.TB, s *servertest.Server, method, path string, headers ...string) rawAnswer {
	t.Helper()
	return sendRaw(t, s, nil, method, path, "", headers...)
}

// sendRaw takes a path or a whole address. The jar may be nil.
func sendRaw(t testing.TB, s *servertest.Server, jar http.CookieJar, method, address, sent string, headers ...string) rawAnswer {
	t.Helper()
	if strings.HasPrefix(address, "/") {
		address = s.URL + address
	}
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(sent))
	if err != nil {
		t.Fatal(err)
	}
	// Whoever keeps cookies signs in instead.
	if s.Token != "" && jar == nil {
		request.Header.Set("Authorization", "Bearer "+s.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	client := http.Client{Transport: s.Client.Transport, Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return rawAnswer{response.StatusCode, response.Header, string(body)}
}

// addresses returns the first group of each match, unescaped.
func (a rawAnswer) addresses(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(a.body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func holdSchema(t testing.TB, s *servertest.Server, subject, format, text string) {
	t.Helper()
	body, _ := json.Marshal(map[string]string{"schemaType": format, "schema": text})
	if status, answer := s.Send("POST", "/subjects/"+url.PathEscape(subject)+"/versions", string(body)); status != http.StatusOK {
		t.Errorf("registering %s: %d %s", subject, status, answer)
	}
}

func TestOnlyBrowsersAreSentToThePages(t *testing.T) {
	s := servertest.Start(t)
	if got := askRaw(t, s, "GET", "/", "Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"); got.header.Get("Location") != "/ui/" {
		t.Errorf("a browser got %+v", got)
	}
	const java = "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"
	for _, accept := range []string{"", "*/*", "application/json", java} {
		if got := askRaw(t, s, "GET", "/", "Accept", accept); strings.TrimSpace(got.body) != "{}" {
			t.Errorf("Accept %q got %+v", accept, got)
		}
	}
}

func TestPagesAndErrorsCarryThePolicy(t *testing.T) {
	s := servertest.Start(t)
	for path, want := range map[string]int{
		"/ui/": 200, "/ui/nothing": 404, "/ui/static/nothing.js": 404, "/ui/?format=xml": 400, "/ui/?deleted=perhaps": 400, "/ui/?after=nonsense": 422,
	} {
		got := askRaw(t, s, "GET", path)
		policy := got.header.Get("Content-Security-Policy")
		if got.status != want || !strings.Contains(got.body, "<h1>") || got.header.Get("Cache-Control") != "no-store" ||
			!strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: got %d with %v, want a page with %d", path, got.status, got.header, want)
		}
	}
	if got := askRaw(t, s, "DELETE", "/ui/"); got.status != http.StatusMethodNotAllowed || got.header.Get("Allow") != "GET" {
		t.Errorf("DELETE got %d with %v", got.status, got.header)
	}
}

func TestPostsFromAnotherSiteAreRefused(t *testing.T) {
	for _, s := range []*servertest.Server{servertest.Start(t), servertest.Start(t, servertest.WithAdminKey).As("")} {
		for _, path := range []string{"/ui/sign-in", "/ui/sign-out", "/ui/decode"} {
			for name, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "https://elsewhere.example"} {
				if got := askRaw(t, s, "POST", path, name, value); got.status != http.StatusForbidden {
					t.Errorf("%s with %s: got %d", path, name, got.status)
				}
			}
		}
	}
}

func TestStrangersAreSentToSignIn(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	if got := askRaw(t, s.As(""), "GET", "/ui/?q=a").header.Get("Location"); got != "/ui/sign-in?next=%2Fui%2F%3Fq%3Da" {
		t.Errorf("sent to %q", got)
	}
	got := askRaw(t, s.As("wrong"), "GET", "/ui/")
	if challenges := strings.Join(got.header.Values("Www-Authenticate"), ","); got.status != http.StatusUnauthorized || strings.Contains(challenges, "Basic") {
		t.Errorf("a wrong key got %d with %q", got.status, challenges)
	}
}

func TestStaticFilesAreCachedByTheirDigest(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	files := askRaw(t, s, "GET", "/ui/").addresses(`"(/ui/static/[^"]*)"`)
	if len(files) < 3 {
		t.Fatalf("the page links %v", files)
	}
	for _, file := range files {
		got := askRaw(t, s.As(""), "GET", file)
		if got.status != http.StatusOK || got.header.Get("Content-Type") == "" || !strings.Contains(got.header.Get("Cache-Control"), "immutable") {
			t.Errorf("%s: %d with %v", file, got.status, got.header)
		}
		stale := askRaw(t, s, "GET", file+"0", "If-None-Match", got.header.Get("ETag"))
		if stale.status != http.StatusNotModified || stale.header.Get("Cache-Control") != "no-cache" {
			t.Errorf("%s under another digest: %d with %v", file, stale.status, stale.header)
		}
	}
}
