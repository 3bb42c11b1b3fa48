// Package server puts a store, the registry and its APIs behind one port.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/stempel-registry/stempel/internal/api/azure"
	"github.com/stempel-registry/stempel/internal/api/confluent"
	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/api/glue"
	"github.com/stempel-registry/stempel/internal/api/native"
	"github.com/stempel-registry/stempel/internal/auth"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/web"
)

const shutdownTimeout = 10 * time.Second

// Config is all that a server can be told.
type Config struct {
	Listen string
	Store  string
	// TLSCert and TLSKey are PEM files. With them the port speaks HTTPS only.
	TLSCert, TLSKey string
	// ClientCA is a PEM file of the authorities whose client certificates are accepted.
	ClientCA        string
	Auth            auth.Config
	MaxRequestBytes int
	Clients         ClientLimits
	Registry        registry.Settings
	Glue            glue.Options
}

// DefaultConfig is that of "stempel serve" with no flags.
func DefaultConfig() Config {
	return Config{Listen: "127.0.0.1:8081", Store: "stempel.db", MaxRequestBytes: 16 << 20, Clients: defaultClientLimits(), Registry: registry.DefaultSettings(), Glue: glue.DefaultOptions(), Auth: auth.DefaultConfig()}
}

func (c Config) validate() error {
	if c.Listen == "" {
		// Go would take it for every interface, and it is more likely an unset shell variable.
		return errors.New("listen is empty: give an address such as 127.0.0.1:8081")
	}
	return errors.Join(validateStore(c.Store), c.Glue.Validate())
}

// Server is a registry that has loaded its data and holds its port.
type Server struct {
	listener    *connections
	certificate *certificate
	http        *http.Server
	registry    *registry.Registry
	door        *auth.Door
	store       store.Store
	storeName   string
	isSecure    bool
}

// Open gets a server ready. Call [Server.Run] next, which also closes it.
func Open(ctx context.Context, config Config, log *slog.Logger) (*Server, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	secure, certificate, err := config.loadTLS(log)
	if err != nil {
		return nil, err
	}
	door, err := auth.New(config.Auth, log)
	if err := errors.Join(err, config.acceptClientCertificates(secure)); err != nil {
		return nil, err
	}
	config.Registry.Guarded = door.Guards()
	data, name, err := openStore(ctx, config.Store)
	if err != nil {
		return nil, err
	}
	core, err := registry.Open(ctx, data, config.Registry, log)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), data.Close())
	}
	door.Mount(core)
	listener, err := config.listenSafely(ctx, door.Guards() || core.HasHadKeys())
	if err != nil {
		core.Close()
		return nil, errors.Join(err, data.Close())
	}
	build := CurrentBuild()
	host := exchange.NewHost(core, config.MaxRequestBytes, paced(log))
	host.Door = door
	api := confluent.New(host, confluent.Options{Version: build.Version, Commit: build.Commit})
	own := native.New(host, native.Options{})
	clients := limitConnections(listener, config.Clients)
	metrics := newMetrics(core, clients, certificate)
	pages := web.New(host, web.Options{Version: build.Version})
	apis := pages.Before(glue.New(host, config.Glue).Before(azure.New(host).Before(own.Before(api))))
	handler := withHealth(core, newRequests(metrics, log).observe(withMetrics(host, metrics, apis)))
	s := &Server{
		listener: clients, certificate: certificate, registry: core, door: door, store: data, storeName: name, isSecure: secure != nil,
		http: newHTTP(handler, clients, secure, paced(log)),
	}
	s.http.RegisterOnShutdown(own.StopWaiting)
	return s, nil
}

// URL is where the server listens.
func (s *Server) URL() string {
	if s.isSecure {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

func (s *Server) serve() error {
	if s.isSecure {
		return s.http.ServeTLS(s.listener, "", "")
	}
	return s.http.Serve(s.listener)
}

// Strained reports whether slow checks are running, or just were.
func (s *Server) Strained() bool { return s.registry.Strained() }

// StoreName names the store without its password.
func (s *Server) StoreName() string { return s.storeName }

// Run serves until ctx ends, lets the requests in hand finish, and closes the store.
func (s *Server) Run(ctx context.Context) (err error) {
	defer s.tendPort()()
	watching, stopWatching := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { s.door.Run(watching) })
	defer watcher.Wait()
	defer stopWatching()
	failed := make(chan error, 1)
	go func() { failed <- s.serve() }()
	select {
	case err = <-failed:
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
		defer cancel()
		if s.http.Shutdown(grace) != nil {
			err = s.http.Close()
		}
	}
	s.registry.Close()
	return errors.Join(err, s.store.Close())
}
