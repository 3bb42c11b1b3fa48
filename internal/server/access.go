package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/stempel-registry/stempel/internal/pemfile"
)

// acceptClientCertificates leaves them optional, so that keys and probes work without one.
func (c Config) acceptClientCertificates(secure *tls.Config) error {
	hasRules := len(c.Auth.CertificateRules) > 0
	switch {
	case c.ClientCA == "" && !hasRules:
		return nil
	case c.ClientCA == "" || !hasRules || secure == nil:
		return errors.New("client certificates need all of tls-client-ca, tls-client-grant, tls-cert and tls-key")
	}
	authorities, err := pemfile.Authorities(c.ClientCA)
	if err != nil {
		return fmt.Errorf("tls-client-ca: %w", err)
	}
	secure.ClientAuth, secure.ClientCAs = tls.VerifyClientCertIfGiven, authorities
	return nil
}

// listenSafely refuses to put an open registry on a network.
func (c Config) listenSafely(ctx context.Context, guarded bool) (net.Listener, error) {
	address, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err != nil {
		return nil, fmt.Errorf("listen: %w", err)
	}
	if !address.IP.IsLoopback() && !guarded {
		return nil, fmt.Errorf(`listening on %s would let anyone who can reach it change and delete schemas. Either:
  set STEMPEL_ADMIN_KEY to a secret ("openssl rand -hex 32" makes one), and use it with "stempel key create"; or
  pass --anonymous ROLE to give everyone the role reader, writer, owner or admin`, c.Listen)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", address.String())
}
