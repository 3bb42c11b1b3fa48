// Package registry holds every rule about subjects, versions, ids, config and
// modes. It knows no HTTP, no SQL and no vendor's error codes.
//
// Reads are methods of an immutable [Snapshot]. A write is a pure function from
// a snapshot and a request to a list of changes or a refusal; one loop decides
// and commits them all.
package registry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/schema"
)

// Settings are the choices of whoever runs the registry.
type Settings struct {
	// Level and Policy apply where no config sets one.
	Level  schema.Level
	Policy schema.Policy
	// LockModes refuses every change of mode.
	LockModes bool
	// CacheBytes bounds the estimated memory of parsed schemas.
	CacheBytes int
	Limits     Limits
}

// Limits bound what one request may ask for.
type Limits struct {
	SchemaBytes int
	Depth       int
	// References and ClosureBytes bound all that a schema refers to, directly or not.
	References   int
	ClosureBytes int
	NameBytes    int
}

// DefaultSettings returns the settings of a registry that was given none.
func DefaultSettings() Settings {
	return Settings{
		Level: schema.Backward, Policy: schema.Standard, CacheBytes: 96 << 20,
		Limits: Limits{SchemaBytes: 8 << 20, Depth: schema.DefaultMaxDepth, References: 2000, ClosureBytes: 32 << 20, NameBytes: 1024},
	}
}

// Registry is a running registry over a store.
type Registry struct {
	settings Settings
	store    store.Store
	log      *slog.Logger
	current  atomic.Pointer[Snapshot]
	// published is closed, and replaced, whenever current changes.
	published atomic.Pointer[chan struct{}]
	parser    *parser
	turns     turns

	queue   chan *pendingWrite
	closing chan struct{}
	closed  chan struct{}
}

// Open loads a store into memory and starts the writer. The store stays the
// caller's to close, after [Registry.Close].
func Open(ctx context.Context, data store.Store, settings Settings, log *slog.Logger) (*Registry, error) {
	r := &Registry{
		settings: settings, store: data, log: log, parser: newParser(settings),
		queue: make(chan *pendingWrite), closing: make(chan struct{}), closed: make(chan struct{}),
	}
	if err := r.load(ctx); err != nil {
		return nil, err
	}
	go r.runWriter()
	return r, nil
}

// Close finishes the batch of writes in hand and refuses the rest.
func (r *Registry) Close() {
	close(r.closing)
	<-r.closed
}

// Snapshot returns the newest state, which holds every acknowledged write.
func (r *Registry) Snapshot() *Snapshot { return r.current.Load() }

// load publishes a snapshot that is read afresh from the store.
func (r *Registry) load(ctx context.Context) (err error) {
	draft := emptySnapshot(&r.settings)
	if draft.head, err = r.store.Read(ctx, store.Range{To: firstUnloaded}, draft.replay); err != nil {
		return fmt.Errorf("loading the store: %w", err)
	}
	if previous := r.Snapshot(); previous != nil {
		// A store that was put back must not make this process repeat an id.
		draft.counters.lastID = max(draft.counters.lastID, previous.counters.lastID)
	}
	r.publish(draft)
	return nil
}

// catchUp publishes what the store holds beyond the current snapshot.
func (r *Registry) catchUp(ctx context.Context) (err error) {
	draft := r.Snapshot().fork()
	draft.head, err = r.store.Changes(ctx, draft.head, draft.replay)
	if errors.Is(err, store.ErrCannotFollow) {
		return r.load(ctx)
	}
	if err == nil {
		r.publish(draft)
	}
	return err
}

func (s *Snapshot) replay(entry store.Entry) error {
	if entry.Key >= firstUnloaded {
		return nil
	}
	decoded, err := decodeChange(s, entry.Change)
	if err != nil {
		return fmt.Errorf("record %q is damaged: %w", entry.Key, err)
	}
	decoded.applyTo(s)
	return nil
}
