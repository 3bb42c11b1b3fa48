package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/stempel-registry/stempel/client"
)

// ClashError ends a run that cannot copy without changing what an id, a version or a setting means.
type ClashError struct {
	Clashes []Difference
	// Partial is set if the target changed after it was checked, and some records were written.
	Partial bool
}

func (e *ClashError) Error() string {
	if e.Partial {
		return "the copy stopped at a clash with the target"
	}
	return "the source clashes with the target, so nothing was written"
}

func inBatches(records []client.Record) (batches [][]client.Record) {
	const mostRecords, mostBytes = 2000, 2 << 20
	start, size := 0, 0
	for i, record := range records {
		var weight int
		if version := record.Schema; version == nil {
			weight = len(encoded(record))
		} else if weight = len(version.Text) + len(version.Submitted); version.Metadata != nil || version.RuleSet != nil || len(version.References)+len(version.Labels) > 0 {
			weight = len(encoded(record))
		}
		if i > start && (i-start == mostRecords || size+weight > mostBytes) {
			batches, start, size = append(batches, records[start:i]), i, 0
		}
		size += weight
	}
	return append(batches, records[start:])
}

// send halves a batch that is past the target's limits, which its settings decide.
// It stops writing at a clash, and Changed then counts what went before.
func (d delivery) send(ctx context.Context, batch []client.Record) (client.Imported, error) {
	const tooLarge client.Code = 413
	if len(batch) == 0 {
		return client.Imported{}, nil
	}
	request := d.request(batch)
	done, err := d.target.Import(ctx, request)
	switch {
	case !errors.Is(err, tooLarge):
		if len(done.Clashes) > 0 {
			done.Changed = 0
		}
		done.Clashes = slices.DeleteFunc(done.Clashes, func(clash client.Clash) bool {
			return clash.Index >= 0 && clash.Index < len(request.Records) && d.passes(request.Records[clash.Index])
		})
		return done, err
	case len(batch) == 1:
		return done, fmt.Errorf("%s: %w", Describe(batch[0].RecordKey), err)
	}
	half := len(batch) / 2
	if done, err = d.send(ctx, batch[:half]); err != nil || !d.dryRun && len(done.Clashes) > 0 {
		return done, err
	}
	rest, err := d.send(ctx, batch[half:])
	done.Changed += rest.Changed
	done.Clashes, done.Unparsed = append(done.Clashes, rest.Clashes...), append(done.Unparsed, rest.Unparsed...)
	return done, err
}

// rivals returns the versions that give one id different content. They may lie
// in different batches, which a dry run sees one at a time.
func rivals(records []client.Record) (found []client.Record) {
	first, listed := map[contextID]int{}, map[contextID]bool{}
	for i, record := range records {
		id, ok := idOf(record)
		if !ok {
			continue
		}
		at, known := first[id]
		if !known {
			first[id] = i
		} else if !alike(records[at].Schema.Content, record.Schema.Content) {
			if !listed[id] {
				found, listed[id] = append(found, records[at]), true
			}
			found = append(found, record)
		}
	}
	return found
}

func asDifferences(clashes []client.Clash) (found []Difference) {
	for _, clash := range clashes {
		found = append(found, Difference{clash.RecordKey, clash.Message})
	}
	return found
}

// check gathers all clashes, and writes nothing.
func (m *Migration) check(ctx context.Context, p plan) error {
	clashes, listed := p.clashes, map[client.RecordKey]bool{}
	d := m.delivery(p, true)
	progress := m.Progress("Checking for clashes", len(d.records))
	batches := inBatches(d.records)
	all := slices.Concat(batches, inBatches(rivals(p.puts)))
	// Dry runs do not rest on each other, so the target can parse several at a time.
	const atOnce = 4
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	found := make([][]client.Clash, len(all))
	for i, batch := range all {
		group.Go(func() error {
			tried, err := d.send(ctx, batch)
			if found[i] = tried.Clashes; err == nil && i < len(batches) {
				progress(len(batch))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("checking the target %s: %w", m.Target, err)
	}
	for _, clash := range asDifferences(slices.Concat(found...)) {
		if !listed[clash.RecordKey] {
			clashes, listed[clash.RecordKey] = append(clashes, clash), true
		}
	}
	if len(clashes) > 0 {
		return &ClashError{Clashes: clashes}
	}
	return nil
}

// write returns the versions that the target stored but cannot parse.
func (m *Migration) write(ctx context.Context, p plan) (unparsed []Difference, err error) {
	d := m.delivery(p, false)
	progress := m.Progress("Copying", len(d.records))
	for i, batch := range inBatches(d.records) {
		done, err := d.send(ctx, batch)
		if err != nil {
			return nil, fmt.Errorf("writing to the target %s: %w", m.Target, err)
		}
		if len(done.Clashes) > 0 {
			return nil, &ClashError{asDifferences(done.Clashes), i > 0 || done.Changed > 0}
		}
		unparsed = append(unparsed, asDifferences(done.Unparsed)...)
		progress(len(batch))
	}
	return unparsed, nil
}
