package registry

import (
	"cmp"
	"context"
)

// Undeletion asks for soft-deleted versions to be live again.
type Undeletion struct {
	Subject Name
	// Version is a number, or 0 for all that are soft-deleted.
	Version int
	// Force skips the compatibility check.
	Force bool
}

// Undelete brings versions back, all or none, with their numbers, ids and UUIDs.
// It returns them oldest first.
func (r *Registry) Undelete(ctx context.Context, request Undeletion) ([]*Version, error) {
	// passed is the grounds on which the check last passed, for the writer to recall.
	var passed revival
	return write(ctx, r, onSubject(Owner, "undelete", request.Subject).forcing(request.Force), func(s *Snapshot, work *workbench) ([]*Version, []change, error) {
		name := s.resolve(request.Subject)
		held := s.subject(name)
		coming, err := held.softDeleted(name, request.Version)
		if err != nil {
			return nil, nil, err
		}
		returns := setOf(coming)
		if err := cmp.Or(s.For(ctx).requireVisibleReferences(schemasOf(coming)...), s.requireWritable(name), s.requireTargetsOf(coming, returns)); err != nil {
			return nil, nil, err
		}
		config := s.EffectiveConfig(name)
		on := revival{held, config.Level, cmp.Or(config.Policy, s.settings.Policy), config.Group, isOn(config.ValidateFields), s.checkpoint(name)}
		if !request.Force && on != passed {
			if work.recallOnly {
				return nil, nil, errStale
			}
			if err := r.checkRevival(ctx, s, on, returns); err != nil {
				return nil, nil, err
			}
			passed = on
		}
		revived, changes := make([]*Version, len(coming)), make([]change, len(coming))
		for i, v := range coming {
			live := *v
			// The feed knows an undeleted version by its two times, whatever the clock says.
			live.Deleted, live.Updated = false, max(work.stamped().millis, v.Created+1)
			revived[i], changes[i] = &live, putVersion(&live)
		}
		return revived, changes, nil
	})
}

// softDeleted returns the version with a number, or for 0 all that are soft-deleted.
func (s *subject) softDeleted(name Name, number int) ([]*Version, error) {
	if s == nil {
		return nil, subjectNotFound(name)
	}
	if number == 0 {
		if all := s.oldestFirst(DeletedOnly); len(all) > 0 {
			return all, nil
		}
		return nil, refuse(SubjectStillLive, "Subject '%s' has no soft-deleted version.", name)
	}
	switch v := s.version(number); {
	case v == nil:
		return nil, versionNotFound(number)
	case !v.Deleted:
		return nil, refuse(VersionStillLive, "Version %d of subject '%s' is not deleted.", v.Number, name)
	default:
		return []*Version{v}, nil
	}
}

// requireTargetsOf refuses to let a version return while one that it refers to stays deleted.
func (s *Snapshot) requireTargetsOf(coming []*Version, returns map[*Version]bool) error {
	for _, v := range coming {
		for _, reference := range v.Schema.References {
			target, err := s.target(v.Subject.Context, reference)
			if err != nil {
				return err
			}
			if target.Deleted && !returns[target] {
				return refuse(InvalidSchema, "Version %d of subject '%s' refers to version %d of subject '%s', which is deleted. Undelete that first.",
					v.Number, v.Subject, target.Number, target.Subject)
			}
		}
	}
	return nil
}
