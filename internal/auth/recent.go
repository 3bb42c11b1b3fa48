package auth

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/stempel-registry/stempel/internal/registry"
)

// recentHeaders spares a client that repeats its credentials their decoding and
// their digest, which are most of what a key costs a read. It remembers who a
// header named, never that the key is still good.
type recentHeaders struct {
	seed  maphash.Seed
	slots [1024]atomic.Pointer[recentHeader]
}

type recentHeader struct {
	hash   uint64
	header string
	caller registry.Caller
}

func (h *recentHeaders) slot(header string) (*atomic.Pointer[recentHeader], uint64) {
	hash := maphash.String(h.seed, header)
	return &h.slots[hash%uint64(len(h.slots))], hash
}

// callerOf compares texts only once their seeded hashes agree, so its time tells nothing of a secret.
func (h *recentHeaders) callerOf(header string) (registry.Caller, bool) {
	slot, hash := h.slot(header)
	if known := slot.Load(); known != nil && known.hash == hash && known.header == header {
		return known.caller, true
	}
	return registry.Caller{}, false
}

func (h *recentHeaders) note(header string, caller registry.Caller) {
	slot, hash := h.slot(header)
	slot.Store(&recentHeader{hash, header, caller})
}
