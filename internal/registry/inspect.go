package registry

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
)

// StoredVersions returns all versions of a subject, soft-deleted and Custom ones
// too, oldest first. A subject that was created without a definition has none. The
// caller must not change the slice.
func (s *Snapshot) StoredVersions(name Name) ([]*Version, error) {
	if name.spellable() {
		if versions := s.seen(s.resolve(name), WithCustom).all(); len(versions) > 0 {
			return versions, nil
		}
	}
	_, _, err := s.locate(name, WithCustom)
	return nil, err
}

// LevelScope returns the scope whose config gives a subject its level. It is not
// found if the level is the server's default.
func (s *Snapshot) LevelScope(name Name) (_ Name, found bool) {
	for _, ancestor := range lineOf(name) {
		if record := s.configs.get(ancestor.String()); record != nil && record.Level != "" {
			return ancestor, true
		}
	}
	return Name{}, false
}

// Referent returns the version that a reference of a schema names, or nil if the
// caller cannot see it.
func (s *Snapshot) Referent(stored *Schema, reference schema.Reference) *Version {
	v, _ := s.target(stored.Context, reference)
	return v
}

// Referrers yields the versions that refer directly to v, soft-deleted or not.
func (s *Snapshot) Referrers(v *Version) iter.Seq[*Version] { return s.referrers.under(v.key()) }

// Submitted returns a version's text as its author wrote it, with its comments.
// For a Protobuf descriptor in base64 it gives the canonical text.
func (r *Registry) Submitted(ctx context.Context, v *Version) Text {
	if !v.hasSource {
		return Text{Text: v.Schema.Text}
	}
	place := sourceKey(v.Created, v.UUID)
	key := textKey{digest: make(digester, 0, 128).text(place).digest(v.submission).sum()}
	text, ok := r.parser.texts.Get(key)
	if !ok {
		if text, ok = r.readSource(ctx, place); !ok {
			return Text{Text: v.Schema.Text, StandIn: true}
		}
		if text = strings.TrimPrefix(text, "\ufeff"); v.Schema.Format == schema.Protobuf && !isPlain(schema.Protobuf, text) {
			text = v.Schema.Text
		}
		r.parser.texts.Set(key, text)
	}
	return Text{Text: text}
}

// CanRead tells whether one version of a subject reads all that another writes, under
// the subject's policy and whatever its level. It fails as InvalidSchema if either
// cannot be parsed.
func (r *Registry) CanRead(ctx context.Context, s *Snapshot, reader, writer *Version) (schema.Result, error) {
	if err := s.For(ctx).requireVisibleReferences(reader.Schema, writer.Schema); err != nil {
		return schema.Result{}, err
	}
	leave, err := r.parser.gate.enter(ctx)
	if err != nil {
		return schema.Result{}, err
	}
	defer leave()
	ctx = pastGate(ctx)
	_, terms := s.TermsOf(reader.Subject)
	newer, older, options := reader, writer, schema.Options{Level: schema.Backward, Policy: terms.Policy}
	if reader.Number < writer.Number {
		newer, older, options.Level = writer, reader, schema.Forward
	}
	candidate, err := r.parser.forComparing(ctx, s, newer.Schema)
	if err != nil {
		return schema.Result{}, err
	}
	earlier, err := r.parser.forComparing(ctx, s, older.Schema)
	if err != nil {
		return schema.Result{}, err
	}
	result := schema.Check(candidate, slices.Values([]schema.Version{{Number: older.Number, Schema: earlier}}), options)
	if options.Level == schema.Forward {
		// A check refuses this under every level, but only the newer reader lacks the message.
		result.Findings = slices.DeleteFunc(result.Findings, func(f schema.Finding) bool { return f.Rule == schema.MessageRemoved })
		result.Compatible = !slices.ContainsFunc(result.Findings, func(f schema.Finding) bool { return f.Severity == schema.Error })
	}
	return result, nil
}
