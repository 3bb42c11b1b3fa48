package auth_test

import (
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

type provider struct {
	*mockoidc.MockOIDC
	down atomic.Bool
	// mu keeps requests away from a change of key.
	mu sync.Mutex
}

func startProvider(t testing.TB) *provider {
	t.Helper()
	mock, err := mockoidc.NewServer(nil)
	must(t, err)
	p := &provider{MockOIDC: mock}
	must(t, p.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if p.down.Load() {
				panic(http.ErrAbortHandler)
			}
			p.mu.Lock()
			defer p.mu.Unlock()
			next.ServeHTTP(w, r)
		})
	}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, p.Start(listener, nil))
	t.Cleanup(func() { _ = p.Server.Close() })
	return p
}

func (p *provider) trusted(c *server.Config) {
	c.Auth.OIDC.Issuer, c.Auth.OIDC.Audience = p.Issuer(), p.ClientID
	c.Auth.OIDC.Rules = []string{
		"groups=cn=shop,dc=example -> writer:orders-*", "realm_access.roles=pay -> writer:pay", "scope=ship -> writer:ship",
		"https://example.com/team=web -> writer:web", "email=a@example.com -> writer:mail", "staff=true -> writer:staff",
	}
}

// signIn goes through the code flow.
func (p *provider) signIn(t *testing.T, user *mockoidc.MockUser) string {
	t.Helper()
	p.QueueUser(user)
	query := url.Values{"client_id": {p.ClientID}, "scope": {"openid groups"}, "response_type": {"code"}, "state": {"s"}, "redirect_uri": {p.Addr()}}
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	redirect, err := client.Get(p.AuthorizationEndpoint() + "?" + query.Encode())
	must(t, err)
	defer redirect.Body.Close()
	back, err := redirect.Location()
	must(t, err)
	response, err := client.PostForm(p.TokenEndpoint(), url.Values{
		"client_id": {p.ClientID}, "client_secret": {p.ClientSecret}, "grant_type": {"authorization_code"}, "code": {back.Query().Get("code")}, "redirect_uri": {p.Addr()},
	})
	must(t, err)
	defer response.Body.Close()
	var tokens struct {
		ID string `json:"id_token"`
	}
	must(t, json.NewDecoder(response.Body).Decode(&tokens))
	return "Bearer " + tokens.ID
}

func (p *provider) claims(changes jwt.MapClaims) jwt.MapClaims {
	claims := jwt.MapClaims{"iss": p.Issuer(), "aud": p.ClientID, "sub": "ann", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	return claims
}

func (p *provider) token(t testing.TB, changes jwt.MapClaims) string {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	token, err := p.Keypair.SignJWT(p.claims(changes))
	must(t, err)
	return "Bearer " + token
}

func TestClaimsGiveGrants(t *testing.T) {
	p := startProvider(t)
	s := servertest.Start(t, p.trusted, servertest.WithAdminKey)
	token := p.signIn(t, &mockoidc.MockUser{Subject: "ann", Groups: []string{"all", "cn=shop,dc=example"}})
	register(t, s, "orders-value", "Authorization", token).is(t, 200)
	register(t, s, "pay", "Authorization", token).is(t, 403)
	audit(t, s).is(t, 200, "oidc:ann")
	list(t, s, p.token(t, nil)).is(t, 200, "[]")
	for subject, claims := range map[string]jwt.MapClaims{
		"pay": {"realm_access": map[string][]string{"roles": {"pay"}}}, "ship": {"scope": "openid ship"},
		"web": {"https://example.com/team": "web"}, "mail": {"email": "a@example.com"}, "staff": {"staff": true},
	} {
		register(t, s, subject, "Authorization", p.token(t, claims)).is(t, 200)
		register(t, s, "orders-value", "Authorization", p.token(t, claims)).is(t, 403)
	}
	register(t, s, "mail", "Authorization", p.token(t, jwt.MapClaims{"email": "a@example.com", "email_verified": false})).is(t, 403)
}

func TestBadTokensAreRefused(t *testing.T) {
	p := startProvider(t)
	s := servertest.Start(t, p.trusted)
	unsigned, err := jwt.NewWithClaims(jwt.SigningMethodNone, p.claims(nil)).SignedString(jwt.UnsafeAllowNoneSignatureType)
	must(t, err)
	symmetric, err := jwt.NewWithClaims(jwt.SigningMethodHS256, p.claims(nil)).SignedString([]byte(p.ClientSecret))
	must(t, err)
	good, other := p.token(t, nil), p.token(t, jwt.MapClaims{"sub": "bob"})
	list(t, s, good).is(t, 200)
	for token, want := range map[string]string{
		p.token(t, jwt.MapClaims{"exp": time.Now().Unix() - 1}):                     "expired",
		p.token(t, jwt.MapClaims{"exp": nil}):                                       "refused",
		p.token(t, jwt.MapClaims{"nbf": time.Now().Unix() + 1000}):                  "not before",
		p.token(t, jwt.MapClaims{"aud": "other"}):                                   "audience",
		p.token(t, jwt.MapClaims{"iss": "https://id.example.com/x"}):                "different provider",
		p.token(t, jwt.MapClaims{"sub": ""}):                                        "lacks the claim",
		"Bearer " + unsigned:                                                        "none",
		"Bearer " + symmetric:                                                       "HS256",
		other[:strings.LastIndex(other, ".")] + good[strings.LastIndex(good, "."):]: "signature",
	} {
		list(t, s, token).is(t, 401, want)
		if strings.Contains(s.Log(), strings.Split(token, ".")[1]) {
			t.Error("the log has a token")
		}
	}
	list(t, s, "").is(t, 401)
}

func TestAVerifiedTokenStillExpires(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := servertest.Start(t, p.trusted)
	expiry := time.Now().Add(3 * time.Second).Truncate(time.Second)
	token := p.token(t, jwt.MapClaims{"exp": expiry.Unix()})
	list(t, s, token).is(t, 200)
	time.Sleep(time.Until(expiry))
	list(t, s, token).is(t, 401, "expired")
}

func TestAWaitingReaderGetsNothingOnceItsTokenHasExpired(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := servertest.Start(t, p.trusted, servertest.WithAdminKey)
	const admin = "Bearer " + servertest.AdminKey
	register(t, s, "first", "Authorization", admin).is(t, 200)
	expiry := time.Now().Add(3 * time.Second).Truncate(time.Second)
	token := p.token(t, jwt.MapClaims{"exp": expiry.Unix(), "staff": true})
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		time.Sleep(time.Until(expiry))
		register(t, s, "staff", "Authorization", admin).is(t, 200)
	})
	send(t, s, "GET", "/stempel/v1/changes?since=now&wait=20", "", "Authorization", token).is(t, 200, `"events":[]`)
}

func TestTheProviderRotatesItsKey(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := servertest.Start(t, p.trusted)
	used, unused := p.token(t, nil), p.token(t, jwt.MapClaims{"sub": "bob"})
	list(t, s, used).is(t, 200)
	next, err := mockoidc.RandomKeypair(2048)
	must(t, err)
	p.mu.Lock()
	p.Keypair = next
	p.mu.Unlock()
	list(t, s, p.token(t, nil)).is(t, 200)
	list(t, s, unused).is(t, 401, "no key of the provider")
	list(t, s, used).is(t, 401, "no key of the provider")
}

func TestKeysWorkWhileTheProviderIsDown(t *testing.T) {
	p := startProvider(t)
	p.down.Store(true)
	s := servertest.Start(t, p.trusted, servertest.WithAdminKey)
	list(t, s, "Bearer "+newKey(t, s, "shop", "reader")).is(t, 200)
	list(t, s, p.token(t, nil)).is(t, 503)
	p.down.Store(false)
	list(t, s, p.token(t, nil)).is(t, 200)
	p.down.Store(true)
	list(t, s, p.token(t, jwt.MapClaims{"sub": "bob"})).is(t, 200)
}
