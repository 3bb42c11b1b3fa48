package registry

import (
	"cmp"
	"context"
	"slices"
)

// DeleteVersion deletes a version and returns its number. Only one that is
// already soft-deleted can be deleted permanently.
func (r *Registry) DeleteVersion(ctx context.Context, name Name, number int, permanent bool) (int, error) {
	gone, err := write(ctx, r, onSubject(Owner, "delete from", name), func(s *Snapshot, work *workbench) ([]*Version, []change, error) {
		return s.deleteVersion(name, number, permanent, work)
	})
	if err != nil {
		return 0, err
	}
	return gone[0].Number, nil
}

// deleteVersion, like deleteSubject, also returns the versions that a reference or a mode holds back.
func (s *Snapshot) deleteVersion(name Name, number int, permanent bool, work *workbench) ([]*Version, []change, error) {
	name = s.resolve(name)
	held := s.subject(name)
	v := held.version(number)
	switch {
	case held == nil:
		return nil, nil, subjectNotFound(name)
	case v == nil:
		return nil, nil, versionNotFound(number)
	case v.Deleted && !permanent:
		return nil, nil, refuse(VersionAlreadyDeleted, "Subject '%s' Version %d was soft deleted. Set permanent=true to delete permanently", name, v.Number)
	}
	going := []*Version{v}
	if err := cmp.Or(s.requireWritable(name), s.requireUnreferenced(going, deletionScope(permanent))); err != nil {
		return going, nil, err
	}
	switch {
	case !permanent:
		return going, []change{softDelete(v, work.stamped().millis)}, nil
	case !v.Deleted:
		return nil, nil, refuse(VersionStillLive, "Subject '%s' Version %d was not deleted first before being permanently deleted", name, v.Number)
	}
	return going, s.deleteForGood(held, going), nil
}

// DeleteSubject deletes a subject's versions and returns their numbers. Only
// one that is wholly soft-deleted can be deleted permanently.
func (r *Registry) DeleteSubject(ctx context.Context, name Name, permanent bool) ([]int, error) {
	gone, err := write(ctx, r, Deleting.on(name), Deletion{Subject: name, Permanent: permanent}.decide)
	if err != nil {
		return nil, err
	}
	numbers := make([]int, len(gone))
	for i, v := range gone {
		numbers[i] = v.Number
	}
	return numbers, nil
}

func (s *Snapshot) deleteSubject(name Name, permanent bool) ([]*Version, []change, error) {
	name = s.resolve(name)
	held := s.subject(name)
	going := held.oldestFirst(deletionScope(permanent))
	switch {
	case held == nil:
		return nil, nil, subjectNotFound(name)
	case len(going) == 0:
		return nil, nil, refuse(SubjectAlreadyDeleted, "Subject '%s' was soft deleted. Set permanent=true to delete permanently", name)
	}
	if err := cmp.Or(s.requireWritable(name), s.requireUnreferenced(going, deletionScope(permanent))); err != nil {
		return going, nil, err
	}
	switch {
	case !permanent:
		return going, held.softDeletes(), nil
	case held.visible(LiveOnly):
		return nil, nil, refuse(SubjectStillLive, "Subject '%s' was not deleted first before being permanently deleted", name)
	}
	return going, s.deleteForGood(held, going), nil
}

// deletionScope is the versions that a delete sees, and that can stand in its way.
func deletionScope(permanent bool) Visibility {
	if permanent {
		return WithDeleted
	}
	return LiveOnly
}

func softDelete(v *Version, updated int64) change {
	deleted := *v
	deleted.Deleted, deleted.Updated = true, updated
	return putVersion(&deleted)
}

// deleteForGood purges versions of a subject; its config and mode go with the last.
func (s *Snapshot) deleteForGood(held *subject, going []*Version) []change {
	changes := s.purge(going)
	if len(going) < len(held.versions) || held.name.isContext() {
		return changes
	}
	return append(changes, s.removeSettings(held.name)...)
}

func (s *Snapshot) removeSettings(name Name) (changes []change) {
	if _, set := s.configs.Get(name.String()); set {
		changes = append(changes, setConfig{scope: name})
	}
	if _, set := s.modes.Get(name.String()); set {
		changes = append(changes, scopedMode{scope: name})
	}
	return changes
}

// removeDetails removes a subject's record and its failed versions.
func (s *Snapshot) removeDetails(name Name) []change {
	changes := removeFailures(s.failuresOf(name))
	if s.subjectDetails.get(name.String()) != nil {
		changes = append(changes, setSubjectDetails{name: name})
	}
	return changes
}

// settleDetails removes the details of a subject that loses all its versions. In
// another, it keeps the checkpoint from lying above numbers that will be used again.
func (s *Snapshot) settleDetails(held *subject, goes map[*Version]bool) []change {
	for v := range held.newestFirst(WithDeleted) {
		if goes[v] {
			continue
		}
		if s.checkpoint(held.name) <= v.Number {
			return nil
		}
		lowered := *s.subjectDetails.get(held.name.String())
		lowered.Checkpoint = v.Number
		return []change{setSubjectDetails{held.name, &lowered}}
	}
	return s.removeDetails(held.name)
}

// purge removes versions with what belongs to them, and retires the ids that no
// other version holds. Those of one subject come together.
func (s *Snapshot) purge(going []*Version) []change {
	changes := s.removeVersions(going)
	goes, seen := setOf(going), map[*Schema]bool{}
schemas:
	for i, v := range going {
		if i == 0 || v.Subject != going[i-1].Subject {
			changes = append(changes, s.settleDetails(s.subject(v.Subject), goes)...)
		}
		if seen[v.Schema] {
			continue
		}
		seen[v.Schema] = true
		key := v.Schema.key()
		for holder := range s.holders.of(v.Schema) {
			if !goes[holder] {
				continue schemas
			}
		}
		changes = append(changes, setSchema{key: key}, retireID{key, v.Schema.meaning()})
	}
	return changes
}

func (s *Snapshot) removeVersions(going []*Version) []change {
	var changes []change
	// From the top down, since a subject's last version is the cheapest to take out.
	for _, v := range slices.Backward(going) {
		changes = append(changes, setVersion{subject: v.Subject, number: v.Number})
		if v.hasSource {
			changes = append(changes, setSource{key: sourceKey(v.Created, v.UUID)})
		}
		// Not [Snapshot.Labels]: in an import the UUID may already lead to a successor.
		if s.labels.get(string(v.UUID[:])) != nil {
			changes = append(changes, setLabels{version: v.UUID})
		}
	}
	return changes
}
