package registry

import (
	"context"

	"github.com/stempel-registry/stempel/schema"
)

// Rehearsal is what registering some content would come to.
type Rehearsal struct {
	// Number is that of the version that would hold the content, or already does.
	Number   int
	Known    bool
	Warnings []schema.Finding
}

// Rehearse decides a registration and commits nothing. It fails as [Registry.Register]
// would for any fault of the content, but takes only a reader and leaves modes to [Registry.Obstacle].
func (r *Registry) Rehearse(ctx context.Context, subject Name, content Content) (Rehearsal, error) {
	fresh, err := r.Fresh(ctx)
	if err != nil {
		return Rehearsal{}, err
	}
	rehearsal, _, err := authorized(fresh.whole(), r.newWorkbench(ctx), onSubject(Reader, "test compatibility with", subject), func(s *Snapshot, work *workbench) (Rehearsal, []change, error) {
		rehearsal, err := s.rehearse(Registration{Subject: subject, Content: content}, work)
		return rehearsal, nil, err
	})
	return rehearsal, err
}

func (s *Snapshot) rehearse(request Registration, work *workbench) (_ Rehearsal, err error) {
	if request.Content, err = request.tidy(); err != nil {
		return Rehearsal{}, err
	}
	resolved := request
	resolved.Subject = s.resolve(request.Subject)
	registered, changes, err := s.register(request, work)
	if IsKind(err, NotPermitted) && s.requireModeFor(resolved) != nil {
		config := s.EffectiveConfig(resolved.Subject)
		resolved.Normalize = isOn(config.Normalize)
		registered, changes, err = s.registerNew(resolved, config, work)
	}
	if err != nil {
		return Rehearsal{}, err
	}
	return Rehearsal{Number: registered.Number, Known: len(changes) == 0, Warnings: registered.Warnings}, nil
}
