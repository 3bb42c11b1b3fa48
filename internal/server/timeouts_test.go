package server

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"
)

// impatient is a server with short timeouts, which is yet to be started.
func impatient(t *testing.T, handler http.HandlerFunc, shorten func(*http.Server)) *httptest.Server {
	t.Helper()
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	clients := limitConnections(tcp, ClientLimits{Connections: 5, Stall: 200 * time.Millisecond})
	go clients.sweep(t.Context())
	s := &httptest.Server{Listener: clients, Config: newHTTP(handler, clients, nil, slog.New(slog.DiscardHandler))}
	shorten(s.Config)
	t.Cleanup(func() { _ = s.Config.Close() })
	return s
}

// connect starts a server, and returns a connection to it.
func connect(t *testing.T, s *httptest.Server, isSecure bool) net.Conn {
	t.Helper()
	if isSecure {
		s.StartTLS()
	} else {
		s.Start()
	}
	socket, err := net.Dial("tcp", s.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	_ = socket.SetDeadline(time.Now().Add(8 * time.Second))
	return socket
}

const (
	brief    = 300 * time.Millisecond
	wholeGet = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
)

func TestEachTimeoutClosesTheConnectionAndNoneEarly(t *testing.T) {
	for name, c := range map[string]struct {
		sent    string
		shorten func(*http.Server)
	}{
		"silence":       {"", func(s *http.Server) { s.ReadHeaderTimeout = brief }},
		"later headers": {wholeGet + "GET / HT", func(s *http.Server) { s.ReadHeaderTimeout = brief }},
		"body":          {"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n1", func(s *http.Server) { s.ReadTimeout = brief }},
		"idle":          {wholeGet, func(s *http.Server) { s.IdleTimeout = brief }},
	} {
		for scheme, isSecure := range map[string]bool{"http": false, "https": true} {
			t.Run(name+" over "+scheme, func(t *testing.T) {
				t.Parallel()
				began := time.Now()
				s := impatient(t, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }, c.shorten)
				socket := connect(t, s, isSecure)
				// A client that is silent does not shake hands either.
				if isSecure && c.sent != "" {
					trust := s.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
					socket = tls.Client(socket, &tls.Config{RootCAs: trust, ServerName: "127.0.0.1"})
				}
				if _, err := io.WriteString(socket, c.sent); err != nil {
					t.Fatal(err)
				}
				if _, err := io.Copy(io.Discard, socket); err != nil || time.Since(began) < brief {
					t.Errorf("after %v: %v", time.Since(began), err)
				}
			})
		}
	}
}

func TestOverHTTP2ABodyThatStopsTimesOut(t *testing.T) {
	t.Parallel()
	s := impatient(t, func(w http.ResponseWriter, r *http.Request) {
		if _, err := io.Copy(io.Discard, r.Body); errors.Is(err, os.ErrDeadlineExceeded) {
			w.WriteHeader(http.StatusRequestTimeout)
		}
	}, func(s *http.Server) { s.ReadTimeout = 3 * brief })
	s.EnableHTTP2 = true
	s.StartTLS()
	body, silent := io.Pipe()
	defer time.AfterFunc(8*time.Second, func() { _ = silent.Close() }).Stop()
	answer, err := s.Client().Post(s.URL, "text/plain", body)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	if answer.ProtoMajor != 2 || answer.StatusCode != http.StatusRequestTimeout {
		t.Errorf("%s %s", answer.Proto, answer.Status)
	}
}

// While a handler waits, net/http has a read pending, which it must be able to end.
func TestASlowAnswerKeepsItsConnectionAndLearnsWhenTheClientLeaves(t *testing.T) {
	t.Parallel()
	left := make(chan struct{})
	s := impatient(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			time.Sleep(brief / 3)
			return
		}
		context.AfterFunc(r.Context(), func() { close(left) })
		<-left
	}, func(*http.Server) {})
	socket := connect(t, s, false)
	answers := bufio.NewReader(socket)
	for range 3 {
		_, _ = io.WriteString(socket, wholeGet)
		answer, err := http.ReadResponse(answers, nil)
		if err != nil {
			t.Fatal(err)
		}
		_ = answer.Body.Close()
	}
	_, _ = io.WriteString(socket, "GET /wait HTTP/1.1\r\nHost: localhost\r\n\r\n")
	_ = socket.Close()
	select {
	case <-left:
	case <-time.After(8 * time.Second):
		t.Error("the request goes on")
	}
}
