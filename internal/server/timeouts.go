package server

import (
	"context"
	"io"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stempel-registry/stempel/internal/ticking"
)

// net/http moves a connection's deadline six times a request, and each move sets a
// timer of the runtime. Here a connection only notes its times, and one sweep over
// all of them ends what is overdue, at most longestSweep late.

const (
	longestSweep = 500 * time.Millisecond
	// writePiece is how much a client must take within the stall timeout.
	writePiece = 64 << 10
)

// patience is the times that a connection has noted.
type patience struct {
	// writingSince is the sweep before the piece that is being written, or nil.
	writingSince atomic.Pointer[time.Time]

	mu           sync.Mutex
	readDeadline time.Time
	// interrupted is set while the socket itself has a deadline, which lies in the past.
	reading, overdue, interrupted bool
}

// sweep runs until ctx ends.
func (l *connections) sweep(ctx context.Context) {
	interval := min(l.stall/4, longestSweep)
	ticking.Every(ctx, interval, func() {
		now := time.Now()
		l.swept.Store(&now)
		for _, c := range l.list() {
			if since := c.writingSince.Load(); since != nil && now.Sub(*since) > l.stall+interval {
				l.stalled.Add(1)
				_ = c.Close()
			}
			c.mu.Lock()
			// It fails only on a socket that is closed, which has no read to end.
			_ = c.applyReadDeadline(now)
			c.mu.Unlock()
		}
	})
}

func (c *connection) SetDeadline(deadline time.Time) error {
	if err := c.SetReadDeadline(deadline); err != nil {
		return err
	}
	return c.SetWriteDeadline(deadline)
}

func (c *connection) SetReadDeadline(deadline time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readDeadline = deadline
	return c.applyReadDeadline(*c.all.swept.Load())
}

// applyReadDeadline troubles the socket only to wake a read, and to undo that.
func (c *connection) applyReadDeadline(now time.Time) error {
	c.overdue = !c.readDeadline.IsZero() && c.readDeadline.Before(now)
	switch {
	case c.overdue && c.reading && !c.interrupted:
		c.interrupted = true
		return c.TCPConn.SetReadDeadline(c.readDeadline)
	case !c.overdue && c.interrupted:
		c.interrupted = false
		return c.TCPConn.SetReadDeadline(time.Time{})
	}
	return nil
}

func (c *connection) Read(into []byte) (int, error) {
	if !c.setReading(true) {
		return 0, os.ErrDeadlineExceeded
	}
	defer c.setReading(false)
	return c.TCPConn.Read(into)
}

func (c *connection) setReading(wanted bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reading = wanted && !c.overdue
	return c.reading
}

func (c *connection) Write(data []byte) (int, error) {
	defer c.writingSince.Store(nil)
	return writeInPieces(c.TCPConn, data, func() { c.writingSince.Store(c.all.swept.Load()) })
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

// patientStream does for an HTTP/2 stream what the sweep does for a connection: a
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
