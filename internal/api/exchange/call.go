// Package exchange holds what every API does with a request, whatever its wire
// shapes: request ids, panics, bodies within the limits, and caches of repeats.
package exchange

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"runtime/debug"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/auth"
	"github.com/stempel-registry/stempel/internal/registry"
)

// Host is what the APIs of one server share.
type Host struct {
	Registry *registry.Registry
	Log      *slog.Logger
	Door     *auth.Door

	maxRequestBytes int
	// signedBodies is for those that are read before their sender is known, so that
	// strangers cannot take the room of others.
	bodies, signedBodies *allowance
}

// NewHost bounds each request's body by maxRequestBytes.
func NewHost(r *registry.Registry, maxRequestBytes int, log *slog.Logger) *Host {
	return &Host{Registry: r, Log: log, maxRequestBytes: maxRequestBytes, bodies: newAllowance(maxRequestBytes), signedBodies: newAllowance(maxRequestBytes)}
}

// Call is one request.
type Call struct {
	*Host
	Writer  http.ResponseWriter
	Request *http.Request
	// HasManySchemas is set for a body that is a long list by its nature, and may hold more tokens.
	HasManySchemas bool
	// Seen is what the request reads from, once it has asked: see [Call.View].
	Seen registry.View
	// ID names the request in its answer and in the log.
	ID string

	ctx   context.Context
	api   string
	share share
	piece io.LimitedReader
	// signedBody is the body, if it was read for its signature.
	signedBody *bytes.Buffer
}

// RequestIDHeader carries an id that the client or a proxy chose.
const RequestIDHeader = "X-Request-Id"

// longestRequestID keeps a client from filling the log.
const longestRequestID = 200

// Begin starts a call to an API, by whose name the metrics and the audit log know
// it. The call's id goes in the answer's idHeader, which must be in canonical form.
// Defer [Call.End] next.
func (h *Host) Begin(w http.ResponseWriter, r *http.Request, api, idHeader string) Call {
	id := r.Header[RequestIDHeader]
	if len(id) == 0 || len(id[0]) > longestRequestID {
		id = []string{newRequestID()}
	}
	w.Header()[idHeader] = id[:1]
	if outcome, ok := w.(*Outcome); ok {
		outcome.API, outcome.RequestID = api, id[0]
	}
	return Call{Host: h, Writer: w, Request: r, ID: id[0], ctx: r.Context(), api: api, share: share{of: h.bodies}}
}

// newRequestID is a version 4 UUID. It is no secret, so the runtime's generator will do,
// at a third of the cost of the system's.
func newRequestID() string {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], rand.Uint64()&^0xf000|0x4000)
	binary.BigEndian.PutUint64(id[8:], rand.Uint64()>>2|1<<63)
	return id.String()
}

// End must be deferred directly. It frees what the call holds; after a panic it
// logs the cause and hands [ErrInternal] to fail.
func (c *Call) End(fail func(error)) {
	c.share.release()
	if c.signedBody != nil {
		ReturnBuffer(c.signedBody)
	}
	switch cause := recover(); cause {
	case nil:
	case http.ErrAbortHandler:
		// A handler cuts off a stream that it cannot finish.
		panic(cause)
	default:
		c.Log.Error("a request failed", "request", c.ID, "panic", cause, "stack", string(debug.Stack()))
		fail(ErrInternal)
	}
}

// Header is the request's [http.Header.Get] for a name that is in canonical form already.
func (c *Call) Header(name string) string {
	if values := c.Request.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// View returns the one state that all of a request's reads are answered from.
func (c *Call) View() registry.View {
	if c.Seen.Snapshot == nil {
		c.Seen = c.Registry.View(c.Context())
	}
	return c.Seen
}
