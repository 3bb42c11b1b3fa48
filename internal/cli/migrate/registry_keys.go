package migrate

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/contexts"
)

// readKeys adds the KEKs and DEKs to a state that has the versions.
func (r *Registry) readKeys(ctx context.Context, state *State) error {
	names, err := r.root.KEKs(ctx, client.KEKsRequest{Deleted: true})
	if _, refused := errors.AsType[*client.Error](err); refused && (contexts.Missing(err) || !errors.Is(err, client.ErrUnavailable)) {
		if !contexts.Missing(err) {
			state.Notes = append(state.Notes, fmt.Sprintf("The source refuses to list its KEKs: %v.", err))
		}
		state.MissKeys(err)
		return nil
	} else if err != nil {
		return fmt.Errorf("listing the KEKs: %w", err)
	}
	var series []client.DEKVersionsRequest
	for _, name := range names {
		request := client.KEKRequest{Name: name, Deleted: true}
		kek, err := r.root.KEK(ctx, request)
		var subjects []string
		if err == nil {
			subjects, err = r.root.DEKSubjects(ctx, request)
		}
		if errors.Is(err, client.ErrEncryptionKeyNotFound) {
			continue
		} else if err != nil {
			return fmt.Errorf("KEK %s: %w", name, err)
		}
		state.Records = append(state.Records, KEKRecord(kek))
		for _, subject := range subjects {
			series = append(series, client.DEKVersionsRequest{KEKName: name, Subject: subject, Deleted: true})
		}
	}
	const atOnce = 8
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	found := make([][]client.Record, len(series))
	for i, request := range series {
		group.Go(func() (err error) {
			if found[i], err = r.readDEKs(groupCtx, request); err != nil {
				return fmt.Errorf("the DEKs of %s under KEK %s: %w", request.Subject, request.KEKName, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, records := range found {
		if state.Records = append(state.Records, records...); len(records) == 0 {
			state.Skip("The source lists DEKs of %s under KEK %s, but serves none. An alias of the subject hides them.", series[i].Subject, series[i].KEKName)
		}
	}
	return nil
}

// readDEKs asks for each algorithm, since no list tells which a subject has.
func (r *Registry) readDEKs(ctx context.Context, request client.DEKVersionsRequest) (records []client.Record, err error) {
	for _, request.Algorithm = range []client.Algorithm{client.AES128GCM, client.AES256GCM, client.AES256SIV} {
		versions, err := r.root.DEKVersions(ctx, request)
		if err != nil && !errors.Is(err, client.ErrEncryptionKeyNotFound) {
			return nil, err
		}
		for _, version := range versions {
			dek, err := r.root.DEK(ctx, client.DEKRequest{KEKName: request.KEKName, Subject: request.Subject, Version: version, Algorithm: request.Algorithm, Deleted: true})
			if err == nil && contexts.Qualify(dek.Subject, "") == contexts.Qualify(request.Subject, "") {
				records = append(records, DEKRecord(dek))
			} else if err != nil && !errors.Is(err, client.ErrEncryptionKeyNotFound) {
				return nil, err
			}
		}
	}
	return records, nil
}

func (r *Registry) keyGone(ctx context.Context, key client.RecordKey) (gone bool, err error) {
	if key.Kind == client.KEKKind {
		_, err = r.root.KEK(ctx, client.KEKRequest{Name: key.KEK, Deleted: true})
	} else {
		_, err = r.root.DEK(ctx, client.DEKRequest{KEKName: key.KEK, Subject: key.Subject, Version: key.Version, Algorithm: key.Algorithm, Deleted: true})
	}
	return errors.Is(err, client.ErrEncryptionKeyNotFound), unlessMissing(err)
}
