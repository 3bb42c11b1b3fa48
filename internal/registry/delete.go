package registry

import (
	"cmp"
	"context"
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
