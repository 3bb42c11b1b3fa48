package registry

import (
	"cmp"
	"context"
	"strings"
)

// Mode says which writes a scope takes.
type Mode string

// The modes.
const (
	ReadWrite Mode = "READWRITE"
	ReadOnly  Mode = "READONLY"
	// ReadOnlyOverride acts as ReadOnly.
	ReadOnlyOverride Mode = "READONLY_OVERRIDE"
	// Import takes schemas with their ids, unchecked.
	Import Mode = "IMPORT"
	// Forward acts as Import, and can only be set for all contexts at once.
	Forward Mode = "FORWARD"
)

func (m Mode) imports() bool { return m == Import || m == Forward }

// ParseMode reads a mode's name in any letter case.
func ParseMode(name string) (Mode, error) {
	switch mode := Mode(strings.ToUpper(name)); mode {
	case ReadWrite, ReadOnly, ReadOnlyOverride, Import, Forward:
		return mode, nil
	}
	return "", refuse(InvalidMode, "Invalid mode %.100q: use READWRITE, READONLY or IMPORT.", name)
}

// EffectiveMode returns the mode that a scope has or inherits.
func (s *Snapshot) EffectiveMode(scope Name) Mode {
	for _, ancestor := range lineOf(scope) {
		if record, ok := s.modes.Get(ancestor.String()); ok {
			return record.mode
		}
	}
	return ReadWrite
}

// Mode returns a scope's own mode.
func (s *Snapshot) Mode(scope Name) (Mode, error) {
	record, ok := s.modes.Get(scope.String())
	if !ok && scope != defaultScope && scope != globalScope {
		return "", refuse(ModeNotSet, "Subject '%s' does not have subject-level mode configured", scope)
	}
	return cmp.Or(record.mode, ReadWrite), nil
}

func (s *Snapshot) requireWritable(scope Name) error {
	if mode := s.EffectiveMode(scope); mode == ReadOnly || mode == ReadOnlyOverride {
		return wrongMode(scope, "is in read-only mode")
	}
	return s.requireOpen()
}

func wrongMode(scope Name, state string) error {
	if scope.isContext() {
		return refuse(NotPermitted, "Context %s %s", scope.Context, state)
	}
	return refuse(NotPermitted, "Subject %s %s", scope, state)
}

func (s *Snapshot) requireUnlockedModes() error {
	if s.settings.LockModes {
		return refuse(NotPermitted, "Mode changes are not allowed (lock-modes).")
	}
	return nil
}

// SetMode sets a scope's mode, or with an empty one removes its record. Without
// force, only a scope with no live version can enter Import, and its
// soft-deleted versions are then deleted for good.
func (r *Registry) SetMode(ctx context.Context, scope Name, mode Mode, force bool) error {
	_, err := write(ctx, r, SettingMode.on(scope).forcing(force && mode == Import), func(s *Snapshot, _ *workbench) (Mode, []change, error) {
		if mode == Forward && scope != globalScope {
			return mode, nil, refuse(InvalidMode, "Forward mode only supported on global level")
		}
		err := cmp.Or(scope.validateScope(s.settings.Limits), s.requireUnlockedModes(), s.requireOpen())
		var changes []change
		if err == nil && mode == Import && !force && s.EffectiveMode(scope) != Import {
			changes, err = s.clearForImport(scope)
		}
		return mode, append(changes, scopedMode{scope, mode}), err
	})
	return err
}

func (s *Snapshot) clearForImport(scope Name) ([]change, error) {
	var deleted []*Version
	for held := range s.subjectsIn(scope) {
		if held.visible(LiveOnly) {
			return nil, refuse(NotPermitted, "Cannot import since found existing subjects")
		}
		deleted = append(deleted, held.versions...)
	}
	return s.purge(deleted), s.requireUnreferenced(deleted, WithDeleted)
}

// DeleteMode removes a scope's record and returns the mode that it had, if any.
// On a context, recursive also removes the records of its subjects.
func (r *Registry) DeleteMode(ctx context.Context, scope Name, recursive bool) (Mode, error) {
	return write(ctx, r, onScope("delete the mode of", scope), func(s *Snapshot, _ *workbench) (Mode, []change, error) {
		previous, err := s.Mode(scope)
		if err != nil && (!recursive || !scope.isContext()) {
			return "", nil, subjectNotFound(scope)
		}
		var changes []change
		for record := range s.modes.under(scope.String()) {
			if record.scope == scope || recursive && record.scope.scope() == scope {
				changes = append(changes, scopedMode{scope: record.scope})
			}
		}
		return previous, changes, cmp.Or(s.requireUnlockedModes(), s.requireOpen())
	})
}
