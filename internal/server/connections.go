package server

import (
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// connections is a listener that caps its connections. At the cap, the client that
// holds the most makes room, so that no client can lock the others out.
type connections struct {
	net.Listener
	most  int
	stall time.Duration
	// swept is the time of the last sweep.
	swept atomic.Pointer[time.Time]
	// events orders what happens to connections, for less than a clock would cost.
	events atomic.Int64

	mu       sync.Mutex
	count    int
	byClient map[netip.Prefix]map[*connection]struct{}

	evicted, refused, stalled atomic.Int64
}

type connection struct {
	*net.TCPConn
	all    *connections
	client netip.Prefix
	// These are counts of events. idleSince is 0 during a request.
	accepted  int64
	idleSince atomic.Int64
	patience
}

func limitConnections(tcp net.Listener, limits ClientLimits) *connections {
	l := &connections{Listener: tcp, most: limits.Connections, stall: limits.Stall, byClient: map[netip.Prefix]map[*connection]struct{}{}}
	l.swept.Store(new(time.Now()))
	return l
}

// clientOf counts an IPv6 /64 as one client, since a host may use all of it.
func clientOf(remote net.Addr) netip.Prefix {
	address := remote.(*net.TCPAddr).AddrPort().Addr().Unmap()
	client, _ := address.Prefix(min(address.BitLen(), 64))
	return client
}

func (l *connections) Accept() (net.Conn, error) {
	for {
		socket, err := l.Listener.Accept()
		// The system's limit on open files may be below the cap.
		if errors.Is(err, syscall.EMFILE) && l.makeRoom(netip.Prefix{}) {
			continue
		}
		if err != nil {
			return nil, err
		}
		c := &connection{TCPConn: socket.(*net.TCPConn), all: l, client: clientOf(socket.RemoteAddr()), accepted: l.events.Add(1)}
		c.idleSince.Store(c.accepted)
		if l.open() < l.most || l.makeRoom(c.client) {
			l.add(c)
			return c, nil
		}
		l.refused.Add(1)
		_ = socket.Close()
	}
}

func (l *connections) open() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.count
}

func (l *connections) list() []*connection {
	l.mu.Lock()
	defer l.mu.Unlock()
	all := make([]*connection, 0, l.count)
	for _, held := range l.byClient {
		all = slices.AppendSeq(all, maps.Keys(held))
	}
	return all
}

func (l *connections) add(c *connection) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byClient[c.client] == nil {
		l.byClient[c.client] = map[*connection]struct{}{}
	}
	l.byClient[c.client][c] = struct{}{}
	l.count++
}

func (l *connections) remove(c *connection) {
	l.mu.Lock()
	defer l.mu.Unlock()
	held := l.byClient[c.client]
	if _, counted := held[c]; !counted {
		return
	}
	l.count--
	if delete(held, c); len(held) == 0 {
		delete(l.byClient, c.client)
	}
}

func (l *connections) makeRoom(newcomer netip.Prefix) bool {
	victim := l.victimFor(newcomer)
	if victim != nil {
		l.evicted.Add(1)
		_ = victim.Close()
	}
	return victim != nil
}

// victimFor cuts a request short only for a client that holds clearly less.
func (l *connections) victimFor(newcomer netip.Prefix) *connection {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.byClient[newcomer]
	largest := own
	for _, held := range l.byClient {
		if len(held) > len(largest) {
			largest = held
		}
	}
	idleSince := func(c *connection) int64 { return c.idleSince.Load() }
	if idle := earliest(largest, idleSince); idle != nil {
		return idle
	}
	if len(largest) > len(own)+1 {
		return earliest(largest, func(c *connection) int64 { return c.accepted })
	}
	return earliest(own, idleSince)
}

// earliest passes over those whose time is 0.
func earliest(held map[*connection]struct{}, timeOf func(*connection) int64) (first *connection) {
	var least int64
	for c := range held {
		if at := timeOf(c); at != 0 && (first == nil || at < least) {
			first, least = c, at
		}
	}
	return first
}

// noteState is for [http.Server.ConnState]. A request begins once its headers are in.
func noteState(socket net.Conn, state http.ConnState) {
	if secure, ok := socket.(*tls.Conn); ok {
		socket = secure.NetConn()
	}
	switch c := socket.(*connection); state {
	case http.StateActive:
		c.idleSince.Store(0)
	case http.StateIdle:
		c.idleSince.Store(c.all.events.Add(1))
	}
}

func (c *connection) Close() error {
	c.all.remove(c)
	return c.TCPConn.Close()
}
