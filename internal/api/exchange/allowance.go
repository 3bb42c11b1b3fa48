package exchange

import (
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
	// room is the bytes of large bodies that may be in hand at once.
	room *semaphore.Weighted

	mu       sync.Mutex
	total    int64
	bySender map[string]int64
}

func newAllowance(maxRequestBytes int) *allowance {
	room := largestBodiesAtOnce * min(int64(maxRequestBytes), math.MaxInt64/largestBodiesAtOnce)
	return &allowance{room: semaphore.NewWeighted(room), bySender: map[string]int64{}}
}

// share is what one request holds of an allowance.
type share struct {
	of          *allowance
	sender      string
	bytes, room int64
}

// grow lets a sender's only request pass the total, so that others cannot shut it out.
func (s *share) grow(bytes int64) error {
	a := s.of
	a.mu.Lock()
	defer a.mu.Unlock()
	held := a.bySender[s.sender]
	if held+bytes > heldByEach || a.total+bytes > heldByAll && held > s.bytes {
		return errCrowded
	}
	a.bySender[s.sender], a.total, s.bytes = held+bytes, a.total+bytes, s.bytes+bytes
	return nil
}

func (s *share) release() {
	if s.bytes == 0 {
		return
	}
	a := s.of
	if s.room > 0 {
		a.room.Release(s.room)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.total -= s.bytes
	if a.bySender[s.sender] -= s.bytes; a.bySender[s.sender] == 0 {
		delete(a.bySender, s.sender)
	}
}
