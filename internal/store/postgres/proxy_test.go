package postgres

import (
	"bytes"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// proxy stands between a store and its database, and goes wrong on request.
type proxy struct {
	*postgrestest.Proxy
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
	p := new(proxy)
	p.Proxy = postgrestest.NewProxy(t, address, func(client, server net.Conn) {
		if p.refusing.Load() {
			_, _ = client.Close(), server.Close()
			return
		}
		c := &proxied{client: client, server: server}
		go c.passAnswers()
		p.passRequests(c)
	})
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
