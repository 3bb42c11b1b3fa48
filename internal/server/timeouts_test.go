package server

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"testing"
	"time"
)

// impatient serves with short timeouts, and returns a connection to it.
func impatient(t *testing.T, handler http.HandlerFunc, shorten func(*http.Server)) net.Conn {
	t.Helper()
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	clients := limitConnections(tcp, ClientLimits{Connections: 5, Stall: 200 * time.Millisecond})
	go clients.sweep(t.Context())
	s := newHTTP(handler, clients, nil, slog.New(slog.DiscardHandler))
	shorten(s)
	go func() { _ = s.Serve(clients) }()
	t.Cleanup(func() { _ = s.Close() })
	socket, err := net.Dial("tcp", tcp.Addr().String())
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
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			began := time.Now()
			socket := impatient(t, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }, c.shorten)
			_, _ = io.WriteString(socket, c.sent)
			if _, err := io.Copy(io.Discard, socket); err != nil || time.Since(began) < brief {
				t.Errorf("after %v: %v", time.Since(began), err)
			}
		})
	}
}

// While a handler waits, net/http has a read pending, which it must be able to end.
func TestASlowAnswerKeepsItsConnectionAndLearnsWhenTheClientLeaves(t *testing.T) {
	t.Parallel()
	left := make(chan struct{})
	socket := impatient(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			time.Sleep(brief / 3)
			return
		}
		context.AfterFunc(r.Context(), func() { close(left) })
		<-left
	}, func(*http.Server) {})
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
