package registry

import (
	"cmp"
	"context"

	"github.com/stempel-registry/stempel/schema"
)

// Rehearsal is what registering some content would come to.
type Rehearsal struct {
	// Number is that of the version that would hold the content, or already does.
	Number   int
	Known    bool
	Warnings []schema.Finding
	// Obstacle is why this caller could not register it now, however sound it is:
	// the caller's grants, or the subject's mode.
	Obstacle error
}

// Rehearse decides a registration and commits nothing. It takes only a reader, and
// fails as [Registry.Register] would for any fault of the content.
func (r *Registry) Rehearse(ctx context.Context, subject Name, content Content) (Rehearsal, error) {
	fresh, err := r.Fresh(ctx)
	if err != nil {
		return Rehearsal{}, err
	}
	decide := authorized(ctx, onSubject(Reader, "test compatibility with", subject), func(s *Snapshot, work *workbench) (Rehearsal, []change, error) {
		rehearsal, err := s.rehearse(Registration{Subject: subject, Content: content}, work)
		return rehearsal, nil, err
	})
	rehearsal, _, err := decide(fresh.whole(), r.newWorkbench(ctx))
	return rehearsal, err
}

func (s *Snapshot) rehearse(request Registration, work *workbench) (_ Rehearsal, err error) {
	if request.Content, err = request.tidy(); err != nil {
		return Rehearsal{}, err
	}
	resolved := request
	resolved.Subject = s.resolve(request.Subject)
	wrongMode := s.requireModeFor(resolved)
	registered, changes, err := s.register(request, work)
	if wrongMode != nil && IsKind(err, NotPermitted) {
		config := s.EffectiveConfig(resolved.Subject)
		resolved.Normalize = isOn(config.Normalize)
		registered, changes, err = s.registerNew(resolved, config, work)
	}
	if err != nil {
		return Rehearsal{}, err
	}
	return Rehearsal{
		Number: registered.Number, Known: len(changes) == 0, Warnings: registered.Warnings,
		Obstacle: cmp.Or(s.authorize(s.callerIn(work.ctx), request.need()), wrongMode),
	}, nil
}
