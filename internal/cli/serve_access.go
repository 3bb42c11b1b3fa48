package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/stempel-registry/stempel/internal/server"
)

func declareAccess(flags *pflag.FlagSet, config *server.Config) {
	oidc := &config.Auth.OIDC
	flags.StringVar(&config.Auth.AdminKey, "admin-key", "", "`secret` that may do everything; best given as STEMPEL_ADMIN_KEY")
	flags.StringVar(&config.Registry.SealingKey, "sealing-key", "", "`secret` that encrypts the keys which Glue clients sign with; best given as STEMPEL_SEALING_KEY")
	flags.DurationVar(&config.Registry.KeyTrust, "key-trust", config.Registry.KeyTrust, "how long keys still work while PostgreSQL is away")
	flags.Var(listValue{&config.Auth.Anonymous}, "anonymous", "`role` or ROLE:PATTERN of requests without credentials")
	flags.StringVar(&oidc.Issuer, "oidc-issuer", "", "`URL` of the OIDC provider whose tokens are accepted")
	flags.StringVar(&oidc.Audience, "oidc-audience", "", "`audience` that those tokens must have")
	flags.StringVar(&oidc.NameClaim, "oidc-name-claim", oidc.NameClaim, "`claim` that holds the caller's name")
	flags.Var(listValue{&oidc.Rules}, "oidc-grant", "`rule` for tokens, such as 'groups=shop -> writer:orders-*'")
	flags.StringVar(&oidc.ClientID, "oidc-client-id", "", "`id` of the client through which people sign in to the web pages")
	flags.StringVar(&oidc.ClientSecret, "oidc-client-secret", "", "that client's `secret`, if it has one; best given as STEMPEL_OIDC_CLIENT_SECRET")
	flags.Var(listValue{&oidc.Scopes}, "oidc-scope", "`scope` to ask for at sign-in, beside openid, profile and email")
	flags.StringVar(&oidc.RedirectURL, "oidc-redirect-url", "", "`URL` that the provider sends people back to, if a proxy changes the host")
	flags.StringVar(&config.ClientCA, "tls-client-ca", "", "PEM `file` of the authorities whose client certificates are accepted")
	flags.Var(listValue{&config.Auth.CertificateRules}, "tls-client-grant", "`rule` for client certificates, such as 'cn=shop -> writer:orders-*'")
}

// listValue is a flag that can be repeated. Semicolons part the items of one
// text, since the names of directory groups hold commas.
type listValue struct{ into *[]string }

func (v listValue) Type() string   { return "list" }
func (v listValue) String() string { return strings.Join(*v.into, "; ") }

func (v listValue) Set(text string) error {
	for item := range strings.SplitSeq(text, ";") {
		if item = strings.TrimSpace(item); item != "" {
			*v.into = append(*v.into, item)
		}
	}
	return nil
}
