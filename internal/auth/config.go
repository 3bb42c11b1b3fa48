// Package auth finds out who sent a request. What that caller may do is for
// package registry to decide.
package auth

// Config names the ways in, beside the keys that the registry holds.
type Config struct {
	// AdminKey is a secret that may do everything, and is never stored.
	AdminKey string
	// Anonymous is the roles or grants of a request without credentials.
	Anonymous []string
	OIDC      OIDCConfig
	// CertificateRules give grants to verified client certificates: see [parseRules].
	CertificateRules []string
}

// OIDCConfig names a provider whose tokens are accepted.
type OIDCConfig struct {
	Issuer, Audience string
	// NameClaim holds the caller's name.
	NameClaim string
	// Rules give grants to claims: see [parseRules].
	Rules []string
	// ClientID lets people sign in to the web pages. A public client has no secret.
	ClientID, ClientSecret string
	// Scopes are asked for beside openid, profile and email.
	Scopes []string
	// RedirectURL replaces the address that a request shows.
	RedirectURL string
}

// DefaultConfig has no way in.
func DefaultConfig() Config { return Config{OIDC: OIDCConfig{NameClaim: "sub"}} }
