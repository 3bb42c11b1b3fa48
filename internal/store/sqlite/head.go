package sqlite

import (
	"context"

	"github.com/stempel-registry/stempel/internal/store"
)

// published is the head for those who must not wait for the writer.
type published struct {
	head     store.Head
	outdated chan struct{}
}

func (s *Store) publish(head store.Head) {
	if previous := s.newest.Swap(&published{head, make(chan struct{})}); previous != nil {
		close(previous.outdated)
	}
}

// Shared implements [store.Store].
func (*Store) Shared() bool { return false }

// Head implements [store.Store].
func (s *Store) Head(ctx context.Context) (store.Head, error) {
	if err := s.admit(); err != nil {
		return store.Head{}, err
	}
	defer s.calls.Done()
	return s.newest.Load().head, ctx.Err()
}

// Wait implements [store.Store].
func (s *Store) Wait(ctx context.Context, known store.Head) (store.Head, error) {
	for {
		outdated := s.newest.Load().outdated
		if head, err := s.Head(ctx); err != nil || head != known {
			return head, err
		}
		select {
		case <-outdated:
		case <-s.closing:
		case <-ctx.Done():
		}
	}
}
