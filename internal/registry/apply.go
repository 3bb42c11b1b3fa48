package registry

import (
	"context"
	"slices"

	"github.com/stempel-registry/stempel/schema"
)

// Application asks for many subjects to be brought to a state, all or none.
type Application struct {
	// Subjects has each one after those that it refers to. A reference to Latest
	// means the version that the application leaves as the latest.
	Subjects []Desired
	// Delete names subjects to soft-delete.
	Delete []Name
	// DryRun decides and commits nothing, and needs only the role of a reader.
	DryRun bool
	Origin
}

func (a Application) names() (names []Name) {
	for _, desired := range a.Subjects {
		names = append(names, desired.Subject)
	}
	return append(names, a.Delete...)
}

// Desired is what a subject's latest version should hold. A level, policy,
// metadata or rules that it leaves out stay as they are.
type Desired struct {
	Subject Name
	Content
	// Properties are laid over the metadata: the one given, or else the latest version's.
	Properties map[string]string
	Level      schema.Level
	Policy     schema.Policy
}

// Action is what an application does to a subject's versions.
type Action string

// The actions.
const (
	Unchanged Action = "unchanged"
	Created   Action = "new"
	Changed   Action = "changed"
	// Reverted makes the content of an older version the latest again.
	Reverted Action = "reverted"
	Deleted  Action = "deleted"
	Refused  Action = "refused"
	// Blocked could not be checked, because a subject that it refers to is invalid.
	Blocked Action = "blocked"
)

// Step is the outcome for one subject.
type Step struct {
	Subject Name
	Action  Action
	// Before and After are the latest versions. Either may be nil. After a refusal
	// for incompatibility, After is the version that would have been.
	Before, After *Version
	// Level and Policy are set if the application changes them.
	Level, OldLevel   schema.Level
	Policy, OldPolicy schema.Policy
	// Uses names the changed subjects that this one refers to.
	Uses    []Name
	Message string
	// At is where an invalid schema is at fault.
	At         schema.Position
	Findings   []schema.Finding
	Suggestion string
}

// Plan is the outcome of an application.
type Plan struct {
	// Steps has one for each of the application's subjects, in order, then the deletes.
	Steps []Step
	// Users are the subjects outside the application that use one that it changes.
	// They are checked as if they took up the change, and are never written.
	Users []Step
}

// Refused reports whether the plan cannot be applied.
func (p Plan) Refused() bool {
	refused := func(step Step) bool { return step.Action == Refused }
	return slices.ContainsFunc(p.Steps, refused) || slices.ContainsFunc(p.Users, refused)
}

// Apply makes all of an application's changes in one commit, unless the plan that
// it returns is refused. It asks only for the roles that the changes need.
func (r *Registry) Apply(ctx context.Context, request Application) (Plan, error) {
	names := request.names()
	if len(names) == 0 {
		return Plan{}, refuse(InvalidSubject, "The request names no subject.")
	}
	p := &planner{request: request, forking: &r.current.mu}
	if !request.DryRun {
		return writeTo(ctx, r, names, planning(names[0]), p.decide)
	}
	s, err := r.Fresh(ctx)
	if err != nil {
		return Plan{}, err
	}
	plan, _, err := p.decide(s.whole(), r.newWorkbench(ctx))
	return plan, err
}

func planning(name Name) need { return onSubject(Reader, "plan changes to", name) }

// SameButForVersion compares metadata without the version number that the registry may add.
func SameButForVersion(a, b *schema.Metadata) bool {
	return sameMetadata(withoutVersion(a), withoutVersion(b))
}
