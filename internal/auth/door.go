package auth

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/stempel-registry/stempel/internal/cache"
	"github.com/stempel-registry/stempel/internal/registry"
)

// No key can have these names, nor one with a colon, as tokens and certificates get.
const (
	adminName     = "(admin)"
	anonymousName = registry.AnonymousName
)

var admin = registry.Caller{Name: adminName, Grants: []registry.Grant{registry.GrantAll(registry.Admin)}}

// Door turns requests into callers.
type Door struct {
	registry     *registry.Registry
	adminKey     string
	anonymous    []registry.Grant
	certificates rules
	// provider is nil without OIDC.
	provider *provider
	signers  signers
	// recent spares a client that repeats its header the decoding and the digest, which are
	// most of what a key costs a read. It says who a header named, never that the key is still good.
	recent  *cache.Cache[string, registry.Caller]
	origins http.CrossOriginProtection
	// localHost is the last Host header that was found to be local.
	localHost atomic.Pointer[string]
}

// New checks a config. Call [Door.Mount] before the first request.
func New(config Config, log *slog.Logger) (*Door, error) {
	d := &Door{adminKey: strings.TrimSpace(config.AdminKey), signers: newSigners(), recent: newRecentHeaders()}
	var faults [3]error
	if d.adminKey == "" && config.AdminKey != "" {
		return nil, errors.New("admin-key is blank")
	}
	if d.adminKey != "" && len(d.adminKey) < strongSecret {
		log.Warn("the admin key is short enough to be guessed: use one from 'openssl rand -hex 32'")
	}
	for _, text := range config.Anonymous {
		grant, err := registry.ParseGrant(text)
		if err != nil {
			faults[0] = fmt.Errorf("anonymous: %w", err)
		}
		d.anonymous = append(d.anonymous, grant)
	}
	d.certificates, faults[1] = parseCertificateRules(config.CertificateRules)
	d.provider, faults[2] = newProvider(config.OIDC, log)
	if err := errors.Join(faults[:]...); err != nil {
		return nil, err
	}
	return d, nil
}

func newRecentHeaders() *cache.Cache[string, registry.Caller] {
	const capacity, entryBytes = 1 << 20, 256
	return cache.ByWeight(capacity, func(header string, _ registry.Caller) int { return len(header) + entryBytes })
}

// strongSecret is the length from which a secret draws no warning.
const strongSecret = 16

// Guards reports whether the config alone turns access control on.
func (d *Door) Guards() bool { return d.takesOwnCredentials() || len(d.anonymous) > 0 }

func (d *Door) takesOwnCredentials() bool {
	return d.adminKey != "" || d.provider != nil || len(d.certificates) > 0
}

// Mount gives the door the registry whose keys it accepts.
func (d *Door) Mount(r *registry.Registry) { d.registry = r }

// Run keeps the OIDC provider's keys current until ctx ends.
func (d *Door) Run(ctx context.Context) {
	if d.provider != nil {
		d.provider.keys.watch(ctx)
	}
}

// Admit returns the request's context, with its caller if it has one. It fails with
// a [Denial], or as the registry does while its store is away. The body is nil for
// an API that takes no signatures.
func (d *Door) Admit(r *http.Request, body Body) (context.Context, error) {
	return d.admit(r, func() (registry.Caller, error) { return d.identify(r, body) })
}

// requireOwnOrigin holds with keys too: browsers add basic credentials and certificates by themselves.
func (d *Door) requireOwnOrigin(r *http.Request) error {
	if d.origins.Check(r) != nil {
		return deny(Foreign, "The registry takes no writes from a page of another origin.")
	}
	return nil
}

func (d *Door) admit(r *http.Request, identify func() (registry.Caller, error)) (context.Context, error) {
	if err := d.requireOwnOrigin(r); err != nil {
		return r.Context(), err
	}
	var caller registry.Caller
	var err error
	switch {
	case d.TakesSignIn():
		caller, err = identify()
	case len(d.anonymous) > 0:
		// Nothing could be verified, and Glue's and Azure's clients always send something.
		caller.Name = anonymousName
	default:
		return r.Context(), d.requireLocalHost(r.Host)
	}
	if err != nil {
		return r.Context(), err
	}
	if len(d.anonymous) > 0 {
		// Nobody may do less for having said who they are.
		caller.Grants = slices.Concat(caller.Grants, d.anonymous)
	}
	return registry.WithCaller(r.Context(), caller), nil
}

func (d *Door) identify(r *http.Request, body Body) (registry.Caller, error) {
	var header string
	if values := r.Header["Authorization"]; len(values) > 0 {
		header = values[0]
	}
	if caller, known := d.recent.Get(header); known && d.registry.HoldsLiveKey(r.Context(), caller) {
		return caller, nil
	}
	scheme, credentials, _ := strings.Cut(header, " ")
	caller, err := d.verify(r, scheme, credentials, body)
	// A signature holds for one request only.
	if err == nil && caller.HasKey() && scheme != signatureScheme {
		d.recent.Set(header, caller)
	}
	return caller, err
}

func (d *Door) verify(r *http.Request, scheme, credentials string, body Body) (registry.Caller, error) {
	switch {
	case strings.EqualFold(scheme, "Bearer"):
		return d.Bearer(r.Context(), strings.TrimSpace(credentials))
	case strings.EqualFold(scheme, "Basic"):
		return d.basic(r)
	case scheme == signatureScheme && body != nil:
		return d.signed(r, credentials, body)
	case scheme != "" || credentials != "":
		return registry.Caller{}, deny(WrongCredentials, "The Authorization header must start with Bearer or Basic; only Glue's operations take SigV4.")
	case len(d.certificates) > 0 && r.TLS != nil && len(r.TLS.VerifiedChains) > 0:
		return d.certified(r.TLS.VerifiedChains[0][0])
	case len(d.anonymous) > 0:
		return registry.Caller{Name: anonymousName}, nil
	}
	return registry.Caller{}, deny(NoCredentials, "The registry needs credentials: send a key as a bearer token, or as the password of basic auth with the key's name as the user.")
}

// Bearer finds the owner of a key's secret, the admin key or an OIDC token.
func (d *Door) Bearer(ctx context.Context, token string) (registry.Caller, error) {
	switch {
	case d.isAdminKey(token):
		return admin, nil
	case d.provider != nil && strings.Count(token, ".") == 2:
		return d.provider.verify(ctx, token)
	}
	return d.keyHolder(ctx, token)
}

func (d *Door) basic(r *http.Request) (registry.Caller, error) {
	user, password, ok := r.BasicAuth()
	switch {
	case !ok:
		return registry.Caller{}, deny(WrongCredentials, "Basic credentials must be NAME:SECRET in base64.")
	case d.isAdminKey(password):
		return admin, nil
	}
	caller, err := d.keyHolder(r.Context(), password)
	if err == nil && caller.Name != user {
		return registry.Caller{}, deny(WrongCredentials, "The user of basic auth must be the key's name.")
	}
	return caller, err
}

func (d *Door) keyHolder(ctx context.Context, secret string) (registry.Caller, error) {
	key, err := d.registry.KeyBySecret(ctx, secret)
	if err != nil {
		return registry.Caller{}, keyDenial(err)
	}
	return key.Caller(), nil
}

func (d *Door) isAdminKey(secret string) bool {
	return d.adminKey != "" && subtle.ConstantTimeCompare([]byte(secret), []byte(d.adminKey)) == 1
}
