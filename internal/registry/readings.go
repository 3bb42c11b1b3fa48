package registry

import (
	"context"
	"slices"

	"github.com/stempel-registry/stempel/internal/cache"
	"github.com/stempel-registry/stempel/schema"
)

const readingCacheBytes = 8 << 20

// readingKey is all that the answer of [Readings.CanRead] depends on.
type readingKey struct {
	newer, older digest
	olderNumber  int
	options      schema.Options
}

type readingCache = cache.Cache[readingKey, schema.Result]

func newReadingCache() *readingCache {
	return cache.ByWeight(readingCacheBytes, func(_ readingKey, result schema.Result) int {
		const overhead = 256
		size := overhead
		for _, f := range result.Findings {
			size += overhead + len(f.Path) + len(f.Message) + len(f.Advice)
		}
		return size
	})
}

// Readings compares versions pair by pair, for one request. It holds on to what it
// has parsed, since a few large versions are more than the cache keeps.
type Readings struct {
	parser   *parser
	known    *readingCache
	snapshot *Snapshot
	parsed   map[*Schema]schema.Schema
	history  *historyReader
}

// Readings is for versions of s.
func (r *Registry) Readings(ctx context.Context, s *Snapshot) *Readings {
	return &Readings{r.parser, r.readings, s, map[*Schema]schema.Schema{}, r.parser.historyReader(pastGate(ctx), s)}
}

// CanRead tells whether one version of a subject reads all that another writes, under
// the subject's policy and whatever its level. It fails as InvalidSchema if either
// cannot be parsed. The caller must not change the findings.
func (r *Readings) CanRead(ctx context.Context, reader, writer *Version) (schema.Result, error) {
	if err := r.snapshot.For(ctx).requireVisibleReferences(reader.Schema, writer.Schema); err != nil {
		return schema.Result{}, err
	}
	_, terms := r.snapshot.TermsOf(reader.Subject)
	newer, older, options := reader, writer, schema.Options{Level: schema.Backward, Policy: terms.Policy}
	if reader.Number < writer.Number {
		newer, older, options.Level = writer, reader, schema.Forward
	}
	key := readingKey{newer.Schema.closure, older.Schema.closure, older.Number, options}
	if result, ok := r.known.Get(key); ok {
		return result, nil
	}
	leave, err := r.parser.gate.enter(ctx)
	if err != nil {
		return schema.Result{}, err
	}
	defer leave()
	for _, stored := range []*Schema{newer.Schema, older.Schema} {
		if r.parsed[stored] != nil {
			continue
		}
		if r.parsed[stored], err = r.history.parse(stored); err != nil {
			return schema.Result{}, err
		}
	}
	result := schema.Check(r.parsed[newer.Schema], slices.Values([]schema.Version{{Number: older.Number, Schema: r.parsed[older.Schema]}}), options)
	if options.Level == schema.Forward {
		// A check refuses this under every level, but only the newer reader lacks the message.
		result.Findings = slices.DeleteFunc(result.Findings, func(f schema.Finding) bool { return f.Rule == schema.MessageRemoved })
		result.Compatible = !slices.ContainsFunc(result.Findings, func(f schema.Finding) bool { return f.Severity == schema.Error })
	}
	r.known.Set(key, result)
	return result, nil
}
