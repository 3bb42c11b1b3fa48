package migrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/contexts"
)

// listing is what the lists of a registry show. Any of them may be cut short or
// shift while it is read, so each subject is then asked for its own versions.
type listing struct {
	// rows has the versions by subject and number; a subject may have none.
	rows map[string]map[int]client.Schema
	// live is filled for registries whose rows do not tell what is deleted.
	live map[client.RecordKey]bool
}

func newListing() listing {
	return listing{map[string]map[int]client.Schema{}, map[client.RecordKey]bool{}}
}

func (l listing) add(subject string) map[int]client.Schema {
	if l.rows[subject] == nil {
		l.rows[subject] = map[int]client.Schema{}
	}
	return l.rows[subject]
}

// isWhole tells a row that has all of a version from one that may leave out its
// metadata, its rules and that it is deleted.
func isWhole(row client.Schema) bool { return row.GUID != uuid.Nil && row.Timestamp != 0 }

func (r *Registry) walk(ctx context.Context, progress func(int)) (State, error) {
	state := State{Notes: slices.Clone(r.notes)}
	l := newListing()
	scopes, err := contexts.List(ctx, r.root)
	if err != nil {
		return State{}, err
	}
	for _, context := range scopes {
		if context != "" {
			state.Records = append(state.Records, client.Record{RecordKey: client.RecordKey{Kind: client.ContextKind, Subject: context}})
		}
		if err := r.list(ctx, context, l, &state); err != nil {
			return State{}, err
		}
	}
	subjects := slices.Sorted(maps.Keys(l.rows))
	for _, subject := range subjects {
		scopes = append(scopes, client.ContextOf(subject))
	}
	for _, context := range asSet(append(scopes, contexts.Every)) {
		found, err := r.contextSettings(ctx, context)
		if err != nil {
			return State{}, err
		}
		state.Records = append(state.Records, found...)
	}
	const atOnce = 8
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	found := make([]subjectState, len(subjects))
	for i, subject := range subjects {
		group.Go(func() (err error) {
			if found[i], err = r.readSubject(groupCtx, subject, l, progress); err != nil {
				return fmt.Errorf("subject %s: %w", subject, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return State{}, err
	}
	var denied []client.RecordKey
	for _, part := range found {
		state.Records, state.Notes = append(state.Records, part.Records...), append(state.Notes, part.Notes...)
		denied = append(denied, part.denied...)
	}
	if err := r.settle(ctx, denied, &state); err != nil {
		return State{}, err
	}
	last, err := r.lastID(ctx, state.Records)
	if last > 0 {
		state.Records = append(state.Records, client.Record{RecordKey: counterKey, LastID: last})
	}
	return state, err
}

func (r *Registry) list(ctx context.Context, context string, l listing, state *State) error {
	within := contexts.Within(r.root, context)
	subjects, err := within.Subjects(ctx, client.SubjectsRequest{Deleted: true})
	if context != "" && contexts.Missing(err) {
		// Without /contexts/NAME, the default context's list has the subjects of all.
		return nil
	} else if err != nil {
		return err
	}
	r.routed[context] = true
	const usualCut = 1000
	if len(subjects) == usualCut {
		state.Notes = append(state.Notes, "The source lists exactly 1,000 subjects, and no more on a next page. If it has more, raise its limit on lists and run again.")
	}
	for _, subject := range subjects {
		l.add(contexts.Qualify(subject, context))
	}
	whole := true
	for row, err := range contexts.Versions(ctx, r.root, context, client.SchemasRequest{Deleted: true}) {
		if err != nil {
			return unlessMissing(err)
		}
		l.add(row.Subject)[row.Version] = row
		whole = whole && isWhole(row)
	}
	if !whole {
		for row, err := range contexts.Versions(ctx, r.root, context, client.SchemasRequest{}) {
			if err != nil {
				return err
			}
			l.live[versionKey(row.Subject, row.Version)] = true
		}
	}
	aliases, err := within.Aliases(ctx, "")
	for _, alias := range aliases {
		l.add(contexts.Qualify(alias, context))
	}
	return err
}

// lastID asks each context for its counter, which also covers ids that were deleted for good.
func (r *Registry) lastID(ctx context.Context, records []client.Record) (last int, err error) {
	asked := map[string]bool{}
	for _, record := range records {
		id, ok := idOf(record)
		if !ok || asked[id.context] {
			continue
		}
		highest, err := contexts.Within(r.root, id.context).HighestID(ctx, client.IDRequest{ID: id.id})
		if unlessMissing(err) != nil {
			return 0, err
		}
		// One id that is gone by now is no reason to give up on its context.
		last, asked[id.context] = max(last, highest), !errors.Is(err, client.ErrSchemaNotFound)
	}
	return last, nil
}
