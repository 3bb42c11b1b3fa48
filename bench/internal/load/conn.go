package load

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http/httputil"
	"strconv"
	"strings"
	"time"
)

// conn is a connection on which nothing takes past the deadline.
type conn struct {
	server   Endpoint
	deadline time.Time
	socket   net.Conn
	reader   *bufio.Reader
	body     bytes.Buffer
	SchemaID []byte // the last answer's Schema-Id header, from Azure's API
	spent    bool   // the server has said that it closes the socket
}

func (c *conn) dial() error {
	u, dialer := c.server.URL, &net.Dialer{Deadline: c.deadline}
	dial, port := dialer.Dial, "80"
	if u.Scheme == "https" {
		dial, port = (&tls.Dialer{NetDialer: dialer}).Dial, "443"
	}
	socket, err := dial("tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)))
	if err != nil {
		return err
	}
	c.Close()
	c.socket, c.reader, c.spent = socket, bufio.NewReaderSize(socket, 16<<10), false
	return socket.SetDeadline(c.deadline)
}

func (c *conn) Close() {
	if c.socket != nil {
		_ = c.socket.Close()
	}
}

// Exchange sends a request and returns the body of its answer, which is valid
// until the next exchange. A 204 gives its Schema-Id instead, and any other
// status but 2xx is a [Refusal].
func (c *conn) Exchange(request []byte) ([]byte, error) {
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
	c.SchemaID = c.SchemaID[:0]
	_, status, _ := bytes.Cut(line, []byte(" "))
	if bytes.HasPrefix(status, []byte("204")) {
		_, _, err := c.readHeaders()
		return c.SchemaID, err
	}
	var refused string
	if !bytes.HasPrefix(status, []byte("20")) {
		refused = string(status)
	}
	if err := c.readMessage(); err != nil {
		return nil, err
	}
	if refused != "" {
		return nil, &Refusal{Status: refused, Body: c.body.String()}
	}
	return c.body.Bytes(), nil
}

// Refusal is an answer that is no success.
type Refusal struct{ Status, Body string }

func (r *Refusal) Error() string { return fmt.Sprintf("got %q with %.500q", r.Status, r.Body) }

// Socket lets another goroutine hang up on a request that is under way.
func (c *conn) Socket() io.Closer { return c.socket }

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
			c.SchemaID = append(c.SchemaID, value...)
		case is(name, "Connection"):
			c.spent = is(value, "close")
		}
	}
}

func is(token []byte, name string) bool {
	return len(token) == len(name) && strings.EqualFold(string(token), name)
}
