package auth_test

import (
	"crypto/tls"
	"net/http"
	"testing"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestClientCertificates(t *testing.T) {
	trusted, trustedKey := servertest.NewCertificate(t)
	s := servertest.Start(t, servertest.WithTLS(t), servertest.WithAdminKey, func(c *server.Config) {
		c.ClientCA, c.Auth.CertificateRules = trusted, []string{"CN=localhost -> writer:orders-*", "dns=other -> admin", "ou=* -> admin"}
	})
	showing := func(certFile, keyFile string) *http.Client {
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		must(t, err)
		transport := s.Client.Transport.(*http.Transport).Clone()
		transport.TLSClientConfig.Certificates = []tls.Certificate{pair}
		t.Cleanup(transport.CloseIdleConnections)
		return &http.Client{Transport: transport}
	}
	known := showing(trusted, trustedKey)
	do(t, known, request(t, s, "POST", "/subjects/orders-value/versions", aSchema)).is(t, 200)
	do(t, known, request(t, s, "POST", "/subjects/other/versions", aSchema)).is(t, 403)
	do(t, known, request(t, s, "GET", "/subjects", "", "Authorization", "Bearer wrong")).is(t, 401)
	list(t, s, "").is(t, 401)
	audit(t, s).is(t, 200, "cert:localhost")
	if response, err := showing(servertest.NewCertificate(t)).Get(s.URL + "/subjects"); err == nil {
		defer response.Body.Close()
		t.Errorf("a stranger's certificate gets %s", response.Status)
	}
}
