package exchange

import (
	"bytes"
	"hash/maphash"

	"github.com/stempel-registry/stempel/internal/cache"
)

// Requests and Answers spare the quoting and unquoting of schema texts, which is
// most of the work when clients send and fetch the same ones again. Both hold
// pure functions of their keys, so nothing in them goes stale.

const (
	repeatsBytes  = 8 << 20
	largestRepeat = repeatsBytes / 4
	entryOverhead = 256
)

// Requests remembers what bodies decoded to.
type Requests[Body any] struct {
	seed  maphash.Seed
	cache *cache.Cache[uint64, decodedRequest[Body]]
	// door keeps out new schemas, which are sent once.
	door *cache.Doorkeeper
}

type decodedRequest[Body any] struct {
	raw     []byte
	decoded Body
}

func NewRequests[Body any]() Requests[Body] {
	weigh := func(_ uint64, r decodedRequest[Body]) int { return 2*len(r.raw) + entryOverhead }
	return Requests[Body]{maphash.MakeSeed(), cache.ByWeight(repeatsBytes, weigh), new(cache.Doorkeeper)}
}

// Read reads the call's body, and decodes it unless it is known. decode must not
// keep raw. The result's maps and slices are shared between requests.
func (r Requests[Body]) Read(c *Call, decode func(c *Call, raw []byte) (*Body, error)) (body Body, err error) {
	raw := BorrowBuffer()
	defer ReturnBuffer(raw)
	if err := c.ReadBody(raw); err != nil {
		return body, err
	}
	key := maphash.Bytes(r.seed, raw.Bytes())
	if seen, ok := r.cache.Get(key); ok && bytes.Equal(seen.raw, raw.Bytes()) {
		return seen.decoded, nil
	}
	decoded, err := decode(c, raw.Bytes())
	if err != nil {
		return body, err
	}
	if raw.Len() <= largestRepeat && r.door.Knows(key) {
		r.cache.Set(key, decodedRequest[Body]{bytes.Clone(raw.Bytes()), *decoded})
	}
	return *decoded, nil
}

// Answers remembers encoded answers. A key must be all that its answer is made
// from, and must name a schema or version by its address, never by an id, which
// a store that was put back may have lost.
type Answers[Key comparable] struct{ cache *cache.Cache[Key, []byte] }

func NewAnswers[Key comparable]() Answers[Key] {
	return Answers[Key]{cache.ByWeight(repeatsBytes, func(_ Key, answer []byte) int { return len(answer) + entryOverhead })}
}

// Get calls encode unless the answer is known.
func (a Answers[Key]) Get(key Key, encode func() ([]byte, error)) ([]byte, error) {
	if answer, ok := a.cache.Get(key); ok {
		return answer, nil
	}
	answer, err := encode()
	if err == nil && len(answer) <= largestRepeat {
		a.cache.Set(key, answer)
	}
	return answer, err
}
