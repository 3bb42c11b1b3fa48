package registry

import (
	"context"

	"github.com/stempel-registry/stempel/schema"
)

// search is a submission and a subject, as of one snapshot.
type search struct {
	submission digest
	history    *subject
}

// sighting is a submission that has matched in a subject.
type sighting struct {
	submission digest
	subject    Name
}

// sighted is the version that it matched. The closure shows up a number that was used again.
type sighted struct {
	number  int
	closure digest
}

// matchDefinition returns a live version whose self-contained text has the same
// normalized form as the submission, whatever its metadata and rules. One with the
// very text is preferred, then the newest. A text that has matched is not parsed again.
func (w *workbench) matchDefinition(s *Snapshot, sub submission) (*Version, error) {
	held := s.seen(sub.subject, WithCustom)
	if held == nil {
		return nil, nil
	}
	if v := s.withText(held, sub, w.digested.sum); v != nil || sub.Format == Custom {
		return v, nil
	}
	if w.missed == (search{sub.digest, held}) {
		return nil, nil
	}
	if w.recallOnly {
		return nil, errStale
	}
	seen := sighting{sub.digest, sub.subject}
	if before, ok := w.parser.sightings.Get(seen); ok {
		if v := held.visibleVersion(before.number, LiveOnly); v != nil && v.Schema.closure == before.closure {
			return v, nil
		}
	}
	wanted, err := w.normalForm(s, sub)
	if err != nil {
		return nil, err
	}
	for v := range held.newestFirst(LiveOnly) {
		if v.Schema.Format != sub.Format {
			continue
		}
		form, err := w.parser.normalForm(w.ctx, s, v.Schema)
		if err != nil {
			return nil, err
		}
		if form == wanted {
			w.parser.sightings.Set(seen, sighted{v.Number, v.Schema.closure})
			return v, nil
		}
	}
	w.missed = search{sub.digest, held}
	return nil, nil
}

// withText returns the live version that was submitted, or is stored, as the very text.
func (s *Snapshot) withText(held *subject, sub submission, text digest) *Version {
	for v := range held.bearing(sub.digest) {
		if !v.Deleted && v.submission == sub.digest {
			return v
		}
	}
	for v := range held.bearing(text) {
		if stored := v.Schema; !v.Deleted && stored.Format == sub.Format && len(stored.References) == 0 && stored.prints.canonical == text {
			return v
		}
	}
	return nil
}

func (w *workbench) normalForm(s *Snapshot, sub submission) (digest, error) {
	if form, ok := w.parser.forms.Get(sub.digest); ok {
		return form, nil
	}
	a, err := w.analyse(s, sub)
	if err != nil {
		return digest{}, err
	}
	form := digestOf(a.parsed.Normalized())
	w.parser.forms.Set(sub.digest, form)
	return form, nil
}

// normalForm is zero for a schema that cannot stand alone. It is worked out when
// first needed, so that those who register through Confluent's API do not pay for it.
func (p *parser) normalForm(ctx context.Context, s *Snapshot, stored *Schema) (digest, error) {
	if form, ok := p.forms.Get(stored.closure); ok {
		return form, nil
	}
	parsed, err := p.standingAlone(ctx, s, stored)
	var form digest
	switch {
	case ctx.Err() != nil:
		return form, ctx.Err()
	case err == nil:
		form = digestOf(parsed.Normalized())
	}
	p.forms.Set(stored.closure, form)
	return form, nil
}

// standingAlone parses a schema's self-contained text. It adds nothing to the
// parsed schemas, which a walk through a long history would flush.
func (p *parser) standingAlone(ctx context.Context, s *Snapshot, stored *Schema) (schema.Schema, error) {
	text := stored.Text()
	if len(stored.References) > 0 {
		var err error
		if text, err = p.inlined(ctx, s, stored); err != nil {
			return nil, err
		}
	} else if cached, ok := p.parsed.Get(stored.closure); ok {
		return cached.Schema, nil
	}
	parsed, err := p.parse(ctx, stored.Format, schema.Source{Text: text}, storedOptions)
	return parsed.Schema, err
}
