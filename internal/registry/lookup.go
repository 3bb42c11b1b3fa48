package registry

import (
	"context"

	"github.com/stempel-registry/stempel/schema"
)

// Lookup asks which version of a subject holds some content.
type Lookup struct {
	Subject Name
	Content
	Digest     TextDigest
	Normalize  bool
	Visibility Visibility
}

// Lookup finds the version in s. An unqualified subject that lacks the content
// is also looked for in the other contexts. A miss says why it is one.
func (r *Registry) Lookup(ctx context.Context, s *Snapshot, request Lookup) (Match, error) {
	var err error
	if request.Content, err = request.tidy(); err != nil {
		return Match{}, err
	}
	s, work := s.For(ctx), r.newWorkbench(ctx)
	work.digested = request.Digest
	request.Subject = s.resolve(request.Subject)
	request.Normalize = request.Normalize || isOn(s.EffectiveConfig(request.Subject).Normalize)
	found, err := work.lookup(s, request)
	if found.Version != nil {
		return found, nil
	}
	for namesake := range s.namesakes(request.Subject) {
		elsewhere := request
		elsewhere.Subject = namesake.name
		// A failure there, such as a reference that is missing there, is just a miss.
		if found, _ := work.lookup(s, elsewhere); found.Version != nil {
			return found, nil
		}
	}
	switch {
	case err != nil:
		return Match{}, err
	case !s.subject(request.Subject).visible(request.Visibility):
		return Match{}, subjectNotFound(request.Subject)
	}
	return Match{}, refuse(SchemaNotFound, "Schema not found. %s", work.explainMiss(s, request))
}

// lookup tries the content as given, and then as a registration would complete it.
func (w *workbench) lookup(s *Snapshot, request Lookup) (Match, error) {
	if isBlank(request.Text) {
		return Match{}, nil
	}
	sub, err := w.submit(s, request.Subject, request.Content, request.Normalize, schema.Stored)
	if err != nil {
		return Match{}, err
	}
	shown := func(v *Version) bool { return request.Visibility.Shows(v.Deleted) }
	found, err := w.match(s, sub, shown)
	if latest := s.subject(request.Subject).version(Latest); err == nil && found.Version == nil && latest != nil {
		sub.Content = sub.inherit(latest, s.EffectiveConfig(request.Subject))
		return w.match(s, sub, shown)
	}
	return found, err
}
