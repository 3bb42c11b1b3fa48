package registry

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
)

const (
	largestBatch = 256
	// commitTimeout ends a commit on a shared store that answers all else.
	commitTimeout = 15 * time.Second
	// mostLosses is how often a request that has its turn may be overtaken: by other
	// nodes, or by writes to a subject that it only reads.
	mostLosses = 3
)

// decision is a write as a pure function. It gets all slow work from the
// workbench, which does it in the caller's goroutine and only recalls it in
// the writer's.
type decision[Answer any] func(s *Snapshot, work *workbench) (Answer, []change, error)

// finding marks an answer that, if it comes with no change, is something that a
// read could have found. It is served while the store is away.
type finding interface{ isFinding() }

type pendingWrite struct {
	decide func(draft *Snapshot) ([]change, error)
	// origin and forced are what the audit log says of the changes.
	origin Origin
	forced bool
	// needsLock asks for a state that no other node can change during decide.
	needsLock bool
	err       error
	done      chan struct{}

	// mu keeps the caller from leaving while decide uses its variables.
	mu   sync.Mutex
	left bool
}

func (p *pendingWrite) decideUnlessLeft(draft *Snapshot) ([]change, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.left {
		return nil, nil
	}
	return p.decide(draft)
}

func (p *pendingWrite) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.left = true
}

// write decides a request against the published snapshot and, if it changes
// anything, has the writer decide it again and commit it.
func write[Answer any](ctx context.Context, r *Registry, needed need, decide decision[Answer]) (Answer, error) {
	return writeTo(ctx, r, []Name{needed.name}, needed, decide)
}

// writeTo is a write that the writers of any of these subjects can overtake.
func writeTo[Answer any](ctx context.Context, r *Registry, subjects []Name, needed need, decide decision[Answer]) (Answer, error) {
	work := r.newWorkbench(ctx)
	for hasTurn, losses := false, 0; ; {
		work.recallOnly = false
		answer, changes, err := prepare(ctx, r, work, needed, decide)
		if err != nil || len(changes) == 0 {
			return answer, err
		}
		if hasTurn || !r.turns.contended(subjects) {
			if answer, err = decideInWriter(r, work, needed, decide, losses >= mostLosses); !errors.Is(err, errStale) {
				return answer, err
			}
		}
		if err := ctx.Err(); err != nil {
			return answer, err
		}
		if !hasTurn {
			hasTurn = true
			defer r.turns.takeAll(subjects)()
		} else {
			losses++
		}
	}
}

func decideInWriter[Answer any](r *Registry, work *workbench, needed need, decide decision[Answer], insists bool) (Answer, error) {
	var answer Answer
	pending := &pendingWrite{origin: auditedOrigin(work.ctx), forced: needed.forced, decide: func(draft *Snapshot) (changes []change, err error) {
		work.added = addition{}
		answer, changes, err = authorized(draft, work, needed, decide)
		return changes, err
	}}
	var err error
	if insists {
		work.ctx = pastGate(work.ctx)
		err = r.insist(pending)
	} else {
		work.recallOnly = true
		err = r.enqueue(pending)
	}
	if err == nil {
		r.parser.keepLatest(work.added)
	}
	return answer, err
}

// prepare decides in the caller. Changes need no fresh snapshot, since their
// commit is the check; any other outcome does.
func prepare[Answer any](ctx context.Context, r *Registry, work *workbench, needed need, decide decision[Answer]) (Answer, []change, error) {
	s := r.snapshot()
	answer, changes, err := authorized(s, work, needed, decide)
	if !r.shared || err == nil && len(changes) > 0 {
		return answer, changes, err
	}
	fresh, doubt := r.freshWhole(ctx)
	if doubt != nil {
		if _, found := any(answer).(finding); found && err == nil {
			return answer, nil, nil
		}
		return answer, nil, doubt
	}
	if fresh != s {
		return authorized(fresh, work, needed, decide)
	}
	return answer, changes, err
}

// insist is the last resort of a request that others keep overtaking: it
// does what slow work is left while the writer holds the store's lock.
func (r *Registry) insist(pending *pendingWrite) error {
	decide := pending.decide
	pending.needsLock = true
	pending.decide = func(draft *Snapshot) (changes []change, err error) {
		err = contained(func() (err error) {
			changes, err = decide(draft)
			return err
		})
		return changes, err
	}
	return r.enqueue(pending)
}

// enqueue waits for the outcome even if the client has left, since a write
// cannot be called back; but not once the store is found away.
func (r *Registry) enqueue(pending *pendingWrite) error {
	contact := r.checker.contact.Load()
	if contact.Err() != nil {
		return errAway
	}
	pending.done = make(chan struct{})
	select {
	case r.queue <- pending:
	case <-contact.Done():
		return errAway
	case <-r.closing:
		return errClosing
	}
	select {
	case <-pending.done:
		return pending.err
	case <-contact.Done():
		pending.leave()
		return errOutcomeUnknown
	}
}

func (r *Registry) runWriter() {
	defer close(r.closed)
	for {
		select {
		case first := <-r.queue:
			r.answer(r.batchFrom(first))
		case <-r.counterBehind:
			// Every commit brings the counter up, even that of no request.
			r.answer(nil)
		case <-r.closing:
			return
		}
	}
}

// writing returns the context for a change to the store.
func (r *Registry) writing() (context.Context, context.CancelFunc) {
	if !r.shared {
		return context.Background(), func() {}
	}
	return context.WithTimeout(r.checker.contact.Load().Context, commitTimeout)
}

func (r *Registry) batchFrom(first *pendingWrite) []*pendingWrite {
	// On one core, callers that are ready only get to queue if the writer yields.
	runtime.Gosched()
	batch := []*pendingWrite{first}
	for len(batch) < largestBatch {
		select {
		case next := <-r.queue:
			batch = append(batch, next)
		default:
			return batch
		}
	}
	return batch
}
