package registry

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// The deletes in this file are for clients that know no soft delete. Each is
// permanent and all or nothing. It fails as Referenced while a version that stays
// refers to one that would go, and as Protected if it would take a version that
// came through an API which has a soft delete.

// PurgeVersions deletes the versions from first to last, and returns the numbers
// that it found. A subject's first version and its checkpoint are Protected.
func (r *Registry) PurgeVersions(ctx context.Context, name Name, first, last int) ([]int, error) {
	return write(ctx, r, onSubject(Owner, "delete from", name), func(s *Snapshot, _ *workbench) ([]int, []change, error) {
		info, err := s.DescribeSubject(name)
		if err != nil {
			return nil, nil, err
		}
		held := s.subject(info.Name)
		start, _ := held.search(first)
		var going []*Version
		var numbers []int
		for _, v := range held.all()[start:] {
			if v.Number > last {
				break
			}
			going, numbers = append(going, v), append(numbers, v.Number)
		}
		switch err := cmp.Or(s.requireWritable(info.Name), s.requirePurgeable(going)); {
		case err != nil || len(going) == 0:
			return nil, nil, err
		case start == 0:
			return nil, nil, refuse(Protected, "Nothing was deleted: version %d is the first of subject '%s', and only goes with the subject.", numbers[0], info.Name)
		case slices.Contains(numbers, info.Checkpoint):
			return nil, nil, refuse(Protected, "Nothing was deleted: version %d is the checkpoint of subject '%s'. Move the checkpoint first.", info.Checkpoint, info.Name)
		}
		return numbers, s.purge(going), nil
	})
}

// PurgeSubject deletes a subject that [Snapshot.DescribeSubject] finds, with all
// that belongs to it.
func (r *Registry) PurgeSubject(ctx context.Context, name Name) error {
	_, err := write(ctx, r, onSubject(Owner, "delete", name), func(s *Snapshot, _ *workbench) (Name, []change, error) {
		name, _, err := s.locate(name, WithoutCustom)
		if err != nil {
			return name, nil, err
		}
		changes, err := s.purgeSubjects([]Name{name})
		return name, append(changes, s.removeSettings(name)...), err
	})
	return err
}

// PurgeContext deletes a context with its subjects, Custom ones too, and every
// config and mode in it. The default context is Protected.
func (r *Registry) PurgeContext(ctx context.Context, name string) error {
	scope := Name{Context: name}
	_, err := write(ctx, r, onScope("delete", scope), func(s *Snapshot, _ *workbench) (Name, []change, error) {
		if name == DefaultContext {
			return scope, nil, refuse(Protected, "The default context (%s) cannot be deleted.", DefaultContextName)
		}
		if err := cmp.Or(s.requireContext(name), s.requireWritable(scope)); err != nil {
			return scope, nil, err
		}
		// Confluent's API can register under the empty name, which is the scope's.
		changes, err := s.purgeSubjects(slices.AppendSeq([]Name{scope}, s.namesIn(name)))
		s.configs.Ascend(scope.String(), func(key string, _ *Config) bool {
			inside := strings.HasPrefix(key, scope.String())
			if inside {
				changes = append(changes, setConfig{scope: ParseName(key)})
			}
			return inside
		})
		for record := range s.modes.under(scope.String()) {
			changes, err = append(changes, scopedMode{scope: record.scope}), cmp.Or(err, s.requireWritable(record.scope))
		}
		return scope, append(changes, s.leaveContext(name)...), err
	})
	return err
}

func (s *Snapshot) purgeSubjects(names []Name) ([]change, error) {
	var going []*Version
	var changes []change
	for _, name := range names {
		if err := s.requireWritable(name); err != nil {
			return nil, err
		}
		held := s.subject(name)
		if going = append(going, held.all()...); held == nil {
			changes = append(changes, s.removeDetails(name)...)
		}
		for _, v := range slices.Backward(s.customs.get(name.String()).all()) {
			changes = append(changes, setCustom{subject: name, number: v.Number})
		}
	}
	if err := s.requirePurgeable(going); err != nil {
		return nil, err
	}
	return append(changes, s.purge(going)...), nil
}

func (s *Snapshot) requirePurgeable(going []*Version) error {
	for _, v := range going {
		if v.API != GlueAPI && v.API != AzureAPI {
			return refuse(Protected, "Nothing was deleted: version %d of subject '%s' was registered through the Confluent API, and can only be deleted through it.", v.Number, v.Subject)
		}
	}
	return s.requireUnreferenced(going, WithDeleted)
}
