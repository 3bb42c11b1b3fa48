package confluent

import (
	"bytes"
	"hash/maphash"

	"github.com/go-json-experiment/json"
	"github.com/maypok86/otter/v2"

	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	repeatsBytes  = 8 << 20
	largestRepeat = 256 << 10
	entryOverhead = 256
)

// repeats spares the quoting and unquoting of schema texts, which is most of the
// work when clients send and fetch the same ones again. Both caches hold pure
// functions of their keys, so nothing in them goes stale: a schema is named by its
// address, never by an id, which a store that was put back may have lost.
type repeats struct {
	seed     maphash.Seed
	requests *otter.Cache[uint64, *decodedRequest]
	answers  *otter.Cache[answerKey, []byte]
}

type decodedRequest struct {
	raw     []byte
	decoded schemaRequest
}

// answerKey is all that a schemaBody without extras is made from.
type answerKey struct {
	schema                   *registry.Schema
	subject                  string
	version                  int
	timestamp                int64
	hasID, hasState, deleted bool
}

func newRepeats() repeats {
	return repeats{
		seed: maphash.MakeSeed(),
		requests: otter.Must(&otter.Options[uint64, *decodedRequest]{
			MaximumWeight: repeatsBytes,
			Weigher:       func(_ uint64, r *decodedRequest) uint32 { return uint32(2*len(r.raw) + entryOverhead) },
		}),
		answers: otter.Must(&otter.Options[answerKey, []byte]{
			MaximumWeight: repeatsBytes,
			Weigher:       func(_ answerKey, answer []byte) uint32 { return uint32(len(answer) + entryOverhead) },
		}),
	}
}

// schemaRequest reads the body. Its maps and slices are shared between requests.
func (c *call) schemaRequest() (schemaRequest, error) {
	raw := borrowBuffer()
	defer returnBuffer(raw)
	if err := c.readBody(raw); err != nil {
		return schemaRequest{}, err
	}
	key := maphash.Bytes(c.repeats.seed, raw.Bytes())
	if seen, ok := c.repeats.requests.GetIfPresent(key); ok && bytes.Equal(seen.raw, raw.Bytes()) {
		return seen.decoded, nil
	}
	decoded, err := decodeJSON[schemaRequest](c, raw.Bytes())
	if err != nil {
		return schemaRequest{}, err
	}
	decoded.digest = registry.DigestText(decoded.Schema)
	if raw.Len() <= largestRepeat {
		c.repeats.requests.Set(key, &decodedRequest{bytes.Clone(raw.Bytes()), *decoded})
	}
	return *decoded, nil
}

// plainAnswer encodes a body that holds a stored schema as it stands.
func (r repeats) plainAnswer(stored *registry.Schema, body schemaBody) ([]byte, error) {
	key := answerKey{stored, body.Subject, body.Version, body.Timestamp, body.ID != nil, body.Deleted != nil, body.Deleted != nil && *body.Deleted}
	if answer, ok := r.answers.GetIfPresent(key); ok {
		return answer, nil
	}
	answer, err := json.Marshal(new(body), encodeOptions)
	if err == nil && len(answer) <= largestRepeat {
		r.answers.Set(key, answer)
	}
	return answer, err
}
