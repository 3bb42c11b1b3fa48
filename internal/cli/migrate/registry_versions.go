package migrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/contexts"
	"github.com/stempel-registry/stempel/schema"
)

// settle tells the versions that were deleted in mid-reading from those that the
// source lists but does not serve, which are taken as they are listed.
func (r *Registry) settle(ctx context.Context, denied []client.RecordKey, state *State) error {
	again, listed := newListing(), map[string]bool{}
	for _, key := range denied {
		if context := client.ContextOf(key.Subject); !listed[context] {
			if err := r.list(ctx, context, again, &State{}); err != nil {
				return err
			}
			listed[context] = true
		}
		row, inRows := again.rows[key.Subject][key.Version]
		registry, name := r.reach(key.Subject)
		numbers, err := registry.Versions(ctx, client.VersionsRequest{Subject: name, Deleted: true})
		if err != nil && !denies(err) {
			return err
		}
		if !inRows && !slices.Contains(numbers, key.Version) {
			continue
		}
		// Its number may have been given to another version by now.
		switch found, err := r.readVersion(ctx, key, row, inRows); {
		case err == nil:
			state.Records = append(state.Records, asRecord(key, found))
		case denies(err) && inRows:
			state.takeAsListed(key, row, again)
		default:
			return fmt.Errorf("%s is listed, but cannot be read: %w", Describe(key), err)
		}
	}
	return nil
}

func (s *State) takeAsListed(key client.RecordKey, row client.Schema, l listing) {
	if !isWhole(row) {
		row.Deleted = !l.live[key]
		s.Notes = append(s.Notes, fmt.Sprintf("The source shows %s only in its list, which may leave out metadata and rules.", Describe(key)))
	}
	s.Records = append(s.Records, asRecord(key, row))
}

func asRecord(key client.RecordKey, row client.Schema) client.Record {
	return client.Record{RecordKey: key, Schema: &client.VersionRecord{
		Content: row.Content, ID: new(row.ID), GUID: row.GUID, Updated: row.Timestamp, Deleted: row.Deleted,
	}}
}

type subjectState struct {
	State
	// denied are the versions that were listed, but not there when asked for.
	denied []client.RecordKey
}

func (r *Registry) readSubject(ctx context.Context, subject string, l listing, progress func(int)) (state subjectState, err error) {
	if state.Records, err = r.subjectSettings(ctx, subject); err != nil {
		return state, err
	}
	// Under an alias, the registry answers with another subject's versions.
	aliased := slices.ContainsFunc(state.Records, func(record client.Record) bool { return record.Config != nil && record.Config.Alias != "" })
	rows := l.rows[subject]
	numbers := slices.Collect(maps.Keys(rows))
	if !aliased {
		registry, name := r.reach(subject)
		listed, err := registry.Versions(ctx, client.VersionsRequest{Subject: name, Deleted: true})
		if err != nil && !denies(err) {
			return state, err
		}
		numbers = append(numbers, listed...)
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		key := versionKey(subject, number)
		row, listed := rows[number]
		earlier := r.earlier.get(key)
		switch {
		case isWhole(row), aliased:
			state.takeAsListed(key, row, l)
		case listed && earlier != nil && *earlier.Schema.ID == row.ID && earlier.Schema.Deleted != l.live[key]:
			state.Records = append(state.Records, *earlier)
		default:
			switch found, err := r.readVersion(ctx, key, row, listed); {
			case denies(err):
				state.denied = append(state.denied, key)
			case err != nil:
				return state, fmt.Errorf("version %d: %w", number, err)
			default:
				state.Records = append(state.Records, asRecord(key, found))
			}
		}
		progress(1)
	}
	return state, nil
}

// readVersion takes a version for soft-deleted only if the registry denies it and then shows it.
func (r *Registry) readVersion(ctx context.Context, key client.RecordKey, row client.Schema, listed bool) (client.Schema, error) {
	registry, name := r.reach(key.Subject)
	request := client.VersionRequest{Subject: name, Version: key.Version}
	found, err := registry.Version(ctx, request)
	if denies(err) || errors.Is(err, client.ErrVersionDeleted) || errors.Is(err, client.ErrSubjectDeleted) {
		request.Deleted = true
		if found, err = registry.Version(ctx, request); err == nil && !found.Deleted {
			// It may have been registered between the two requests.
			request.Deleted = false
			if _, err = registry.Version(ctx, request); contexts.Missing(err) {
				found.Deleted, err = true, nil
			}
		}
	}
	if _, stored := row.Metadata.Property(versionProperty); err == nil && !stored && !isWhole(found) {
		if !listed {
			row, err = registry.SchemaByID(ctx, client.IDRequest{ID: found.ID, Subject: name})
			_, stored = row.Metadata.Property(versionProperty)
			err = unlessMissing(err)
		}
		if !stored {
			found.Metadata = withoutStamp(found.Metadata, key.Version)
		}
	}
	return found, err
}

const versionProperty = "confluent:version"

// withoutStamp drops the version's number, which some registries add as they
// answer: it would give one id other content in each subject.
func withoutStamp(metadata *schema.Metadata, version int) *schema.Metadata {
	if stamp, _ := metadata.Property(versionProperty); stamp != strconv.Itoa(version) {
		return metadata
	}
	delete(metadata.Properties, versionProperty)
	if len(metadata.Properties)+len(metadata.Tags)+len(metadata.Sensitive) == 0 {
		return nil
	}
	return metadata
}
