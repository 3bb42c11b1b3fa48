// Package registry holds every rule about subjects, versions, ids, config and
// modes. It knows no HTTP, no SQL and no vendor's error codes.
//
// Reads are methods of an immutable [Snapshot]. A write is a pure function from
// a snapshot and a request to a list of changes or a refusal; one loop decides
// and commits them all.
package registry

import (
	"context"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/schema"
)

// Settings are the choices of whoever runs the registry.
type Settings struct {
	// Level and Policy apply where no config sets one.
	Level  schema.Level
	Policy schema.Policy
	// Guarded turns access control on even while no key exists.
	Guarded bool
	// SealingKey seals the secrets that SigV4 needs back. Without it new keys cannot sign.
	SealingKey string
	// KeyTrust is how long keys are accepted after the last contact with a shared store.
	KeyTrust time.Duration
	// AuditRetention is how long audit entries are kept; 0 is for ever.
	AuditRetention time.Duration
	// LockModes refuses every change of mode.
	LockModes bool
	// CacheBytes bounds the estimated memory of parsed schemas.
	CacheBytes int
	// RestoreBytes bounds the file of a restore.
	RestoreBytes int
	// CostlyChecks is how many slow checks run at once; 0 is half of the cores.
	CostlyChecks int
	Limits       Limits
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
		Level: schema.Backward, Policy: schema.Standard, CacheBytes: 32 << 20, RestoreBytes: min(16<<30, math.MaxInt-1), KeyTrust: DefaultKeyTrust,
		Limits: Limits{SchemaBytes: 8 << 20, Depth: schema.DefaultMaxDepth, References: 2000, ClosureBytes: 32 << 20, NameBytes: 1024},
	}
}

// Registry is a running registry over a store, which other nodes may share.
type Registry struct {
	settings Settings
	store    store.Store
	shared   bool
	log      *slog.Logger
	current  published
	checker  checker
	parser   *parser
	turns    turns

	bookmarks  *bookmarks
	readings   *readingCache
	auditNames *auditNameCache

	queue chan *pendingWrite
	// counterBehind tells the writer that the store has forgotten ids.
	counterBehind chan struct{}

	closing        chan struct{}
	closed         chan struct{}
	stopBackground context.CancelFunc
	background     sync.WaitGroup
}

// Open loads a store into memory and starts the writer. The store stays the
// caller's to close, after [Registry.Close].
func Open(ctx context.Context, data store.Store, settings Settings, log *slog.Logger) (*Registry, error) {
	r := &Registry{
		settings: settings, store: data, shared: data.Shared(), log: log, parser: newParser(settings),
		queue: make(chan *pendingWrite), counterBehind: make(chan struct{}, 1), bookmarks: newBookmarks(), readings: newReadingCache(), auditNames: newAuditNameCache(),
		closing: make(chan struct{}), closed: make(chan struct{}),
	}
	r.checker.wanted = make(chan struct{}, 1)
	r.checker.contact.Store(newContact())
	r.checker.confirmed.Store(new(time.Now()))
	if err := r.load(ctx); err != nil {
		return nil, err
	}
	ctx, r.stopBackground = context.WithCancel(context.WithoutCancel(ctx))
	r.background.Go(func() { r.runChecker(ctx) })
	r.background.Go(func() { r.tidy(ctx) })
	if r.shared {
		r.background.Go(func() { r.follow(ctx) })
	}
	go r.runWriter()
	return r, nil
}

func (r *Registry) isClosing() bool {
	select {
	case <-r.closing:
		return true
	default:
		return false
	}
}

// Close finishes the batch of writes in hand and refuses the rest.
func (r *Registry) Close() {
	close(r.closing)
	<-r.closed
	r.stopBackground()
	r.background.Wait()
}
