package postgrestest

import (
	"net"
	"sync"
	"testing"
)

// Proxy stands between a test's database and its clients, so that connections can go wrong.
type Proxy struct {
	// URL is the database's address by way of the proxy.
	URL string

	mu    sync.Mutex
	conns []net.Conn
}

// NewProxy hands each connection, and a new one to the database, to carry, in a
// goroutine of its own. They stay open until it closes them, or the test ends.
func NewProxy(t testing.TB, address string, carry func(client, database net.Conn)) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	via := parse(t, address)
	target := via.Host
	via.Host = listener.Addr().String()
	p := &Proxy{URL: via.String()}
	ended := make(chan struct{})
	t.Cleanup(func() {
		_ = listener.Close()
		<-ended
		p.CutAll()
	})
	go func() {
		defer close(ended)
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			database, err := net.Dial("tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			p.mu.Lock()
			p.conns = append(p.conns, client, database)
			p.mu.Unlock()
			go carry(client, database)
		}
	}()
	return p
}

// CutAll closes the connections so far.
func (p *Proxy) CutAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close()
	}
	p.conns = nil
}
