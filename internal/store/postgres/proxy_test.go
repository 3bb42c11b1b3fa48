package postgres

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// proxy stands between a store and its database, and goes wrong on request.
type proxy struct {
	address string
	// trap is sprung by the next request that holds the word bait.
	trap atomic.Pointer[func(c *proxied, request []byte)]
	// A deaf proxy passes nothing on, and a refusing one closes new connections.
	deaf, refusing atomic.Bool
	requests       atomic.Int64
}

const bait = "bait"

type proxied struct {
	client, server net.Conn
	// loseCommit cuts the connection once a commit is confirmed.
	loseCommit atomic.Bool
	mute       atomic.Bool
}

func newProxy(t *testing.T, address string) *proxy {
	target, err := url.Parse(address)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p := &proxy{address: postgrestest.Via(t, address, listener.Addr().String())}
	var conns sync.Map
	t.Cleanup(func() {
		_ = listener.Close()
		for conn := range conns.Range {
			_ = conn.(net.Conn).Close()
		}
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			conns.Store(client, true)
			if p.refusing.Load() {
				_ = client.Close()
			} else if server, err := net.Dial("tcp", target.Host); err == nil {
				conns.Store(server, true)
				c := &proxied{client: client, server: server}
				go p.passRequests(c)
				go c.passAnswers()
			}
		}
	}()
	return p
}

func (p *proxy) set(trap func(c *proxied, request []byte)) { p.trap.Store(&trap) }

func (p *proxy) passRequests(c *proxied) {
	for buffer := make([]byte, 1<<16); ; {
		n, err := c.client.Read(buffer)
		if err != nil {
			_ = c.server.Close()
			return
		}
		p.requests.Add(1)
		if bytes.Contains(buffer[:n], []byte(bait)) {
			if trap := p.trap.Swap(nil); trap != nil {
				(*trap)(c, buffer[:n])
				return
			}
		}
		if !p.deaf.Load() {
			_, _ = c.server.Write(buffer[:n])
		}
	}
}

func (c *proxied) passAnswers() {
	defer c.client.Close()
	for buffer := make([]byte, 1<<16); ; {
		n, err := c.server.Read(buffer)
		if err != nil || c.loseCommit.Load() && bytes.Contains(buffer[:n], []byte("COMMIT")) {
			return
		}
		if !c.mute.Load() {
			_, _ = c.client.Write(buffer[:n])
		}
	}
}

func loseAnswer(c *proxied, request []byte) {
	c.loseCommit.Store(true)
	_, _ = c.server.Write(request)
}

func loseRequest(c *proxied, _ []byte) {
	_ = c.server.Close()
}
