package auth

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	sessionCookie = "stempel_session"
	// cookiePath keeps browsers from showing the cookies to the APIs, which ignore them anyway.
	cookiePath     = "/ui"
	longestSession = 12 * time.Hour
)

// AdmitPage is [Door.Admit] for the web pages, which alone take a session. It also
// reports whether the caller came with one.
func (d *Door) AdmitPage(r *http.Request) (_ context.Context, inSession bool, err error) {
	admitted, err := d.admit(r, func() (registry.Caller, error) {
		cookie, err := r.Cookie(sessionCookie)
		if err != nil || r.Header.Get("Authorization") != "" {
			return d.identify(r, nil)
		}
		caller, binding, ended := d.registry.Session(r.Context(), cookie.Value)
		switch {
		case ended == nil && hmac.Equal(binding, d.binding(caller, cookie.Value)):
			inSession = true
			return caller, nil
		case ended != nil && !registry.IsKind(ended, registry.KeyRejected):
			return registry.Caller{}, ended
		}
		return d.identify(r, nil)
	})
	return admitted, inSession, err
}

// binding ties a session to the settings that let it in, so that it ends when they
// change. The token is not stored, so a binding gives no way to guess the admin key.
func (d *Door) binding(caller registry.Caller, token string) []byte {
	mac := hmac.New(sha256.New, []byte(token))
	switch {
	case caller.Name == adminName:
		mac.Write([]byte(d.adminKey))
	case strings.HasPrefix(caller.Name, oidcPrefix) && d.provider != nil:
		c := d.provider.config
		mac.Write(fmt.Appendf(nil, "%q %q %q %q", c.Issuer, c.ClientID, c.NameClaim, c.Rules))
	}
	return mac.Sum(nil)
}

// TakesSignIn reports whether there are credentials to sign in with.
func (d *Door) TakesSignIn() bool { return d.takesOwnCredentials() || d.registry.HasHadKeys() }

// SignIn starts a session for the holder of a key's secret or of the admin key.
func (d *Door) SignIn(w http.ResponseWriter, r *http.Request, secret string) error {
	if err := d.requireOwnOrigin(r); err != nil {
		return err
	}
	if secret = strings.TrimSpace(secret); d.isAdminKey(secret) {
		return d.startSession(w, r, admin)
	}
	caller, err := d.keyHolder(r.Context(), secret)
	if err != nil {
		return err
	}
	return d.startSession(w, r, caller)
}

func (d *Door) startSession(w http.ResponseWriter, r *http.Request, caller registry.Caller) error {
	latest := time.Now().Add(longestSession).UnixMilli()
	caller.Expires = min(cmp.Or(caller.Expires, latest), latest)
	token := rand.Text() + rand.Text()
	if err := d.registry.OpenSession(r.Context(), caller, token, d.binding(caller, token)); err != nil {
		return err
	}
	if err := d.endSession(r); err != nil {
		return err
	}
	setCookie(w, r, sessionCookie, token, time.Until(time.UnixMilli(caller.Expires)))
	return nil
}

// SignOut ends the request's session on every node, and for any copy of its cookie.
func (d *Door) SignOut(w http.ResponseWriter, r *http.Request) error {
	if err := d.requireOwnOrigin(r); err != nil {
		return err
	}
	setCookie(w, r, sessionCookie, "", 0)
	return d.endSession(r)
}

func (d *Door) endSession(r *http.Request) error {
	if cookie, err := r.Cookie(sessionCookie); err == nil {
		return d.registry.CloseSession(r.Context(), cookie.Value)
	}
	return nil
}

// setCookie removes the cookie if it has no value. Lax lets a shared link open signed in.
func setCookie(w http.ResponseWriter, r *http.Request, name, value string, life time.Duration) {
	cookie := &http.Cookie{
		Name: name, Value: value, Path: cookiePath, MaxAge: int(life.Seconds()) + 1,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: UnderTLS(r),
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}

// UnderTLS reports whether the browser speaks HTTPS, to us or to a proxy. The
// headers need no trust: a false one only makes the sender's own cookie stricter.
func UnderTLS(r *http.Request) bool {
	return r.TLS != nil || strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https") || strings.HasPrefix(r.Header.Get("Origin"), "https://")
}
