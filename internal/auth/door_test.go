package auth_test

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/auth"
	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

const aSchema = `{"schema":"\"string\""}`

type answer struct {
	status int
	// text is the headers and the body.
	text string
}

// request takes headers as names and values in turn.
func request(t testing.TB, s *servertest.Server, method, path, body string, headers ...string) *http.Request {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader(body))
	must(t, err)
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return r
}

func do(t testing.TB, client *http.Client, r *http.Request) answer {
	t.Helper()
	response, err := client.Do(r)
	must(t, err)
	defer response.Body.Close()
	var text strings.Builder
	must(t, response.Header.Write(&text))
	_, err = io.Copy(&text, response.Body)
	must(t, err)
	return answer{response.StatusCode, text.String()}
}

func send(t testing.TB, s *servertest.Server, method, path, body string, headers ...string) answer {
	t.Helper()
	return do(t, s.Client, request(t, s, method, path, body, headers...))
}

func list(t testing.TB, s *servertest.Server, authorization string) answer {
	t.Helper()
	return send(t, s, "GET", "/subjects", "", "Authorization", authorization)
}

func register(t testing.TB, s *servertest.Server, subject string, headers ...string) answer {
	t.Helper()
	return send(t, s, "POST", "/subjects/"+subject+"/versions", aSchema, headers...)
}

func (a answer) is(t testing.TB, status int, parts ...string) {
	t.Helper()
	if a.status != status {
		t.Errorf("got %d, want %d: %s", a.status, status, a.text)
	}
	for _, part := range parts {
		if !strings.Contains(a.text, part) {
			t.Errorf("%q is not in %s", part, a.text)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newKey(t testing.TB, s *servertest.Server, name, grant string) string {
	t.Helper()
	_, body := s.Send("POST", "/stempel/v1/keys", `{"name":"`+name+`","grants":["`+grant+`"]}`)
	var key struct{ Secret string }
	if json.Unmarshal([]byte(body), &key) != nil || key.Secret == "" {
		t.Fatal(body)
	}
	return key.Secret
}

func revoke(t testing.TB, s *servertest.Server, name string) {
	t.Helper()
	if status, body := s.Send("DELETE", "/stempel/v1/keys/"+name, ""); status >= 300 {
		t.Fatal(body)
	}
}

func audit(t testing.TB, s *servertest.Server) answer {
	t.Helper()
	return send(t, s, "GET", "/stempel/v1/audit", "", "Authorization", "Bearer "+servertest.AdminKey)
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func TestKeysAsBearerAndBasic(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	secret := newKey(t, s, "shop", "writer:orders-*")
	for _, right := range []string{"Bearer " + secret, "bearer  " + secret, basic("shop", secret), basic("anyone", servertest.AdminKey)} {
		register(t, s, "orders-value", "Authorization", right).is(t, 200)
	}
	register(t, s, "other", "Authorization", "Bearer "+secret).is(t, 403, "40301")
	for _, wrong := range []string{
		"", "Bearer", "Bearer " + secret + "x", "Bearer a.b.c", secret, "Basic !", basic("shop", ""), basic("other", secret),
		basic(secret, "shop"), "Bearer " + servertest.AdminKey + "x", "AWS4-HMAC-SHA256 Credential=" + secret,
	} {
		got := list(t, s, wrong)
		if got.is(t, 401, `"error_code":401`, "Www-Authenticate: Basic"); strings.Contains(got.text, secret) {
			t.Errorf("the answer has the secret: %s", got.text)
		}
	}
	revoke(t, s, "shop")
	list(t, s, "Bearer "+secret).is(t, 401)
	log := s.Log()
	if strings.Contains(log, secret) || strings.Contains(log, servertest.AdminKey) {
		t.Error("the log has a secret")
	}
	if got := strings.Count(log, "msg=denied"); got != 13 || !strings.Contains(log, "reason=forbidden caller=shop") {
		t.Errorf("%d denials in the log", got)
	}
}

func TestEachAPIAsksForCredentialsInItsOwnShape(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	send(t, s, "GET", "/no/such/route", "").is(t, 401, `"error_code":401`)
	send(t, s, "GET", "/stempel/v1/keys", "").is(t, 401, `"error_code":401`)
	send(t, s, "GET", "/$schemaGroups?api-version=2022-10", "").is(t, 401, `"code":"ErrorInRequest"`, "Www-Authenticate: Bearer")
	send(t, s, "POST", "/", "{}", "X-Amz-Target", "AWSGlue.ListSchemas").is(t, 401, `"__type":"MissingAuthenticationTokenException"`)
	send(t, s, "GET", "/metrics", "").is(t, 401)
	send(t, s, "GET", "/health/ready", "").is(t, 200)
	send(t, s, "GET", "/metrics", "", "Authorization", "Bearer "+s.Token).is(t, 200, `stempel_denials_total{api="glue",reason="no_credentials"} 1`)
}

func TestAnOpenRegistryIsForThisMachineOnly(t *testing.T) {
	s := servertest.Start(t)
	register(t, s, "a", "Authorization", "Bearer anything").is(t, 200)
	for host, want := range map[string]int{
		"localhost": 200, "LOCALHOST:1": 200, "127.0.0.1": 200, "127.9.9.9:80": 200, "[::1]": 200, "[::1]:8081": 200,
		"example.com": 403, "localhost.example.com:8081": 403, "127.0.0.1.example.com": 403, "192.0.2.1": 403, "0.0.0.0:8081": 403,
	} {
		for _, path := range []string{"/subjects", "/metrics", "/$schemaGroups?api-version=2022-10", "/stempel/v1/backup"} {
			r := request(t, s, "GET", path, "")
			r.Host = host
			do(t, s.Client, r).is(t, want)
		}
	}
	register(t, s, "b", "Origin", "https://example.com").is(t, 403, "another origin")
	register(t, s, "b", "Sec-Fetch-Site", "same-site").is(t, 403)
	send(t, s, "POST", "/", "{}", "X-Amz-Target", "AWSGlue.ListSchemas", "Origin", "null").is(t, 403, "AccessDeniedException")
	list(t, s, "").is(t, 200, `["a"]`)
	register(t, s, "b", "Origin", s.URL).is(t, 200)
}

func TestAccessControlStaysOnOnceAKeyExisted(t *testing.T) {
	store := servertest.On(filepath.Join(t.TempDir(), "stempel.db"))
	s := servertest.Start(t, store)
	secret := newKey(t, s, "only", "admin")
	list(t, s, "").is(t, 401)
	revoke(t, s.As(secret), "only")
	s.Restart()
	list(t, s, "").is(t, 401)
	list(t, s, "Bearer ").is(t, 401)
	s.Stop()
	list(t, servertest.Start(t, store, servertest.WithAdminKey), "Bearer "+servertest.AdminKey).is(t, 200)
}

func TestAnonymousCallers(t *testing.T) {
	s := servertest.Start(t, servertest.Anonymous("writer"))
	register(t, s, "a", "Authorization", "Bearer a-placeholder").is(t, 200)
	register(t, s, "b", "Origin", "https://example.com").is(t, 403)
	send(t, s, "DELETE", "/subjects/a", "").is(t, 403)

	s = servertest.Start(t, servertest.Anonymous("reader"), servertest.WithAdminKey)
	register(t, s, "a", "Authorization", "Bearer "+s.Token).is(t, 200)
	register(t, s, "b").is(t, 403)
	list(t, s, "").is(t, 200, `["a"]`)
	list(t, s, "Bearer wrong").is(t, 401)
	list(t, s, "Bearer "+newKey(t, s, "shop", "writer:orders-*")).is(t, 200, `["a"]`)
}

func TestUnsafeOrIncompleteSettingsDoNotStart(t *testing.T) {
	rules := []string{"sub=* -> reader"}
	oidc := func(issuer, audience string, rules ...string) func(*server.Config) {
		return func(c *server.Config) {
			c.Auth.OIDC = auth.OIDCConfig{Issuer: issuer, Audience: audience, NameClaim: "sub", Rules: rules}
		}
	}
	for want, change := range map[string]func(*server.Config){
		"STEMPEL_ADMIN_KEY":       func(c *server.Config) { c.Listen = "0.0.0.0:0" },
		"--anonymous ROLE":        func(c *server.Config) { c.Listen = ":0" },
		"admin-key is blank":      func(c *server.Config) { c.Auth.AdminKey = " \r\n" },
		"anonymous: grant":        servertest.Anonymous("true"),
		"OIDC needs all of":       oidc("https://id.example.com", "", rules...),
		"must be an https:// URL": oidc("http://id.example.com", "a", rules...),
		"NAME=VALUE ->":           oidc("https://id.example.com", "a", "groups=shop"),
		"unknown field":           func(c *server.Config) { c.Auth.CertificateRules = rules },
		"need all of tls-client":  func(c *server.Config) { c.ClientCA = "ca.pem" },
	} {
		config := server.DefaultConfig()
		config.Listen, config.Store = "127.0.0.1:0", filepath.Join(t.TempDir(), "stempel.db")
		change(&config)
		if _, err := server.Open(t.Context(), config, slog.New(slog.DiscardHandler)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
