package server

import (
	"crypto/tls"
	"errors"
	"log/slog"
)

// loadTLS returns nil for a server that speaks plain HTTP.
func (c Config) loadTLS(log *slog.Logger) (*tls.Config, *certificate, error) {
	switch {
	case c.TLSCert == "" && c.TLSKey == "":
		return nil, nil, nil
	case c.TLSKey == "":
		return nil, nil, errors.New("tls-cert needs tls-key: give the file of the certificate's private key")
	case c.TLSCert == "":
		return nil, nil, errors.New("tls-key needs tls-cert: give the file of the key's certificate")
	}
	own := &certificate{certFile: c.TLSCert, keyFile: c.TLSKey, log: log}
	if _, err := own.load(); err != nil {
		return nil, nil, err
	}
	return &tls.Config{GetCertificate: own.get}, own, nil
}
