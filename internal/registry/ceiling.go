package registry

import (
	"context"
	"maps"
	"slices"

	"github.com/stempel-registry/stempel/internal/cache"
	"github.com/stempel-registry/stempel/schema"
)

const ceilingCacheBytes = 16 << 20

// ceiling is the highest field numbers in a subject's history, which spares a
// check the parsing of every old version. One that is too high only costs time,
// so a delete need not lower it.
type ceiling struct {
	schema.Ceiling
	// counted is the subject's versions when it was worked out.
	counted []countedVersion
}

// countedVersion points at nothing, so that the cache keeps no deleted schema in memory.
type countedVersion struct {
	number  int32
	deleted bool
	closure [16]byte
}

func countedAs(v *Version) countedVersion {
	return countedVersion{int32(v.Number), v.Deleted, [16]byte(v.Schema.closure[:])}
}

func newCeilings() *cache.Cache[Name, ceiling] {
	return cache.ByWeight(ceilingCacheBytes, func(_ Name, c ceiling) int { return 256 + 96*len(c.Ceiling) + 24*len(c.counted) })
}

// ceilingOf parses only the versions that are new since it was last asked. It
// returns nil if ctx ends.
func (p *parser) ceilingOf(ctx context.Context, s *Snapshot, held *subject) schema.Ceiling {
	known, _ := p.ceilings.Get(held.name)
	if slices.EqualFunc(known.counted, held.versions, func(c countedVersion, v *Version) bool { return c == countedAs(v) }) {
		return known.Ceiling
	}
	raised, counted := schema.Ceiling{}, make([]countedVersion, len(held.versions))
	maps.Copy(raised, known.Ceiling)
	reader := p.historyReader(ctx, s)
	for i, v := range held.versions {
		counted[i] = countedAs(v)
		for len(known.counted) > 0 && int(known.counted[0].number) < v.Number {
			known.counted = known.counted[1:]
		}
		if v.Deleted || v.Schema.Format != schema.Protobuf || len(known.counted) > 0 && known.counted[0] == counted[i] {
			continue
		}
		parsed, err := reader.inPassing(v.Schema)
		if unreadable(err) {
			continue
		} else if err != nil {
			return nil
		}
		parsed.(schema.Lineage).Raise(raised)
	}
	p.ceilings.Set(held.name, ceiling{raised, counted})
	return raised
}
