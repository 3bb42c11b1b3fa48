package exchange

import (
	"context"
	"math"
	"net/http"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A request holds its body for as long as it waits: for room, for a check, for its
// turn at a subject, or for the store. These bound the bytes of all such requests.
const (
	heldByEach = 128 << 20
	heldByAll  = 512 << 20
)

var errCrowded = &Error{http.StatusServiceUnavailable, "Too many requests are waiting already. Send fewer at once, and try again."}

// allowance is the memory that bodies may take.
type allowance struct {
	// room is the bytes of large bodies that may be in hand at once, and roomEach one sender's part of it.
	room     *semaphore.Weighted
	roomEach int64

	mu       sync.Mutex
	total    int64
	bySender map[string]holding
}

type holding struct {
	bytes int64
	// room is nil until the sender has a large body.
	room *semaphore.Weighted
}

func newAllowance(maxRequestBytes int) *allowance {
	room := largestBodiesAtOnce * min(int64(maxRequestBytes), math.MaxInt64/largestBodiesAtOnce)
	return &allowance{room: semaphore.NewWeighted(room), roomEach: room / 2, bySender: map[string]holding{}}
}

// share is what one request holds of an allowance.
type share struct {
	of          *allowance
	sender      string
	bytes, room int64
	ownRoom     *semaphore.Weighted
}

// grow lets a sender's only request pass the total, so that others cannot shut it out.
func (s *share) grow(bytes int64) error {
	a := s.of
	a.mu.Lock()
	defer a.mu.Unlock()
	held := a.bySender[s.sender]
	if held.bytes+bytes > heldByEach || a.total+bytes > heldByAll && held.bytes > s.bytes {
		return errCrowded
	}
	held.bytes += bytes
	a.bySender[s.sender], a.total, s.bytes = held, a.total+bytes, s.bytes+bytes
	return nil
}

// awaitRoom is for a share that has grown. A sender queues at its own part first,
// so that its backlog does not stand before the bodies of others.
func (s *share) awaitRoom(ctx context.Context, size int64) error {
	a := s.of
	a.mu.Lock()
	held := a.bySender[s.sender]
	if held.room == nil {
		held.room = semaphore.NewWeighted(a.roomEach)
		a.bySender[s.sender] = held
	}
	a.mu.Unlock()
	if err := held.room.Acquire(ctx, size); err != nil {
		return err
	}
	if err := a.room.Acquire(ctx, size); err != nil {
		held.room.Release(size)
		return err
	}
	s.room, s.ownRoom = size, held.room
	return nil
}

func (s *share) release() {
	if s.bytes == 0 {
		return
	}
	a := s.of
	if s.room > 0 {
		a.room.Release(s.room)
		s.ownRoom.Release(s.room)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.total -= s.bytes
	held := a.bySender[s.sender]
	if held.bytes -= s.bytes; held.bytes == 0 {
		delete(a.bySender, s.sender)
	} else {
		a.bySender[s.sender] = held
	}
}
