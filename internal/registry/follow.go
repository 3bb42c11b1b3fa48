package registry

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
)

// followDelay lets this node's own commits be published before their echo is
// looked at, and gathers those of other nodes.
const followDelay = 20 * time.Millisecond

// published is the newest snapshot. The writer and the checker both advance it,
// so that reads need not wait for a commit.
type published struct {
	atomic.Pointer[Snapshot]
	mu sync.Mutex
	// changed is closed, and replaced, with each new snapshot.
	changed chan struct{}
	// highestID is the highest that this process has seen in the store, which may
	// since have been put back.
	highestID int
}

// Held returns this node's newest state, narrowed to the caller. It has every write
// that this node has acknowledged, but may lag behind other nodes: see [Registry.View].
func (r *Registry) Held(ctx context.Context) *Snapshot { return r.snapshot().For(ctx) }

// snapshot hides nothing, so it must not leave the package.
func (r *Registry) snapshot() *Snapshot { return r.current.Load() }

// Revision is that of the last change that the snapshot holds.
func (s *Snapshot) Revision() int64 { return s.head.Revision }

// await returns the first published snapshot whose revision is not the given
// one. A lower revision means that the store was put back.
func (r *Registry) await(ctx context.Context, revision int64) (*Snapshot, error) {
	for {
		r.current.mu.Lock()
		s, changed := r.snapshot(), r.current.changed
		r.current.mu.Unlock()
		if s.head.Revision != revision {
			return s.For(ctx), nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-r.closing:
			return nil, errClosing
		}
	}
}

// draft forks the newest state.
func (r *Registry) draft() *Snapshot {
	r.current.mu.Lock()
	defer r.current.mu.Unlock()
	return r.snapshot().fork()
}

// publish makes a draft the newest state, unless it has been overtaken.
func (r *Registry) publish(draft *Snapshot) {
	p := &r.current
	p.mu.Lock()
	defer p.mu.Unlock()
	p.highestID = max(p.highestID, draft.counters.lastID)
	if old := p.Load(); old != nil {
		if draft.epoch < old.epoch || draft.epoch == old.epoch && draft.head.Revision <= old.head.Revision {
			return
		}
		close(p.changed)
	}
	draft.narrowedByKey = new(sync.Map)
	p.Store(draft)
	p.changed = make(chan struct{})
}

func (r *Registry) highestID() int {
	r.current.mu.Lock()
	defer r.current.mu.Unlock()
	return r.current.highestID
}

// load publishes a snapshot that is read afresh from the store. Once the
// registry runs, only the checker may call it.
func (r *Registry) load(ctx context.Context) (err error) {
	draft, previous := emptySnapshot(&r.settings), r.snapshot()
	draft.loading = new(textBlocks)
	read := func(visit store.Visitor) (store.Head, error) { return r.store.Load(ctx, firstUnloaded, visit) }
	if draft.head, err = store.ReadAhead(read, draft.replay); err != nil {
		return fmt.Errorf("loading the store: %w", err)
	}
	if previous != nil {
		// The writer may have published more during the read.
		draft.epoch, draft.forgotten = previous.epoch+1, r.snapshot().forgottenIn(draft)
		draft.hadKeys = draft.hadKeys || r.HasHadKeys()
		r.log.Warn("loaded the store afresh: it was put back to an older state, or this node was too far behind",
			"revisionBefore", previous.head.Revision, "revision", draft.head.Revision,
			"highestIdBefore", r.highestID(), "highestId", draft.counters.lastID)
	}
	r.publish(draft)
	return nil
}

// catchUp publishes what the store holds beyond the current snapshot.
func (r *Registry) catchUp(ctx context.Context) (err error) {
	draft := r.draft()
	draft.head, err = r.store.Changes(ctx, draft.head, draft.replay)
	if errors.Is(err, store.ErrCannotFollow) {
		return r.load(ctx)
	}
	if err == nil {
		r.publish(draft)
	}
	return err
}

// follow keeps up with other nodes while no request asks for that.
func (r *Registry) follow(ctx context.Context) {
	for {
		head, err := r.store.Wait(ctx, r.snapshot().head)
		select {
		case <-ctx.Done():
			return
		case <-time.After(followDelay):
		}
		if err == nil && head == r.snapshot().head {
			continue
		}
		if r.check(ctx) != nil || err != nil {
			select {
			case <-ctx.Done():
			case <-time.After(probeInterval):
			}
		}
	}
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
