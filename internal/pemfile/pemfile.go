// Package pemfile reads certificates and keys, for the server and its clients alike.
package pemfile

import (
	"crypto/x509"
	"fmt"
	"strings"

	"github.com/stempel-registry/stempel/internal/textfile"
)

// mostBytes is far past any bundle of authorities.
const mostBytes = 16 << 20

// Read reads a file as UTF-8, or as what its byte order mark says.
func Read(path string) ([]byte, error) {
	file, err := textfile.Read(path, mostBytes)
	if err != nil {
		return nil, err
	}
	// A bundle joins files, of which only some may end their lines in CR.
	return []byte(strings.ReplaceAll(file.Text, "\r", "\n")), nil
}

// Authorities returns the certificates in a file, which must have one.
func Authorities(path string) (*x509.CertPool, error) {
	text, err := Read(path)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return pool, nil
}
