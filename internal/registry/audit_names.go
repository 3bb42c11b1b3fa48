package registry

import (
	"hash/maphash"
	"slices"

	"github.com/stempel-registry/stempel/internal/cache"
)

// An index in the store would cost every write a row. Instead the first filtered query
// that reads a whole window of the log notes who and what is named there, and later
// ones pass over the windows that lack their names.
const auditNameCacheBytes = 4 << 20

// auditWindowKey stays true, since within an epoch entries are only added or pruned.
type auditWindowKey struct {
	epoch uint64
	start int64
}

// auditNames holds hashes of subjects and authors.
type auditNames []uint32

type auditNameCache = cache.Cache[auditWindowKey, auditNames]

func newAuditNameCache() *auditNameCache {
	return cache.ByWeight(auditNameCacheBytes, func(_ auditWindowKey, names auditNames) int { return 128 + 4*len(names) })
}

var auditNameSeed = maphash.MakeSeed()

func auditNameHash(name string) uint32 { return uint32(maphash.String(auditNameSeed, name)) }

func (n *auditNames) add(entry *AuditEntry) {
	if n != nil {
		*n = append(*n, auditNameHash(entry.Subject), auditNameHash(entry.Actor))
	}
}

func (n *auditNames) sorted() auditNames {
	slices.Sort(*n)
	return slices.Clone(slices.Compact(*n))
}

// ruleOut is for names that are sorted.
func (n *auditNames) ruleOut(query AuditQuery) bool {
	lack := func(name string) bool {
		_, found := slices.BinarySearch(*n, auditNameHash(name))
		return name != "" && !found
	}
	return lack(query.Subject) || lack(query.Author)
}
