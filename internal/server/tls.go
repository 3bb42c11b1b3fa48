package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// loadTLS returns nil for a server that speaks plain HTTP.
func (c Config) loadTLS() (*tls.Config, error) {
	switch {
	case c.TLSCert == "" && c.TLSKey == "":
		return nil, nil
	case c.TLSKey == "":
		return nil, errors.New("tls-cert needs tls-key: give the file of the certificate's private key")
	case c.TLSCert == "":
		return nil, errors.New("tls-key needs tls-cert: give the file of the key's certificate")
	}
	chain, chainErr := readPEM("tls-cert", c.TLSCert)
	key, keyErr := readPEM("tls-key", c.TLSKey)
	if err := errors.Join(chainErr, keyErr); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, fmt.Errorf("tls-cert %q and tls-key %q must be a PEM certificate and its unencrypted key: %w", c.TLSCert, c.TLSKey, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}}, nil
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
