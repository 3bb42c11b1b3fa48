package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func comesTrue(within time.Duration, condition func() bool) bool {
	for deadline := time.Now().Add(within); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if condition() {
			return true
		}
	}
	return false
}

func limited(connections int, stall time.Duration) func(*server.Config) {
	return func(config *server.Config) {
		config.Clients = server.ClientLimits{Connections: connections, Stall: stall}
	}
}

// dialFrom connects from 127.0.0.host, and sends text.
func dialFrom(t *testing.T, s *servertest.Server, host byte, text string) net.Conn {
	t.Helper()
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, host)}}
	socket, err := dialer.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Skipf("this system has only one loopback address: %v", err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	_ = socket.SetDeadline(time.Now().Add(20 * time.Second))
	_, _ = io.WriteString(socket, text)
	return socket
}

func statusOn(socket net.Conn, text string) int {
	_, _ = io.WriteString(socket, text)
	response, err := http.ReadResponse(bufio.NewReader(socket), nil)
	if err != nil {
		return 0
	}
	return response.StatusCode
}

const listing = "GET /subjects HTTP/1.1\r\nHost: localhost\r\n\r\n"

func TestOneClientsConnectionsLockNobodyOut(t *testing.T) {
	const slowBody = "POST /subjects/a/versions HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"
	for name, text := range map[string]string{"silent": "", "slow headers": "GET / HT", "slow body": slowBody} {
		t.Run(name, func(t *testing.T) {
			s := servertest.Start(t, limited(5, time.Minute))
			earlier := dialFrom(t, s, 1, "")
			var held []net.Conn
			for range 20 {
				held = append(held, dialFrom(t, s, 2, text))
				if text == slowBody {
					statusOn(held[len(held)-1], "")
				}
			}
			if old, fresh := statusOn(earlier, listing), statusOn(dialFrom(t, s, 3, ""), listing); old != 200 || fresh != 200 {
				t.Errorf("an earlier client gets %d, and a new one %d", old, fresh)
			}
			if status := statusOn(held[0], "123456789"+listing); status != 0 {
				t.Errorf("the oldest connection of the greedy client is still served: %d", status)
			}
			if _, metrics := s.Send("GET", "/metrics", ""); !strings.Contains(metrics, "\nstempel_connections 5\n") {
				t.Error("the cap is not kept")
			}
		})
	}
}

func TestAClientThatStopsReadingIsCutOff(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, limited(100, 500*time.Millisecond))
	s.Send("POST", "/subjects/a/versions", fmt.Sprintf(`{"schemaType":"JSON","schema":"{\"title\":\"%s\"}"}`, strings.Repeat("a", 200_000)))
	dialFrom(t, s, 1, strings.Repeat("GET /schemas/ids/1 HTTP/1.1\r\nHost: localhost\r\n\r\n", 200))
	if !comesTrue(10*time.Second, func() bool {
		_, metrics := s.Send("GET", "/metrics", "")
		return strings.Contains(metrics, `stempel_connections_dropped_total{reason="stalled"} 1`)
	}) {
		t.Error("it is still connected")
	}
}

func TestOverHTTP2AStalledStreamIsCutOffAndALongPollIsNot(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.WithTLS(t), limited(100, 500*time.Millisecond))
	transport := s.Client.Transport.(*http.Transport)
	transport.ForceAttemptHTTP2, transport.HTTP2 = true, &http.HTTP2Config{MaxReceiveBufferPerStream: 64 << 10}
	s.Send("POST", "/subjects/a/versions", fmt.Sprintf(`{"schemaType":"JSON","schema":"{\"title\":\"%s\"}"}`, strings.Repeat("a", 500_000)))
	unread, err := s.Client.Get(s.URL + "/schemas/ids/1")
	if err != nil || unread.ProtoMajor != 2 {
		t.Fatal(unread, err)
	}
	defer unread.Body.Close()
	began := time.Now()
	if status, body := s.Send("GET", "/stempel/v1/changes?wait=1.5&since=now", ""); status != 200 || time.Since(began) < 1500*time.Millisecond {
		t.Errorf("the long poll gets %d %.200s after %v", status, body, time.Since(began))
	}
	if _, err := io.ReadAll(unread.Body); err == nil {
		t.Error("the stalled stream was kept")
	}
}
