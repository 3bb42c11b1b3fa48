package server

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	headerTimeout = 10 * time.Second
	readTimeout   = 2 * time.Minute
	// idleTimeout outlasts the pools of most clients, so that they close first.
	idleTimeout    = 10 * time.Minute
	maxHeaderBytes = 128 << 10
	mostStreams    = 100
)

// ClientLimits bound what clients may hold of a server.
type ClientLimits struct {
	Connections int
	// Stall is how long a client may take for each piece of an answer.
	Stall time.Duration
}

func defaultClientLimits() ClientLimits {
	return ClientLimits{Connections: 10_000, Stall: time.Minute}
}

// newHTTP sets no deadline for a whole answer, which would cut off backups and long polls.
func newHTTP(handler http.Handler, clients *connections, secure *tls.Config, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler: clients.guardStreams(handler), TLSConfig: secure, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, HTTP2: &http.HTTP2Config{MaxConcurrentStreams: mostStreams},
		ConnState: noteState,
		ConnContext: func(ctx context.Context, socket net.Conn) context.Context {
			return registry.WithClient(ctx, clientOf(socket.RemoteAddr()).String())
		},
	}
}

// tendPort starts the port's periodic work.
func (s *Server) tendPort() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { s.listener.sweep(ctx) })
	if s.certificate != nil {
		running.Go(func() { s.certificate.follow(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}
