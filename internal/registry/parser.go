package registry

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/stempel-registry/stempel/internal/cache"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

const (
	// parsedBytesPerTextByte estimates the memory of a parsed schema.
	parsedBytesPerTextByte = 24
	rememberedSubmissions  = 25_000
	// Texts from largeText up share a budget of largeTextsAtOnce bytes, which
	// bounds memory while small ones pass them by.
	largeText        = 128 << 10
	largeTextsAtOnce = 8 << 20
)

// parser parses schemas and remembers the results, within bounds.
type parser struct {
	// parsed is keyed by a stored schema's closure, or by its [sketchKey].
	parsed *cache.Cache[digest, parsedSchema]
	// prints is keyed by a submission's digest.
	prints *cache.Cache[digest, fingerprints]
	// forms holds the digests of normalized texts, by a submission's digest or a closure.
	forms     *cache.Cache[digest, digest]
	sightings *cache.Cache[sighting, sighted]
	texts     *cache.Cache[textKey, string]
	ceilings  *cache.Cache[Name, ceiling]
	found     *cache.Cache[*Schema, []FoundField]
	large     *semaphore.Weighted
	gate      *gate
	// cards is nil until [parser.reindex] has run, and indexing is set while it does.
	cards    atomic.Pointer[cardIndex]
	indexing atomic.Bool
	// lastLate is when a search last ran out of time, if one has.
	lastLate atomic.Pointer[time.Time]
}

type parsedSchema struct {
	schema.Schema
	textBytes int
	// sketch is set instead of the rest under a [sketchKey].
	sketch *schema.Sketch
}

func (p parsedSchema) weight() int {
	if p.sketch != nil {
		return p.sketch.Bytes() + 192
	}
	return p.textBytes*parsedBytesPerTextByte + 1024
}

func newParser(settings Settings) *parser {
	return &parser{
		parsed:    cache.ByWeight(settings.CacheBytes, func(_ digest, p parsedSchema) int { return p.weight() }),
		prints:    cache.ByCount[digest, fingerprints](rememberedSubmissions),
		forms:     cache.ByCount[digest, digest](rememberedSubmissions),
		sightings: cache.ByCount[sighting, sighted](rememberedSubmissions),
		texts:     newTexts(),
		ceilings:  newCeilings(),
		found:     newFoundFields(),
		large:     semaphore.NewWeighted(largeTextsAtOnce),
		gate:      newGate(settings.CostlyChecks),
	}
}

func sizeOf(source schema.Source) int {
	size := len(source.Text)
	for _, imported := range source.Imports {
		size += len(imported.Text)
	}
	return size
}

func (p *parser) parse(ctx context.Context, format schema.Format, source schema.Source, options schema.ParseOptions) (parsedSchema, error) {
	leave, err := p.gate.enter(ctx)
	if err != nil {
		return parsedSchema{}, err
	}
	defer leave()
	size := sizeOf(source)
	if size >= largeText {
		share := int64(min(size, largeTextsAtOnce))
		if err := p.large.Acquire(ctx, share); err != nil {
			return parsedSchema{}, err
		}
		defer p.large.Release(share)
	}
	parsed, err := formats.Parse(format, source, options)
	if err != nil {
		located, _ := errors.AsType[*schema.ParseError](err)
		return parsedSchema{}, &Error{Kind: InvalidSchema, Message: "Invalid schema: " + err.Error(), located: located}
	}
	return parsedSchema{Schema: parsed, textBytes: size}, nil
}

// forComparing returns a stored schema in a form that is fit for comparing, which
// may have been parsed from the text as it was submitted.
func (p *parser) forComparing(ctx context.Context, s *Snapshot, stored *Schema) (schema.Schema, error) {
	if cached, ok := p.parsed.Get(stored.closure); ok {
		return cached.Schema, nil
	}
	return p.parseStored(ctx, s, stored)
}

// addition is a new version's schema and the slow work behind it. It is zero if a
// write parsed none.
type addition struct {
	stored   *Schema
	analysis *analysis
	judged   *judgement
}

// keepLatest holds a new version ready for the comparison with the next. The one
// before it makes room, unless checks go further back: left to the cache, versions
// that were once in demand would keep out those that will be.
func (p *parser) keepLatest(added addition) {
	if added.analysis == nil {
		return
	}
	if judged := added.judged; judged != nil && !judged.options.Level.Transitive() {
		p.parsed.Delete(judged.latest.Schema.closure)
	}
	p.parsed.Set(added.stored.closure, added.analysis.parsed)
}

// DeepestNesting is the highest that the limit on nesting can be set.
const DeepestNesting = 4096

// storedOptions do not hold what was accepted once to today's limits.
var storedOptions = schema.ParseOptions{Strictness: schema.Stored, MaxDepth: DeepestNesting}

func (p *parser) parseAnew(ctx context.Context, s *Snapshot, stored *Schema) (parsedSchema, error) {
	imports, err := s.whole().importsOf(stored.Context, stored.References, Limits{References: math.MaxInt, ClosureBytes: math.MaxInt})
	if err != nil {
		return parsedSchema{}, err
	}
	return p.parse(ctx, stored.Format, schema.Source{Text: stored.Text(), Imports: imports}, storedOptions)
}

func (p *parser) parseStored(ctx context.Context, s *Snapshot, stored *Schema) (schema.Schema, error) {
	parsed, err := p.parseAnew(ctx, s, stored)
	if err != nil {
		return nil, err
	}
	p.parsed.Set(stored.closure, parsed)
	return parsed.Schema, nil
}

// Parsed returns a schema of the snapshot, parsed from its stored text.
func (r *Registry) Parsed(ctx context.Context, s *Snapshot, stored *Schema) (schema.Schema, error) {
	if err := s.For(ctx).requireVisibleReferences(stored); err != nil {
		return nil, err
	}
	return r.parser.asStored(ctx, s, stored)
}

func (p *parser) asStored(ctx context.Context, s *Snapshot, stored *Schema) (schema.Schema, error) {
	if cached, ok := p.parsed.Get(stored.closure); ok && cached.Text() == stored.Text() {
		return cached.Schema, nil
	}
	return p.parseStored(ctx, s, stored)
}
