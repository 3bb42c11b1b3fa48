package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"

	"github.com/stempel-registry/stempel/internal/cache"
	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	tokenCacheBytes = 16 << 20
	longestToken    = 64 << 10
	oidcPrefix      = "oidc:"
)

// algorithms leaves out "none", and HMAC, whose key would be the public one.
var algorithms = []string{oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA}

var signatureAlgorithms = func() (named []jose.SignatureAlgorithm) {
	for _, name := range algorithms {
		named = append(named, jose.SignatureAlgorithm(name))
	}
	return named
}()

// provider verifies one issuer's tokens.
type provider struct {
	config   OIDCConfig
	rules    rules
	keys     *issuerKeys
	verified *cache.Cache[string, *verifiedToken]
}

type verifiedToken struct {
	caller registry.Caller
	expiry time.Time
	nonce  string
	// keys is the set that verified it. Once that is replaced, it is verified again.
	keys *keySet
}

// newProvider makes no request. It returns nil if OIDC is not set up.
func newProvider(config OIDCConfig, log *slog.Logger) (*provider, error) {
	issuer, err := url.Parse(config.Issuer)
	switch fault := config.validateClient(); {
	case fault != nil:
		return nil, fault
	case config.Issuer == "" && config.Audience == "" && len(config.Rules) == 0 && config.ClientID == "":
		return nil, nil
	case config.Issuer == "" || config.Audience == "" || len(config.Rules) == 0 || config.NameClaim == "":
		return nil, errors.New("OIDC needs all of oidc-issuer, oidc-audience, oidc-grant and oidc-name-claim")
	case err != nil || issuer.Host == "" || issuer.User != nil || !isPrivateLine(issuer):
		return nil, errors.New("oidc-issuer must be an https:// URL without a password; http:// is for loopback only")
	}
	parsed, err := parseRules("oidc-grant", config.Rules)
	verified := cache.ByWeight(tokenCacheBytes, func(token string, _ *verifiedToken) int { return 2 * len(token) })
	return &provider{config, parsed, newIssuerKeys(config.Issuer, log), verified}, err
}

func (p *provider) verify(ctx context.Context, raw string) (nobody registry.Caller, _ error) {
	if known, ok := p.verified.Get(raw); ok && known.keys == p.keys.current.Load() && time.Now().Before(known.expiry) {
		return known.caller, nil
	}
	token, err := p.check(ctx, raw, p.config.Audience)
	if err != nil {
		return nobody, err
	}
	p.verified.Set(raw, token)
	return token.caller, nil
}

// check remembers nothing, since a token for the pages' client may be none for the APIs.
func (p *provider) check(ctx context.Context, raw, audience string) (*verifiedToken, error) {
	if len(raw) > longestToken {
		return nil, deny(WrongCredentials, "The token is longer than %d bytes.", longestToken)
	}
	keys := &keyCheck{keys: p.keys}
	token, err := oidc.NewVerifier(p.config.Issuer, keys, &oidc.Config{ClientID: audience, SupportedSigningAlgs: algorithms}).Verify(ctx, raw)
	var all claims
	if err == nil {
		err = token.Claims(&all)
	}
	switch {
	case keys.away:
		return nil, deny(ProviderAway, "The token cannot be checked, since the OIDC provider does not give its keys. Try again.")
	case err != nil:
		return nil, deny(WrongCredentials, "The token is refused: %.300s.", strings.TrimPrefix(err.Error(), "oidc: "))
	}
	names := all.values(p.config.NameClaim)
	if len(names) == 0 || names[0] == "" {
		return nil, deny(WrongCredentials, "The token lacks the claim %q, which names the caller (oidc-name-claim).", p.config.NameClaim)
	}
	caller := registry.Caller{Name: fmt.Sprintf("%s%.255s", oidcPrefix, names[0]), Grants: p.rules.grants(all.values), Expires: token.Expiry.UnixMilli()}
	return &verifiedToken{caller, token.Expiry, token.Nonce, keys.used}, nil
}

// keyCheck verifies one signature. It notes an outage, which the verifier would flatten into a text.
type keyCheck struct {
	keys *issuerKeys
	used *keySet
	away bool
}

func (c *keyCheck) VerifySignature(ctx context.Context, token string) ([]byte, error) {
	signed, err := jose.ParseSignedCompact(token, signatureAlgorithms)
	if err != nil {
		return nil, err
	}
	c.used = c.keys.current.Load()
	if payload, err := c.used.verify(signed); err == nil {
		return payload, nil
	}
	// The provider may have a new key.
	if err := c.keys.refresh(ctx); err != nil {
		c.away = true
		return nil, err
	}
	c.used = c.keys.current.Load()
	return c.used.verify(signed)
}
