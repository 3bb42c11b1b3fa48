package server

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// writePiece is how much a client must take within the stall timeout.
const writePiece = 64 << 10

// connections is a listener that caps its connections, and closes those whose
// client has stopped reading. At the cap, the client that holds the most makes
// room, so that no client can lock the others out.
type connections struct {
	net.Listener
	most   int
	stall  time.Duration
	opened time.Time

	mu       sync.Mutex
	count    int
	byClient map[netip.Prefix]map[*connection]struct{}

	evicted, refused, stalled atomic.Int64
}

type connection struct {
	*net.TCPConn
	all    *connections
	client netip.Prefix
	// These are readings of [connections.clock]. idleSince is 0 during a request,
	// and writingSince outside a write.
	accepted                int64
	idleSince, writingSince atomic.Int64
}

func limitConnections(tcp net.Listener, limits ClientLimits) *connections {
	return &connections{Listener: tcp, most: limits.Connections, stall: limits.Stall, opened: time.Now(), byClient: map[netip.Prefix]map[*connection]struct{}{}}
}

// clock is never 0.
func (l *connections) clock() int64 { return int64(time.Since(l.opened)) + 1 }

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
		c := &connection{TCPConn: socket.(*net.TCPConn), all: l, client: clientOf(socket.RemoteAddr()), accepted: l.clock()}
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
		c.idleSince.Store(c.all.clock())
	}
}

// closeStalled runs until ctx ends. It spares each answer the timer of a deadline.
func (l *connections) closeStalled(ctx context.Context) {
	every(ctx, l.stall/4, func() {
		for _, c := range l.writingBefore(l.clock() - int64(l.stall)) {
			l.stalled.Add(1)
			_ = c.Close()
		}
	})
}

func (l *connections) writingBefore(moment int64) (found []*connection) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, held := range l.byClient {
		for c := range held {
			if since := c.writingSince.Load(); since != 0 && since < moment {
				found = append(found, c)
			}
		}
	}
	return found
}

func (c *connection) Write(data []byte) (int, error) {
	defer c.writingSince.Store(0)
	return writeInPieces(c.TCPConn, data, func() { c.writingSince.Store(c.all.clock()) })
}

func (c *connection) Close() error {
	c.all.remove(c)
	return c.TCPConn.Close()
}

func writeInPieces(to io.Writer, data []byte, before func()) (written int, err error) {
	for written < len(data) && err == nil {
		before()
		var n int
		n, err = to.Write(data[written:min(written+writePiece, len(data))])
		written += n
	}
	return written, err
}

// patientStream is to an HTTP/2 stream what closeStalled is to a connection: a
// client can stall a stream while its socket still drains.
type patientStream struct {
	http.ResponseWriter
	stall time.Duration
}

func (s patientStream) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s patientStream) Write(data []byte) (int, error) {
	return writeInPieces(s.ResponseWriter, data, func() {
		// It only fails on a stream that is closed, and then so does the write.
		_ = http.NewResponseController(s.ResponseWriter).SetWriteDeadline(time.Now().Add(s.stall))
	})
}

func (l *connections) guardStreams(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor > 1 {
			w = patientStream{w, l.stall}
		}
		next.ServeHTTP(w, r)
	})
}

func every(ctx context.Context, interval time.Duration, do func()) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ticks:
			do()
		case <-ctx.Done():
			return
		}
	}
}
