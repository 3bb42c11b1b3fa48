package exchange

import "sync"

// Pool recycles what lives for one request, and so stays in the processor's cache.
type Pool[T any] struct{ spares sync.Pool }

// Get returns a zero T.
func (p *Pool[T]) Get() *T {
	if spare, ok := p.spares.Get().(*T); ok {
		return spare
	}
	return new(T)
}

// Put takes one that nothing uses any more.
func (p *Pool[T]) Put(spare *T) {
	*spare = *new(T)
	p.spares.Put(spare)
}
