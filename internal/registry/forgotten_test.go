package registry

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/stempel-registry/stempel/internal/store"
)

// replaceableStore can be put back to empty under a running registry.
type replaceableStore struct {
	sharedStore
	now atomic.Pointer[faultyStore]
}

func (s *replaceableStore) Head(ctx context.Context) (store.Head, error) {
	return s.now.Load().Head(ctx)
}

func (s *replaceableStore) Load(ctx context.Context, below string, visit store.Visitor) (store.Head, error) {
	return s.now.Load().Load(ctx, below, visit)
}

func (s *replaceableStore) Changes(ctx context.Context, since store.Head, visit store.Visitor) (store.Head, error) {
	return s.now.Load().Changes(ctx, since, visit)
}

func (s *replaceableStore) Commit(ctx context.Context, expected store.Head, changes []store.Change) (store.Head, error) {
	return s.now.Load().Commit(ctx, expected, changes)
}

func (s *replaceableStore) CommitLocked(ctx context.Context, since store.Head, visit store.Visitor, decide store.Decider) (store.Head, error) {
	return s.now.Load().CommitLocked(ctx, since, visit, decide)
}

func TestAnIDThatTheStoreLostKeepsItsMeaning(t *testing.T) {
	data, older := &replaceableStore{}, []*faultyStore{openStore(t), openStore(t)}
	data.now.Store(openStore(t))
	r := openRegistry(t, data)
	wantID(t, r, registration("a", `"int"`), 1)
	for _, empty := range older {
		data.now.Store(empty)
		if s, err := r.Fresh(t.Context()); err != nil || s.schemas.Len() != 0 {
			t.Fatalf("the put-back was not noticed: %v", err)
		}
	}

	other := openRegistry(t, openStore(t))
	wantID(t, other, registration("a", `"long"`), 1)
	records := backupRecords{}
	if _, err := other.store.Read(t.Context(), store.Range{}, func(e store.Entry) error {
		records[e.Key] = string(e.Value)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Restore(t.Context(), records.file()); !IsKind(err, NotEmpty) {
		t.Errorf("a restore gave id 1 other content: %v", err)
	}

	if err := r.SetMode(t.Context(), defaultScope, "IMPORT", false); err != nil {
		t.Fatal(err)
	}
	request := registration("a", `"long"`)
	request.ID = new(1)
	if _, err := r.Register(t.Context(), request); !IsKind(err, NotPermitted) {
		t.Errorf("an import gave id 1 other content: %v", err)
	}
	request.Text = `"int"`
	wantID(t, r, request, 1)
}
