// Package pemfile reads certificates and keys, for the server and its clients alike.
package pemfile

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// mostBytes is far past any bundle of authorities.
const mostBytes = 16 << 20

// Read reads a file as UTF-8, or as what its byte order mark says.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), mostBytes+1))
	if len(text) > mostBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, mostBytes>>20)
	}
	// A line may end in CR alone.
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), err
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
