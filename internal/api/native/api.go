// Package native serves what only Stempel has, under /stempel/v1. It holds wire
// shapes only; every rule is in package registry.
package native

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stempel-registry/stempel/internal/api/confluent"
	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// Options are what the API needs beside a registry.
type Options struct {
	// Stall is how long a backup or restore waits for its peer, if not the default.
	Stall time.Duration
}

// API answers the requests under /stempel/v1.
type API struct {
	host    *exchange.Host
	options Options
	// serving ends when the server starts to shut down.
	serving context.Context
	stop    context.CancelFunc
	// transfers counts the backups and restores in hand.
	transfers atomic.Int32
}

// New returns the API over a registry.
func New(host *exchange.Host, options Options) *API {
	serving, stop := context.WithCancel(context.Background())
	return &API{host: host, options: options, serving: serving, stop: stop}
}

// StopWaiting answers the long polls, which would hold up a shutdown.
func (a *API) StopWaiting() { a.stop() }

var root = []string{"stempel", "v1"}

// Before returns a handler that passes to next what is not this API's.
func (a *API) Before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The first test spares nearly all other requests the splitting.
		if strings.Contains(r.URL.Path, "/stempel/v1") {
			segments, errPath := exchange.SplitPath(nil, r.URL)
			context, segments, errContext := confluent.CutContext(segments)
			if errPath == nil && errContext == nil && len(segments) >= len(root) && slices.Equal(segments[:len(root)], root) {
				a.serve(&call{API: a, Call: a.host.Begin(w, r, registry.StempelAPI, exchange.RequestIDHeader), context: context}, segments[len(root):])
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func (a *API) serve(c *call, segments []string) {
	defer c.End(c.fail)
	if err := c.Admit(); err != nil {
		c.fail(err)
	} else if err := c.dispatch(segments); err != nil {
		c.fail(err)
	}
}
