// Package servertest runs the real server in process, on a temporary store:
// SQLite, or PostgreSQL if the variable TEST_STORE is "postgres".
package servertest

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
	"github.com/stempel-registry/stempel/internal/store/sqlite"
)

// Server is a running server that stops when its test ends.
type Server struct {
	URL string
	// Stop ends the server and waits for it. It may be called again.
	Stop func()
	// CertFile is the PEM file that clients must trust, if the server speaks HTTPS.
	CertFile string
	// Client trusts that certificate.
	Client *http.Client
	// Token is the bearer token that Send shows: the admin key, if there is one.
	Token string

	t      testing.TB
	config server.Config
	log    *keptLog
}

// Start starts a server with default settings, but for what adjust changes.
func Start(t testing.TB, adjust ...func(*server.Config)) *Server {
	t.Helper()
	const racingClients = 64
	s := &Server{t: t, config: server.DefaultConfig(), log: &keptLog{}}
	s.config.Listen, s.config.Store = "127.0.0.1:0", ""
	for _, change := range adjust {
		change(&s.config)
	}
	if s.config.Store == "" {
		s.config.Store = newStore(t)
	}
	s.CertFile, s.Token = s.config.TLSCert, s.config.Auth.AdminKey
	s.Client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: racingClients, TLSClientConfig: trusting(t, s.CertFile)}}
	s.start()
	return s
}

// On has a server use the store at an address.
func On(address string) func(*server.Config) {
	return func(config *server.Config) { config.Store = address }
}

func newStore(t testing.TB) string {
	t.Helper()
	switch kind := os.Getenv("TEST_STORE"); kind {
	case "postgres":
		return postgrestest.URL(t)
	case "", "sqlite":
	default:
		t.Fatalf("TEST_STORE is %q: use sqlite or postgres", kind)
	}
	return filepath.Join(t.TempDir(), "stempel.db")
}

// Restart starts the server again on the same store, at a new URL.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	s.start()
}

func (s *Server) start() {
	s.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	log := server.NewLog(io.MultiWriter(s.t.Output(), s.log), server.TextLog, slog.LevelInfo)
	opened, err := server.Open(ctx, s.config, log)
	// A child that another test is starting shares the file's lock until its exec.
	for deadline := time.Now().Add(2 * time.Second); errors.Is(err, sqlite.ErrInUse) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		opened, err = server.Open(ctx, s.config, log)
	}
	if err != nil {
		cancel()
		s.t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- opened.Run(ctx) }()
	s.URL = opened.URL()
	s.Stop = sync.OnceFunc(func() {
		s.Client.CloseIdleConnections()
		cancel()
		if err := <-ended; err != nil {
			s.t.Error(err)
		}
	})
	s.t.Cleanup(s.Stop)
}

// Send makes a request and returns the status and the body. It is safe to call
// from several goroutines; a failure to connect fails the test and gives status 0.
func (s *Server) Send(method, path, body string) (status int, answer string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	if err != nil {
		s.t.Error(err)
		return 0, ""
	}
	request.Header.Set("Content-Type", "application/vnd.schemaregistry.v1+json")
	if s.Token != "" {
		request.Header.Set("Authorization", "Bearer "+s.Token)
	}
	response, err := s.Client.Do(request)
	if err != nil {
		s.t.Error(err)
		return 0, ""
	}
	defer func() { _ = response.Body.Close() }()
	read, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Error(err)
	}
	return response.StatusCode, string(read)
}
