package registry

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/stempel-registry/stempel/schema"
)

// earlierVersions is what a candidate is held against.
type earlierVersions struct {
	newestFirst iter.Seq[*Version]
	// checkpoint is the oldest that a transitive level covers, besides the newest.
	checkpoint int
	ceiling    func() schema.Ceiling
	// coveredOnly leaves out the versions past the level, which can only give warnings.
	coveredOnly bool
}

// compare parses the earlier versions as far as the check needs them. The caller is past the gate.
func (p *parser) compare(ctx context.Context, s *Snapshot, candidate schema.Schema, options schema.Options, earlier earlierVersions) (schema.Result, uncompared, error) {
	var failure error
	unread, transitive := uncompared{}, options.Level.Transitive()
	result := schema.Check(candidate, func(yield func(schema.Version) bool) {
		reader, newest := p.historyReader(ctx, s), true
		for v := range earlier.newestFirst {
			if !newest && (transitive && v.Number < earlier.checkpoint || !transitive && earlier.coveredOnly) {
				return
			}
			old := schema.Version{Number: v.Number, Ceiling: earlier.ceiling}
			var err error
			if newest {
				old.Schema, err = p.forComparing(ctx, s, v.Schema)
			}
			if err == nil && (transitive || !newest) {
				old.Sketch, err = reader.sketch(v.Schema)
				old.Parse = func() schema.Schema {
					parsed, err := reader.parse(v.Schema)
					// After a failure any schema will do, since the result is dropped.
					failure = cmp.Or(failure, err)
					return cmp.Or(parsed, candidate)
				}
			}
			if unreadable(err) {
				if newest || transitive {
					unread[v.Number] = true
				}
				continue
			}
			newest = false
			if failure = cmp.Or(failure, err, ctx.Err()); failure != nil || !yield(old) {
				return
			}
		}
	}, options)
	if failure != nil {
		return schema.Result{}, nil, fmt.Errorf("reading the subject's history: %w", failure)
	}
	return result, unread, nil
}

// historyReader is for one walk through a subject's versions, which may be many more
// than the cache holds. It caches sketches, and only such parsed schemas as a sketch
// could not stand in for. Of each it takes a share of the cache and no more, so a long
// history keeps its start there, and leaves room for other subjects.
type historyReader struct {
	ctx                    context.Context
	parser                 *parser
	snapshot               *Snapshot
	sketchRoom, parsedRoom int
	// recent spares a check a second parse of a version and its successor.
	recent [2]recentlyParsed
}

type recentlyParsed struct {
	stored *Schema
	parsed schema.Schema
}

func (p *parser) historyReader(ctx context.Context, s *Snapshot) *historyReader {
	return &historyReader{ctx: ctx, parser: p, snapshot: s, sketchRoom: s.settings.CacheBytes / 2, parsedRoom: s.settings.CacheBytes / 3}
}

func sketchKey(stored *Schema) digest {
	key := stored.closure
	key[0] = ^key[0]
	return key
}

func (r *historyReader) sketch(stored *Schema) (*schema.Sketch, error) {
	kept, ok := r.parser.parsed.Get(sketchKey(stored))
	if !ok {
		parsed, err := r.peek(stored)
		if err != nil {
			return nil, err
		}
		kept.sketch = schema.SketchOf(parsed)
	}
	if r.sketchRoom -= kept.weight(); !ok && r.sketchRoom >= 0 {
		r.parser.parsed.Set(sketchKey(stored), kept)
	}
	return kept.sketch, nil
}

// inPassing parses a schema that no check has asked for, and keeps only its sketch.
func (r *historyReader) inPassing(stored *Schema) (schema.Schema, error) {
	parsed, err := r.peek(stored)
	if err == nil && r.recent[0].stored == stored {
		_, err = r.sketch(stored)
	}
	return parsed, err
}

// peek adds nothing to the cache.
func (r *historyReader) peek(stored *Schema) (schema.Schema, error) {
	if parsed := r.recall(stored); parsed != nil {
		return parsed, nil
	}
	found, ok := r.parser.parsed.Get(stored.closure)
	if ok {
		return found.Schema, nil
	}
	found, err := r.parser.parseAnew(r.ctx, r.snapshot, stored)
	r.remember(stored, found)
	return found.Schema, err
}

func (r *historyReader) parse(stored *Schema) (_ schema.Schema, err error) {
	if parsed := r.recall(stored); parsed != nil {
		return parsed, nil
	}
	found, ok := r.parser.parsed.Get(stored.closure)
	if !ok {
		if found, err = r.parser.parseAnew(r.ctx, r.snapshot, stored); err != nil {
			return nil, err
		}
	}
	if r.parsedRoom -= found.weight(); !ok && r.parsedRoom >= 0 {
		r.parser.parsed.Set(stored.closure, found)
	}
	r.remember(stored, found)
	return found.Schema, nil
}

func (r *historyReader) recall(stored *Schema) schema.Schema {
	for _, recent := range r.recent {
		if recent.stored == stored {
			return recent.parsed
		}
	}
	return nil
}

func (r *historyReader) remember(stored *Schema, found parsedSchema) {
	r.recent = [2]recentlyParsed{{stored, found.Schema}, r.recent[0]}
}
