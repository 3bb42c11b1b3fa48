package registry

import (
	"iter"
	"slices"
	"strings"
)

// lastScanned is the highest version number that is searched for without an
// index. Most subjects never pass it, and so pay for none.
const lastScanned = 32

// digests are those by which a request can find the version.
func (v *Version) digests() [3]digest {
	return [...]digest{v.submission, v.Schema.prints.canonical, v.Schema.prints.identity}
}

func digestKey(name Name, d digest) string { return name.String() + separator + string(d[:]) }

func (s *Snapshot) indexDigests(v *Version, present bool) {
	if v.Number <= lastScanned {
		return
	}
	for _, d := range v.digests() {
		s.byDigest.put(digestKey(v.Subject, d)+fourBytes(v.Number), v, present)
	}
}

// bearing yields the subject's versions that have d among their digests,
// newest first and soft-deleted ones included.
func (s *Snapshot) bearing(held *subject, d digest) iter.Seq[*Version] {
	return func(yield func(*Version) bool) {
		indexed, _ := held.search(lastScanned + 1)
		more := true
		if indexed < len(held.all()) {
			start := digestKey(held.name, d)
			s.byDigest.Descend(start+fourBytes(held.nextNumber()), func(key string, v *Version) bool {
				if !strings.HasPrefix(key, start) {
					return false
				}
				more = yield(v)
				return more
			})
		}
		for _, v := range slices.Backward(held.all()[:indexed]) {
			if digests := v.digests(); !more || slices.Contains(digests[:], d) && !yield(v) {
				return
			}
		}
	}
}
