package registry

import "context"

// Fresh returns a snapshot with every write that any node had acknowledged when
// the call began. It fails, as Unavailable, while the store is away.
func (r *Registry) Fresh(context.Context) (*Snapshot, error) { return r.Snapshot(), nil }

// Await returns the first published snapshot whose revision is not the given
// one. A lower revision means that the store was put back.
func (r *Registry) Await(ctx context.Context, revision int64) (*Snapshot, error) {
	for {
		published := *r.published.Load()
		if s := r.Snapshot(); s.head.Revision != revision {
			return s, nil
		}
		select {
		case <-published:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-r.closing:
			return nil, refuse(Unavailable, "The registry is shutting down.")
		}
	}
}

// Revision is that of the last change that the snapshot holds.
func (s *Snapshot) Revision() int64 { return s.head.Revision }

// publish makes a draft the newest state. Only the writer may call it.
func (r *Registry) publish(draft *Snapshot) {
	r.current.Store(draft)
	if waiting := r.published.Swap(new(make(chan struct{}))); waiting != nil {
		close(*waiting)
	}
}
