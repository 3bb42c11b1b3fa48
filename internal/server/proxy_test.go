package server_test

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// proxy stands between a node and its database.
type proxy struct {
	// url is the database's address by way of the proxy.
	url string
	// loseCommit has the proxy refuse all, from just before a commit's answer.
	loseCommit atomic.Bool

	mu      sync.Mutex
	changed *sync.Cond
	state   proxyState
	conns   []net.Conn
}

type proxyState int

const (
	passing proxyState = iota
	refusing
	stalling
)

func newProxy(t *testing.T, address string) *proxy {
	target, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &proxy{url: postgrestest.Via(t, address, listener.Addr().String())}
	p.changed = sync.NewCond(&p.mu)
	t.Cleanup(func() {
		_ = listener.Close()
		p.set(refusing)
	})
	go func() {
		for {
			node, err := listener.Accept()
			if err != nil {
				return
			}
			database, err := new(net.Dialer).DialContext(t.Context(), "tcp", target.Host)
			if err != nil {
				_ = node.Close()
				continue
			}
			p.mu.Lock()
			p.conns = append(p.conns, node, database)
			p.mu.Unlock()
			var wrote atomic.Bool
			go p.pass(node, database, func(data []byte) {
				if bytes.Contains(data, []byte(doomedSubject)) {
					wrote.Store(true)
				}
			})
			go p.pass(database, node, func(data []byte) {
				const readyAndIdle = "Z\x00\x00\x00\x05I"
				if wrote.Load() && bytes.HasSuffix(data, []byte(readyAndIdle)) && p.loseCommit.Swap(false) {
					p.set(refusing)
				}
			})
		}
	}()
	return p
}

// doomedSubject marks the commit whose answer loseCommit loses.
const doomedSubject = "doomed"

func (p *proxy) set(state proxyState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state = state; state == refusing {
		for _, conn := range p.conns {
			_ = conn.Close()
		}
		p.conns = nil
	}
	p.changed.Broadcast()
}

func (p *proxy) admits() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.state == stalling {
		p.changed.Wait()
	}
	return p.state == passing
}

func (p *proxy) pass(from, to net.Conn, see func([]byte)) {
	defer func() { _, _ = from.Close(), to.Close() }()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if see(buffer[:n]); err != nil || !p.admits() {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
