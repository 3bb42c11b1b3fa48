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
	// After a failure the result is dropped.
	orCandidate := func(parsed schema.Schema, err error) schema.Schema {
		failure = cmp.Or(failure, err)
		return cmp.Or(parsed, candidate)
	}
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
				old.Sketch, err = reader.sketch(v.Schema, v.Number-1)
				old.Parse = func() schema.Schema { return orCandidate(reader.parse(v.Schema)) }
				old.Peek = func() schema.Schema { return orCandidate(reader.peek(v.Schema)) }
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
// than the cache holds. It caches sketches, in up to half of the cache, and only such
// parsed schemas as a sketch could not stand in for, in the room that the sketches leave.
// So a long history keeps its start there, instead of pushing it out with its end.
type historyReader struct {
	ctx      context.Context
	parser   *parser
	snapshot *Snapshot
	// sketched and parsed are the weights that the walk has met, and awaited is
	// that of the sketches still to come.
	sketched, awaited, parsed int
	// recent spares a check a second parse of a version and its successor.
	recent [2]recentlyParsed
}

type recentlyParsed struct {
	stored *Schema
	parsedSchema
	// cached is whether the cache had it, and counted whether the walk has given it room.
	cached, counted bool
}

func (p *parser) historyReader(ctx context.Context, s *Snapshot) *historyReader {
	return &historyReader{ctx: ctx, parser: p, snapshot: s}
}

func (r *historyReader) sketchRoom() int { return r.snapshot.settings.CacheBytes / 2 }

func (r *historyReader) parsedRoom() int {
	return r.snapshot.settings.CacheBytes/10*9 - min(r.sketched+r.awaited, r.sketchRoom())
}

func sketchKey(stored *Schema) digest {
	key := stored.closure
	key[0] = ^key[0]
	return key
}

// sketch takes the most versions that can follow in the walk.
func (r *historyReader) sketch(stored *Schema, following int) (*schema.Sketch, error) {
	kept, ok := r.parser.parsed.Get(sketchKey(stored))
	if !ok {
		parsed, err := r.peek(stored)
		if err != nil {
			return nil, err
		}
		kept.sketch = schema.SketchOf(parsed)
	}
	r.sketched, r.awaited = r.sketched+kept.weight(), min(following, r.sketchRoom()/kept.weight())*kept.weight()
	if !ok && r.sketched <= r.sketchRoom() {
		r.parser.parsed.Set(sketchKey(stored), kept)
	}
	return kept.sketch, nil
}

// inPassing parses a schema that no check has asked for, and keeps only its sketch.
func (r *historyReader) inPassing(stored *Schema) (schema.Schema, error) {
	parsed, err := r.peek(stored)
	if err == nil && !r.recent[0].cached {
		_, err = r.sketch(stored, 0)
	}
	return parsed, err
}

// peek adds nothing to the cache.
func (r *historyReader) peek(stored *Schema) (schema.Schema, error) {
	found, err := r.read(stored)
	if err != nil {
		return nil, err
	}
	return found.Schema, nil
}

func (r *historyReader) parse(stored *Schema) (schema.Schema, error) {
	found, err := r.read(stored)
	if err != nil {
		return nil, err
	}
	if !found.counted {
		found.counted, r.parsed = true, r.parsed+found.weight()
		if !found.cached && r.parsed <= r.parsedRoom() {
			r.parser.parsed.Set(stored.closure, found.parsedSchema)
		}
	}
	return found.Schema, nil
}

// read returns one of the recent ones.
func (r *historyReader) read(stored *Schema) (_ *recentlyParsed, err error) {
	for i := range r.recent {
		if r.recent[i].stored == stored {
			return &r.recent[i], nil
		}
	}
	found := recentlyParsed{stored: stored}
	if found.parsedSchema, found.cached = r.parser.parsed.Get(stored.closure); !found.cached {
		if found.parsedSchema, err = r.parser.parseAnew(r.ctx, r.snapshot, stored); err != nil {
			return nil, err
		}
	}
	r.recent = [2]recentlyParsed{found, r.recent[0]}
	return &r.recent[0], nil
}
