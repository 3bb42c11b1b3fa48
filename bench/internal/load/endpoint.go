// Package load sends requests on raw connections and times them. It speaks just
// enough HTTP/1.1, because http.Client costs more for each request than a fast
// server does.
package load

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

const MediaType = "application/vnd.schemaregistry.v1+json"

// Endpoint is where a server listens, with the key that its requests carry.
type Endpoint struct{ URL *url.URL }

func ParseEndpoint(address string) (Endpoint, error) {
	u, err := url.Parse(address)
	if err == nil && (u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		err = errors.New("the URL must begin with http:// or https://")
	}
	return Endpoint{u}, err
}

func (e Endpoint) WithKey(name, secret string) Endpoint {
	u := *e.URL
	u.User = url.UserPassword(name, secret)
	return Endpoint{&u}
}

// Key returns the URL's credentials, or else some that an open registry ignores.
func (e Endpoint) Key() (name, secret string) {
	secret, _ = e.URL.User.Password()
	return cmp.Or(e.URL.User.Username(), "bench"), cmp.Or(secret, "bench")
}

// Request returns the bytes of a GET or, with a body, of a POST.
func (e Endpoint) Request(path string, body []byte) []byte {
	if body == nil {
		return e.RequestBy("GET", path, nil)
	}
	return e.RequestBy("POST", path, body)
}

// Form returns the bytes of a POST from one of the server's own pages, without the key.
func (e Endpoint) Form(path string, fields url.Values) []byte {
	body := fields.Encode()
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nSec-Fetch-Site: same-origin\r\n"+
		"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: %d\r\n\r\n%s", path, e.URL.Host, len(body), body)
}

// RequestBy returns the bytes of a request. The path may have a query.
func (e Endpoint) RequestBy(method, path string, body []byte) []byte {
	headers := "Host: " + e.URL.Host + "\r\nAccept: " + MediaType + "\r\n"
	if user := e.URL.User; user != nil {
		password, _ := user.Password()
		headers += "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)) + "\r\n"
	}
	if body != nil {
		headers += fmt.Sprintf("Content-Type: %s\r\nContent-Length: %d\r\n", MediaType, len(body))
	}
	prefix := strings.TrimSuffix(e.URL.EscapedPath(), "/")
	return fmt.Appendf(nil, "%s %s%s HTTP/1.1\r\n%s\r\n%s", method, prefix, path, headers, body)
}
