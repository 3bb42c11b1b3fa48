package server_test

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// proxy stands between a node and its database.
type proxy struct {
	*postgrestest.Proxy
	// loseCommit has the proxy refuse all, from just before a commit's answer.
	loseCommit atomic.Bool

	mu      sync.Mutex
	changed *sync.Cond
	state   proxyState
}

type proxyState int

const (
	passing proxyState = iota
	refusing
	stalling
)

func newProxy(t *testing.T, address string) *proxy {
	p := new(proxy)
	p.changed = sync.NewCond(&p.mu)
	p.Proxy = postgrestest.NewProxy(t, address, p.carry)
	t.Cleanup(func() { p.set(refusing) })
	return p
}

func (p *proxy) carry(node, database net.Conn) {
	var wrote atomic.Bool
	go p.pass(node, database, func(data []byte) {
		if bytes.Contains(data, []byte(doomedSubject)) {
			wrote.Store(true)
		}
	})
	p.pass(database, node, func(data []byte) {
		const readyAndIdle = "Z\x00\x00\x00\x05I"
		if wrote.Load() && bytes.HasSuffix(data, []byte(readyAndIdle)) && p.loseCommit.Swap(false) {
			p.set(refusing)
		}
	})
}

// doomedSubject marks the commit whose answer loseCommit loses.
const doomedSubject = "doomed"

func (p *proxy) set(state proxyState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state = state; state == refusing {
		p.CutAll()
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
