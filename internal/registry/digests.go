package registry

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/tidwall/btree"
)

// lastScanned is how many versions of a subject are searched without an index.
// Most subjects never have more, and so pay for none.
const lastScanned = 32

// digestIndex holds, for each digest of each of a subject's versions, the
// digest's first bytes followed by the version's number.
type digestIndex = btree.Map[uint64, struct{}]

func digestEntry(d digest, number int) uint64 {
	return uint64(binary.BigEndian.Uint32(d[:]))<<32 | uint64(uint32(number))
}

// digests are those by which a request can find the version.
func (v *Version) digests() [3]digest {
	return [...]digest{v.submission, v.Schema.prints.canonical, v.Schema.prints.identity}
}

func (v *Version) bears(d digest) bool {
	return v.submission == d || v.Schema.prints.canonical == d || v.Schema.prints.identity == d
}

// forkDigests leaves the subject untouched, since several drafts may fork it at once.
func (s *subject) forkDigests() *digestIndex {
	if s == nil || s.byDigest == nil {
		return nil
	}
	return new(*s.byDigest).Copy()
}

// indexDigests follows a change of the subject's versions.
func (s *subject) indexDigests(v *Version, present bool) {
	switch {
	case s.byDigest != nil:
		for _, d := range v.digests() {
			if entry := digestEntry(d, v.Number); present {
				s.byDigest.Set(entry, struct{}{})
			} else {
				s.byDigest.Delete(entry)
			}
		}
	case present && len(s.versions) > lastScanned:
		s.byDigest = btree.NewMap[uint64, struct{}](indexDegree)
		for _, held := range s.versions {
			s.indexDigests(held, true)
		}
	}
}

// bearing yields the subject's versions that have d among their digests,
// newest first and soft-deleted ones included.
func (s *subject) bearing(d digest) iter.Seq[*Version] {
	return func(yield func(*Version) bool) {
		if s != nil && s.byDigest != nil {
			lowest := digestEntry(d, 0)
			s.byDigest.Descend(digestEntry(d, math.MaxInt32), func(entry uint64, _ struct{}) bool {
				if entry < lowest {
					return false
				}
				v := s.version(int(entry - lowest))
				return !v.bears(d) || yield(v)
			})
			return
		}
		for _, v := range slices.Backward(s.all()) {
			if v.bears(d) && !yield(v) {
				return
			}
		}
	}
}
