package registry

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
)

// MostLabels bounds the labels of one version.
const MostLabels = 10

// Label is one pair of a version's metadata. Unlike a schema's metadata it can
// change, and is no part of the content. A key may have several values.
type Label = client.Label

// Labels returns a version's labels, oldest first. The caller must not change the slice.
func (s *Snapshot) Labels(v *Version) []Label {
	if own := s.withUUID(v.UUID); own != nil {
		return s.labels.get(string(own.UUID[:]))
	}
	return nil
}

// AddLabel fails as VersionNotFound, as TooMany or, whatever the mode, as AlreadyExists.
func (r *Registry) AddLabel(ctx context.Context, id uuid.UUID, key, value string) error {
	return r.relabel(ctx, Writer, id, key, value, func(labels []Label, at int, now int64) ([]Label, error) {
		switch {
		case at >= 0:
			return nil, refuse(AlreadyExists, "The version already has the metadata %.200q = %.300q.", key, value)
		case len(labels) >= MostLabels:
			return nil, refuse(TooMany, "The version has %d pairs of metadata, which is the limit.", MostLabels)
		}
		return append(labels, Label{Key: key, Value: value, Created: now}), requireModest("metadata", map[string]string{key: value}, "")
	})
}

// RemoveLabel fails as VersionNotFound or LabelNotFound.
func (r *Registry) RemoveLabel(ctx context.Context, id uuid.UUID, key, value string) error {
	return r.relabel(ctx, Owner, id, key, value, func(labels []Label, at int, _ int64) ([]Label, error) {
		if at < 0 {
			return nil, refuse(LabelNotFound, "The version has no metadata %.200q = %.300q.", key, value)
		}
		return slices.Delete(labels, at, at+1), nil
	})
}

const labelling = "change the metadata of"

// RequireLabeller gives the refusal of a change to a subject's labels, if the caller
// lacks the role, to an API that has found no version to change. The name may be zero.
func (r *Registry) RequireLabeller(ctx context.Context, role Role, name Name) error {
	s := r.snapshot()
	caller := s.callerIn(ctx)
	if name == anySubject {
		return s.authorize(caller, need{role: role, action: labelling, version: new(uuid.New())})
	}
	return s.authorize(caller, onSubject(role, labelling, name))
}

// relabel gives edit a copy of the labels, and the place of the pair among them or -1.
func (r *Registry) relabel(ctx context.Context, role Role, id uuid.UUID, key, value string, edit func(labels []Label, at int, now int64) ([]Label, error)) error {
	// Labels never go stale, so they need no place in a subject's line.
	_, err := write(ctx, r, need{role: role, action: labelling, version: &id}, func(s *Snapshot, work *workbench) (uuid.UUID, []change, error) {
		v, err := s.ByUUID(id, WithoutCustom)
		if err != nil {
			return id, nil, err
		}
		labels := slices.Clone(s.Labels(v))
		at := slices.IndexFunc(labels, func(l Label) bool { return l.Key == key && l.Value == value })
		labels, err = edit(labels, at, work.stamped().millis)
		return id, []change{setLabels{s.withUUID(id).UUID, labels}}, cmp.Or(err, s.requireWritable(v.Subject))
	})
	return err
}
