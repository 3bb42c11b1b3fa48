package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

func readPEM(setting, path string) ([]byte, error) {
	raw, err := os.ReadFile(path)
	if err == nil {
		raw, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	return raw, nil
}
