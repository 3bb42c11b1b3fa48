package registry

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/stempel-registry/stempel/schema"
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

// revival is all that the verdict on an undeletion depends on.
type revival struct {
	// history is a subject as of one snapshot: any change makes another value.
	history        *subject
	level          schema.Level
	policy         schema.Policy
	groupProperty  string
	validateFields bool
	checkpoint     int
}

// checkRevival walks the history as it would be, and checks each pair that the
// level asks for and that has a returning version in it. A fault between two
// live versions is not this write's doing.
func (r *Registry) checkRevival(ctx context.Context, s *Snapshot, on revival, returns map[*Version]bool) error {
	type line struct{ all, returning []*Version }
	lines := map[group]line{}
	var previous *Version
	for _, v := range on.history.versions {
		if v.Deleted && !returns[v] {
			continue
		}
		key := groupOf(on.groupProperty, v.Schema.Metadata)
		earlier := lines[key]
		step := revivalStep{candidate: v, previous: previous, returning: returns[v]}
		switch {
		case on.level == schema.None:
		case returns[v]:
			step.against = earlier.all
		case on.level.Transitive(), len(earlier.all) > 0 && returns[earlier.all[len(earlier.all)-1]]:
			step.against = earlier.returning
		}
		step.checksNames = on.validateFields && (returns[v] || returns[previous])
		if err := r.checkStep(ctx, s, on, step); err != nil {
			return err
		}
		if earlier.all = append(earlier.all, v); returns[v] {
			earlier.returning = append(earlier.returning, v)
		}
		lines[key], previous = earlier, v
	}
	return nil
}

// revivalStep is one version, held against earlier ones as if it were being registered.
type revivalStep struct {
	candidate, previous *Version
	// against is oldest first.
	against                []*Version
	returning, checksNames bool
}

func (r *Registry) checkStep(ctx context.Context, s *Snapshot, on revival, step revivalStep) error {
	if len(step.against) == 0 && !step.checksNames {
		return nil
	}
	leave, err := r.parser.gate.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	ctx = pastGate(ctx)
	v := step.candidate
	candidate, failure := r.parser.asStored(ctx, s, v.Schema)
	if unreadable(failure) && !step.returning {
		return nil
	} else if failure != nil {
		return failure
	}
	unread := uncompared{}
	result := schema.Check(candidate, func(yield func(schema.Version) bool) {
		for _, old := range slices.Backward(step.against) {
			if old != step.previous && old.Number < on.checkpoint && v.Number >= on.checkpoint && on.level.Transitive() {
				return
			}
			parsed, err := r.parser.forComparing(ctx, s, old.Schema)
			if unreadable(err) {
				if step.returning && (old == step.previous || on.level.Transitive()) && on.level != schema.None {
					unread[old.Number] = true
				}
				continue
			}
			if failure = cmp.Or(failure, err, ctx.Err()); failure != nil || !yield(schema.Version{Number: old.Number, Schema: parsed}) {
				return
			}
		}
	}, schema.Options{Level: on.level, Policy: on.policy, Explain: true})
	if failure != nil {
		return fmt.Errorf("reading the subject's history: %w", failure)
	}
	result = unread.weigh(result, on.policy)
	var faults []schema.Finding
	if step.checksNames {
		faults = slices.DeleteFunc(reservedNameFaults(candidate, v.Schema.Metadata, step.previous), func(f schema.Finding) bool {
			return f.Rule == schema.ReservedNameUsed && !step.returning
		})
	}
	if result.Compatible && len(faults) == 0 {
		return nil
	}
	// There is no suggestion, since a stored version cannot be edited.
	seen := s.For(ctx)
	findings := seen.withhold(schema.Result{Findings: slices.Concat(faults, result.Findings)}, on.history).Findings
	if seen.refersToHidden(v.Schema) {
		findings = []schema.Finding{withheld(findings[0])}
	}
	return &Error{
		Kind:    Incompatible,
		Message: fmt.Sprintf("Undeleting would leave version %d of subject \"%s\" incompatible with an earlier version", v.Number, v.Subject),
		Verdict: &Verdict{
			Result: schema.Result{Findings: findings}, Against: on.history.version(findings[0].Version),
			Format: v.Schema.Format, Level: on.level, ValidateFields: on.validateFields,
		},
	}
}
