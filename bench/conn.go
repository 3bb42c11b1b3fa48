package main

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// This file speaks just enough HTTP/1.1, because http.Client costs more for each
// request than a fast server does.

const mediaType = "application/vnd.schemaregistry.v1+json"

// endpoint is where a server listens.
type endpoint struct{ url *url.URL }

func parseEndpoint(address string) (endpoint, error) {
	u, err := url.Parse(address)
	if err == nil && (u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		err = errors.New("the URL must begin with http:// or https://")
	}
	return endpoint{u}, err
}

// key returns the URL's credentials, or else some that an open registry ignores.
func (e endpoint) key() (name, secret string) {
	secret, _ = e.url.User.Password()
	return cmp.Or(e.url.User.Username(), "bench"), cmp.Or(secret, "bench")
}

// request returns the bytes of a GET or, with a body, of a POST.
func (e endpoint) request(path string, body []byte) []byte {
	method, headers := "GET", "Host: "+e.url.Host+"\r\nAccept: "+mediaType+"\r\n"
	if user := e.url.User; user != nil {
		password, _ := user.Password()
		headers += "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)) + "\r\n"
	}
	if body != nil {
		method = "POST"
		headers += fmt.Sprintf("Content-Type: %s\r\nContent-Length: %d\r\n", mediaType, len(body))
	}
	prefix := strings.TrimSuffix(e.url.EscapedPath(), "/")
	return fmt.Appendf(nil, "%s %s%s HTTP/1.1\r\n%s\r\n%s", method, prefix, path, headers, body)
}

// conn is a connection on which nothing takes past the deadline.
type conn struct {
	server   endpoint
	deadline time.Time
	socket   net.Conn
	reader   *bufio.Reader
	body     bytes.Buffer
	schemaID []byte // the last answer's Schema-Id header, from Azure's API
	spent    bool   // the server has said that it closes the socket
}

func (c *conn) dial() error {
	u, dialer := c.server.url, &net.Dialer{Deadline: c.deadline}
	dial, port := dialer.Dial, "80"
	if u.Scheme == "https" {
		dial, port = (&tls.Dialer{NetDialer: dialer}).Dial, "443"
	}
	socket, err := dial("tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)))
	if err != nil {
		return err
	}
	c.close()
	c.socket, c.reader, c.spent = socket, bufio.NewReaderSize(socket, 16<<10), false
	return socket.SetDeadline(c.deadline)
}

func (c *conn) close() {
	if c.socket != nil {
		_ = c.socket.Close()
	}
}

// exchange sends a request and returns the body of its answer, which is valid
// until the next exchange. A 204 gives its Schema-Id instead, and any other
// status but 200 is an error.
func (c *conn) exchange(request []byte) ([]byte, error) {
	if c.spent {
		if err := c.dial(); err != nil {
			return nil, err
		}
	}
	if _, err := c.socket.Write(request); err != nil {
		return nil, err
	}
	line, err := c.line()
	if err != nil {
		return nil, err
	}
	c.schemaID = c.schemaID[:0]
	_, status, _ := bytes.Cut(line, []byte(" "))
	if bytes.HasPrefix(status, []byte("204")) {
		_, _, err := c.readHeaders()
		return c.schemaID, err
	}
	var refusal string
	if !bytes.HasPrefix(status, []byte("200")) {
		refusal = fmt.Sprintf("%q", line)
	}
	if err := c.readMessage(); err != nil {
		return nil, err
	}
	if refusal != "" {
		return nil, fmt.Errorf("got %s with %.500q", refusal, c.body.Bytes())
	}
	return c.body.Bytes(), nil
}

func (c *conn) line() ([]byte, error) {
	line, err := c.reader.ReadSlice('\n')
	return bytes.TrimSpace(line), err
}

// readMessage reads the headers and the body that they announce.
func (c *conn) readMessage() error {
	length, chunked, err := c.readHeaders()
	if err != nil {
		return err
	}
	c.body.Reset()
	switch {
	case chunked:
		if _, err = c.body.ReadFrom(httputil.NewChunkedReader(c.reader)); err == nil {
			_, _, err = c.readHeaders() // the trailer
		}
	case length >= 0:
		_, err = io.CopyN(&c.body, c.reader, length)
	default:
		c.spent = true
		_, err = c.body.ReadFrom(c.reader)
	}
	return err
}

func (c *conn) readHeaders() (length int64, chunked bool, err error) {
	length = -1
	for {
		line, err := c.line()
		if err != nil || len(line) == 0 {
			return length, chunked, err
		}
		name, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimSpace(value)
		switch {
		case is(name, "Content-Length"):
			if length, err = strconv.ParseInt(string(value), 10, 64); err != nil {
				return 0, false, err
			}
		case is(name, "Transfer-Encoding"):
			chunked = is(value, "chunked")
		case is(name, "Schema-Id"):
			c.schemaID = append(c.schemaID, value...)
		case is(name, "Connection"):
			c.spent = is(value, "close")
		}
	}
}

func is(token []byte, name string) bool {
	return len(token) == len(name) && strings.EqualFold(string(token), name)
}
