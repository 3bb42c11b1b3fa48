package cache

import "sync/atomic"

// Doorkeeper tells which keys have come before, so that those that come only once
// need not fill a cache. It forgets all from time to time, and errs at most one
// time in eight. The zero Doorkeeper is ready.
type Doorkeeper struct {
	words     [doorkeeperBits / 64]atomic.Uint64
	newcomers atomic.Uint32
}

const doorkeeperBits = 1 << 16

// Knows notes a key by its hash.
func (d *Doorkeeper) Knows(hash uint64) bool {
	bit := uint64(1) << (hash % 64)
	if d.words[hash%doorkeeperBits/64].Or(bit)&bit != 0 {
		return true
	}
	if d.newcomers.Add(1)%(doorkeeperBits/8) == 0 {
		for i := range d.words {
			d.words[i].Store(0)
		}
	}
	return false
}
