package registry

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/stempel-registry/stempel/schema"
)

// mostRevivalBytes bounds the text of the pairs that a transitive level asks for,
// whose number grows with the square of the versions that return.
const mostRevivalBytes = 1 << 30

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

// checkRevival checks each pair that the level asks for and that has a returning
// version in it. A fault between two live versions is not this write's doing.
func (r *Registry) checkRevival(ctx context.Context, s *Snapshot, on revival, returns map[*Version]bool) error {
	steps := on.steps(returns)
	if on.level.Transitive() {
		pairs, size := 0, 0
		for _, step := range steps {
			pairs, size = pairs+len(step.against), size+len(step.against)*step.candidate.Schema.TextBytes()
		}
		if size > mostRevivalBytes {
			return on.refusal("Undeleting is too much to check", steps[0].candidate, schema.Finding{
				Rule: schema.Undecided, Severity: schema.Error,
				Message: fmt.Sprintf("%s asks for %d pairs of versions to be compared, which is past the limit of %d bytes of text.", on.level, pairs, mostRevivalBytes),
				Advice:  "Undelete the versions one by one, or skip the check with force.",
			})
		}
	}
	for _, step := range steps {
		if err := r.checkStep(ctx, s, on, step); err != nil {
			return err
		}
	}
	return nil
}

func (on revival) refusal(message string, candidate *Version, findings ...schema.Finding) error {
	return &Error{Kind: Incompatible, Message: message, Verdict: &Verdict{
		Result: schema.Result{Findings: findings}, Against: on.history.version(findings[0].Version),
		Format: candidate.Schema.Format, Level: on.level, ValidateFields: on.validateFields,
	}}
}

// steps walks the history as it would be.
func (on revival) steps(returns map[*Version]bool) (steps []revivalStep) {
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
		if on.level.Transitive() && v.Number >= on.checkpoint {
			first := sort.Search(len(step.against), func(i int) bool { return step.against[i].Number >= on.checkpoint || step.against[i] == previous })
			step.against = step.against[first:]
		}
		if step.checksNames = on.validateFields && (returns[v] || returns[previous]); step.checksNames || len(step.against) > 0 {
			steps = append(steps, step)
		}
		if earlier.all = append(earlier.all, v); returns[v] {
			earlier.returning = append(earlier.returning, v)
		}
		lines[key], previous = earlier, v
	}
	return steps
}

// revivalStep is one version, held against earlier ones as if it were being registered.
type revivalStep struct {
	candidate, previous *Version
	// against is oldest first.
	against                []*Version
	returning, checksNames bool
}

func (r *Registry) checkStep(ctx context.Context, s *Snapshot, on revival, step revivalStep) error {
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
	options := schema.Options{Level: on.level, Policy: on.policy, Explain: true}
	result, unread, err := r.parser.compare(ctx, s, candidate, options, earlierVersions{
		newestFirst: (&subject{versions: step.against}).newestFirst(WithDeleted), coveredOnly: true,
	})
	if err != nil {
		return err
	}
	if step.returning {
		result = unread.weigh(result, on.policy)
	}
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
	return on.refusal(fmt.Sprintf("Undeleting would leave version %d of subject \"%s\" incompatible with an earlier version", v.Number, v.Subject), v, findings...)
}
