package auth

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"strings"
	"time"

	"github.com/stempel-registry/stempel/internal/registry"
)

var certificateFields = map[string]func(*x509.Certificate) []string{
	"cn":    func(c *x509.Certificate) []string { return []string{c.Subject.CommonName} },
	"o":     func(c *x509.Certificate) []string { return c.Subject.Organization },
	"ou":    func(c *x509.Certificate) []string { return c.Subject.OrganizationalUnit },
	"dns":   func(c *x509.Certificate) []string { return c.DNSNames },
	"email": func(c *x509.Certificate) []string { return c.EmailAddresses },
	"uri": func(c *x509.Certificate) (uris []string) {
		for _, uri := range c.URIs {
			uris = append(uris, uri.String())
		}
		return uris
	},
}

func parseCertificateRules(texts []string) (rules, error) {
	parsed, err := parseRules("tls-client-grant", texts)
	for i, r := range parsed {
		if parsed[i].field = strings.ToLower(r.field); certificateFields[parsed[i].field] == nil {
			return nil, fmt.Errorf("tls-client-grant: unknown field %q: use cn, o, ou, dns, email or uri", r.field)
		}
	}
	return parsed, err
}

// certified takes a certificate that the handshake has verified.
func (d *Door) certified(certificate *x509.Certificate) (registry.Caller, error) {
	// A connection can outlast its certificate.
	if time.Now().After(certificate.NotAfter) {
		return registry.Caller{}, deny(WrongCredentials, "The client certificate has expired.")
	}
	valuesOf := func(field string) []string { return certificateFields[field](certificate) }
	return registry.Caller{Name: "cert:" + nameOf(certificate), Grants: d.certificates.grants(valuesOf), Expires: certificate.NotAfter.UnixMilli()}, nil
}

func nameOf(certificate *x509.Certificate) string {
	for _, field := range []string{"cn", "uri", "dns", "email"} {
		if name := cmp.Or(certificateFields[field](certificate)...); name != "" {
			return name
		}
	}
	return certificate.SerialNumber.Text(16)
}
