// Package confluent serves Confluent Schema Registry's REST API. It holds wire
// shapes and error codes only; every rule is in package registry.
package confluent

import (
	"log/slog"
	"math"
	"net/http"
	"runtime/debug"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"

	"github.com/stempel-registry/stempel/internal/registry"
)

// Options are what the API needs beside a registry.
type Options struct {
	// MaxRequestBytes bounds a request's body.
	MaxRequestBytes int
	// Version and Commit identify this build.
	Version, Commit string
	Log             *slog.Logger
}

// API is an http.Handler.
type API struct {
	registry *registry.Registry
	options  Options
	repeats  repeats
	// room is the bytes of large bodies that may be in hand at once.
	room *semaphore.Weighted
}

// New returns the API over a registry.
func New(r *registry.Registry, options Options) *API {
	room := semaphore.NewWeighted(largestBodiesAtOnce * min(int64(options.MaxRequestBytes), math.MaxInt64/largestBodiesAtOnce))
	return &API{registry: r, options: options, repeats: newRepeats(), room: room}
}

const requestIDHeader = "X-Request-Id"

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &call{API: a, writer: w, request: r}
	requestID := r.Header[requestIDHeader]
	if len(requestID) == 0 {
		requestID = []string{uuid.NewString()}
	}
	w.Header()[requestIDHeader] = requestID[:1]
	defer func() {
		if c.roomHeld > 0 {
			a.room.Release(c.roomHeld)
		}
		if cause := recover(); cause != nil {
			a.options.Log.Error("a request failed", "request", requestID[0], "panic", cause, "stack", string(debug.Stack()))
			c.fail(errInternal)
		}
	}()
	if err := c.dispatch(); err != nil {
		c.fail(err)
	}
}
