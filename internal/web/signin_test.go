package web_test

import (
	"html"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// person keeps cookies as a browser does, and follows no redirect.
type person struct {
	t      *testing.T
	server *servertest.Server
	jar    http.CookieJar
}

func newPerson(t *testing.T, s *servertest.Server) person {
	jar, _ := cookiejar.New(nil)
	return person{t, s, jar}
}

func signedIn(t *testing.T, s *servertest.Server, secret string) person {
	t.Helper()
	p := newPerson(t, s)
	p.posts("/ui/sign-in", "key", secret).says(t, 303)
	return p
}

func (p person) at(s *servertest.Server) person { return person{p.t, s, p.jar} }

func (p person) send(method, address, body string) rawAnswer {
	p.t.Helper()
	return sendRaw(p.t, p.server, p.jar, method, address, body)
}

func (p person) opens(address string) rawAnswer {
	p.t.Helper()
	return p.send("GET", address, "")
}

// posts takes fields as names and values.
func (p person) posts(address string, fields ...string) rawAnswer {
	p.t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return p.send("POST", address, form.Encode())
}

func (p person) cookie() string {
	pages, _ := url.Parse(p.server.URL + "/ui/")
	for _, cookie := range p.jar.Cookies(pages) {
		if cookie.Name == "stempel_session" {
			return cookie.String()
		}
	}
	p.t.Fatal("there is no session")
	return ""
}

func (p person) isSignedOut() {
	p.t.Helper()
	p.opens("/ui/").leadsTo(p.t, "/ui/sign-in?next=%2Fui%2F")
}

// says checks the status and the page's words; one that starts with ! must be absent.
func (a rawAnswer) says(t *testing.T, status int, phrases ...string) rawAnswer {
	t.Helper()
	words := strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(a.body, " "))), " ")
	if a.status != status {
		t.Fatalf("got %d, want %d: %s", a.status, status, words)
	}
	for _, phrase := range phrases {
		if bare, absent := strings.CutPrefix(phrase, "!"); strings.Contains(words, bare) == absent {
			t.Errorf("want %q in: %s", phrase, words)
		}
	}
	return a
}

func (a rawAnswer) leadsTo(t *testing.T, want string) {
	t.Helper()
	if got := a.says(t, 303).header.Get("Location"); got != want {
		t.Errorf("led to %q, want %q", got, want)
	}
}

func TestSessionIsForThePagesAndEndsAtSignOut(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	stranger := newPerson(t, s)
	stranger.posts("/ui/sign-in", "key", "a-wrong-secret").says(t, 401, "unknown", "!a-wrong-secret")
	stranger.posts("/ui/sign-in", "key", "").says(t, 401)
	stranger.posts("/ui/sign-in", "key", strings.Repeat("x", 40<<10)).says(t, 400)
	stranger.isSignedOut()

	p := signedIn(t, s, " "+servertest.AdminKey+"\n")
	p.opens("/ui/keys").says(t, 200, "(admin)", "Sign out")
	cookie := p.cookie()
	_, token, _ := strings.Cut(cookie, "=")
	askRaw(t, s.As(""), "GET", "/ui/", "Cookie", cookie).says(t, 200)
	askRaw(t, s.As(""), "GET", "/subjects", "Cookie", cookie).says(t, 401)
	askRaw(t, s.As(token), "GET", "/subjects").says(t, 401)
	askRaw(t, s.As(""), "POST", "/ui/keys", "Cookie", cookie, "Sec-Fetch-Site", "same-site").says(t, 403)

	p.posts("/ui/sign-out").leadsTo(t, "/ui/sign-in")
	p.isSignedOut()
	askRaw(t, s.As(""), "GET", "/ui/", "Cookie", cookie).says(t, 303)
}

func TestSessionCookieIsGuarded(t *testing.T) {
	for secure, s := range map[bool]*servertest.Server{
		false: servertest.Start(t, servertest.WithAdminKey), true: servertest.Start(t, servertest.WithAdminKey, servertest.WithTLS(t)),
	} {
		cookie, err := http.ParseSetCookie(newPerson(t, s).posts("/ui/sign-in", "key", servertest.AdminKey).header.Get("Set-Cookie"))
		if err != nil || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure != secure || cookie.Path != "/ui" || strings.Contains(cookie.Value, servertest.AdminKey) {
			t.Errorf("TLS %v: got %v, %v", secure, cookie, err)
		}
	}
}

func TestSessionsHoldAndEndOnEveryNode(t *testing.T) {
	store := servertest.On(postgrestest.URL(t))
	one, two := servertest.Start(t, store, servertest.WithAdminKey), servertest.Start(t, store, servertest.WithAdminKey)
	secret := one.NewKey("ann", "reader")
	left, revoked := signedIn(t, one, secret), signedIn(t, one, secret)
	left.at(two).opens("/ui/").says(t, 200, "ann")
	cookie := left.cookie()
	left.at(two).posts("/ui/sign-out").says(t, 303)
	askRaw(t, one.As(""), "GET", "/ui/", "Cookie", cookie).says(t, 303)

	revoked.opens("/ui/").says(t, 200)
	two.Send("DELETE", "/stempel/v1/keys/ann", "")
	two.NewKey("ann", "reader")
	revoked.isSignedOut()
}

func TestSessionOutlastsARestartButNotTheAdminKey(t *testing.T) {
	store := servertest.On(t.TempDir() + "/stempel.db")
	s := servertest.Start(t, store, servertest.WithAdminKey)
	p := signedIn(t, s, servertest.AdminKey)
	s.Restart()
	p.opens("/ui/").says(t, 200)
	s.Stop()
	p.at(servertest.Start(t, store, func(c *server.Config) { c.Auth.AdminKey = "quite-another-admin-key" })).isSignedOut()
}

func TestRestoreSignsNobodyIn(t *testing.T) {
	s, target := servertest.Start(t, servertest.WithAdminKey), servertest.Start(t, servertest.WithAdminKey)
	p := signedIn(t, s, servertest.AdminKey)
	_, backup := s.Send("GET", "/stempel/v1/backup", "")
	if status, answer := target.Send("POST", "/stempel/v1/restore", backup); status != 200 {
		t.Fatal(status, answer)
	}
	p.at(target).isSignedOut()
}

func TestOldestSessionMakesWay(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	first := signedIn(t, s, servertest.AdminKey)
	time.Sleep(2 * time.Millisecond)
	for range 99 {
		signedIn(t, s, servertest.AdminKey)
	}
	first.opens("/ui/").says(t, 200)
	signedIn(t, s, servertest.AdminKey).opens("/ui/").says(t, 200)
	first.isSignedOut()
}

func TestSignInReturnsOnlyToOurPages(t *testing.T) {
	p := newPerson(t, servertest.Start(t, servertest.WithAdminKey))
	for _, next := range []string{"/ui/subjects/a%2F..%2Fb/history?from=1&to=2", "/ui/subjects/~..", "/ui/?q=a+b"} {
		p.posts("/ui/sign-in", "key", servertest.AdminKey, "next", next).leadsTo(t, next)
	}
	for _, next := range []string{
		"", "https://elsewhere.example/ui/", "//elsewhere.example/ui/", `/\elsewhere.example`, "javascript:alert(1)", "/subjects",
		"/ui/../subjects", "/ui/%2e%2E//elsewhere.example", "/ui/.\t./subjects", "/ui/\r\nX: y", "/ui/sign-in/oidc",
	} {
		p.posts("/ui/sign-in", "key", servertest.AdminKey, "next", next).leadsTo(t, "/ui/")
	}
	p.posts("/ui/sign-in", "key", servertest.AdminKey, "next", `/ui/..\subjects`).leadsTo(t, "/ui/..%5Csubjects")
}

func withProvider(t *testing.T, life time.Duration) (*mockoidc.MockOIDC, *servertest.Server) {
	t.Helper()
	provider, err := mockoidc.NewServer(nil)
	if err != nil {
		t.Fatal(err)
	}
	provider.AccessTTL = life
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		err = provider.Start(listener, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = provider.Server.Close() })
	return provider, servertest.Start(t, servertest.WithAdminKey, func(c *server.Config) {
		oidc := &c.Auth.OIDC
		oidc.Issuer, oidc.Audience, oidc.Rules = provider.Issuer(), "the-api", []string{"groups=shop -> owner:orders-*"}
		oidc.ClientID, oidc.ClientSecret, oidc.Scopes = provider.ClientID, provider.ClientSecret, []string{"groups"}
	})
}

// visitsProvider returns the address that it sends the person back to. Changes are names and values.
func (p person) visitsProvider(provider *mockoidc.MockOIDC, group string, changes ...string) string {
	p.t.Helper()
	provider.QueueUser(&mockoidc.MockUser{Subject: "ann", Groups: []string{group}})
	address, _ := url.Parse(p.opens("/ui/sign-in/oidc?next=%2Fui%2Fdecode").says(p.t, 303).header.Get("Location"))
	query := address.Query()
	for i := 0; i < len(changes); i += 2 {
		query.Set(changes[i], changes[i+1])
	}
	address.RawQuery = query.Encode()
	return p.opens(address.String()).says(p.t, 302).header.Get("Location")
}

func TestSignInThroughOIDC(t *testing.T) {
	provider, s := withProvider(t, time.Hour)
	holdSchema(t, s, "orders-value", "AVRO", `"int"`)
	holdSchema(t, s, "pay-value", "AVRO", `"long"`)
	p := newPerson(t, s)
	p.opens("/ui/sign-in").says(t, 200, "identity provider")
	p.opens(p.visitsProvider(provider, "shop", "nonce", "another")).says(t, 401, "nonce")
	p.opens(p.visitsProvider(provider, "shop", "code_challenge", strings.Repeat("A", 43))).says(t, 401, "refused the code", "!"+provider.ClientSecret)
	p.opens(p.visitsProvider(provider, "shop", "state", "another")).says(t, 401, "not started in this browser")
	p.opens(p.visitsProvider(provider, "shop")+"&error=access_denied").says(t, 401, "access_denied")
	p.opens(p.visitsProvider(provider, "guests")).says(t, 403, "may not sign in")
	p.isSignedOut()

	back := p.visitsProvider(provider, "shop")
	newPerson(t, s).opens(back).says(t, 401, "not started in this browser")
	p.opens(back).leadsTo(t, "/ui/decode")
	p.opens(back).says(t, 401)
	p.opens("/ui/").says(t, 200, "oidc:ann", "orders-value", "!pay-value")

	back = p.visitsProvider(provider, "shop")
	_ = provider.Server.Close()
	p.opens(back).says(t, 503, "does not answer")
}

func TestSessionEndsWithItsToken(t *testing.T) {
	t.Parallel()
	const life = 3 * time.Second
	provider, s := withProvider(t, life)
	p := newPerson(t, s)
	p.opens(p.visitsProvider(provider, "shop")).leadsTo(t, "/ui/decode")
	cookie := p.cookie()
	time.Sleep(life)
	askRaw(t, s.As(""), "GET", "/ui/", "Cookie", cookie).says(t, 303)
}
