package registry

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
)

// TagChange edits the inline tags of a text before it is registered.
type TagChange struct {
	Add, Remove []schema.TaggedEntity
	// Propagate copies the latest version's tags to the places that the text still has.
	Propagate bool
}

func (c TagChange) edits() bool { return len(c.Add)+len(c.Remove) > 0 }

// Retagging asks for a new version that is a live one with other tags, metadata or rules.
type Retagging struct {
	Subject Name
	// Version is a number or Latest. NewVersion, unless 0, must be the next number.
	Version, NewVersion int
	Tags                TagChange
	// Metadata replaces the version's own. Without Rules, the latest version's hold.
	Metadata *schema.Metadata
	Rules    *schema.RuleSet
	// MergeRules and then RemoveRules change the rules of the version before the new one.
	MergeRules  *schema.RuleSet
	RemoveRules []string
	Origin
}

// Retag adds a version that is stamped with its number. It is checked like any other.
func (r *Registry) Retag(ctx context.Context, request Retagging) (Registered, error) {
	return write(ctx, r, onSubject(Writer, "edit the tags of", request.Subject), func(s *Snapshot, work *workbench) (Registered, []change, error) {
		registration, err := request.registration(s.For(ctx))
		if err != nil {
			return Registered{}, nil, err
		}
		return s.register(registration, work)
	})
}

func (r Retagging) registration(s *Snapshot) (Registration, error) {
	name := s.resolve(r.Subject)
	v, err := s.Version(r.Subject, r.Version, LiveOnly)
	if err != nil {
		return Registration{}, err
	}
	held, content := s.subject(name), v.Schema.Content()
	if v.Subject.Context != name.Context {
		content.References = v.Schema.QualifiedReferences()
	}
	content.Metadata = withoutVersion(cmp.Or(r.Metadata, content.Metadata))
	if content.Rules, err = r.rules(held); err != nil {
		return Registration{}, err
	}
	number := cmp.Or(max(r.NewVersion, 0), held.nextNumber())
	if latest := held.version(Latest); r.NewVersion <= 0 && latest != nil {
		if _, stamped := latest.Schema.Metadata.Property(versionProperty); stamped {
			// A request that is sent twice then adds one version.
			number = Latest
		}
	}
	content, err = content.tidy()
	return Registration{Subject: r.Subject, Content: content, Version: number, Tags: r.Tags, Origin: r.Origin}, err
}

func (r Retagging) rules(held *subject) (*schema.RuleSet, error) {
	if r.MergeRules == nil && len(r.RemoveRules) == 0 {
		return r.Rules, nil
	}
	if r.Rules != nil {
		return nil, refuse(InvalidRules, "ruleSet cannot be combined with rulesToMerge or rulesToRemove.")
	}
	rules := &schema.RuleSet{}
	if previous := cmp.Or(held.version(max(r.NewVersion-1, 0)), held.version(Latest)); previous != nil {
		rules = overlayRules(rules, previous.Schema.Rules)
	}
	rules = overlayRules(rules, r.MergeRules)
	removed := sortedSet(r.RemoveRules)
	for _, list := range []*[]schema.DataRule{&rules.MigrationRules, &rules.DomainRules, &rules.EncodingRules} {
		*list = slices.DeleteFunc(*list, func(rule schema.DataRule) bool {
			_, found := slices.BinarySearchFunc(removed, rule.Name, schema.CompareUTF16)
			return found
		})
	}
	return rules, nil
}

// retagged is the text that a request's tag change made of a submission.
type retagged struct {
	submission digest
	// donor is the schema whose tags were propagated, if any.
	donor *Schema
	text  string
}

// applyTags returns the request with its tag change made in the text.
func (w *workbench) applyTags(s *Snapshot, request Registration) (Registration, error) {
	var donor *Schema
	if latest := s.subject(request.Subject).version(Latest); latest != nil && request.ID == nil {
		if isBlank(request.Text) {
			request.Format, request.Text, request.References = latest.Schema.Format, latest.Schema.Text(), latest.Schema.References
		}
		if request.Tags.Propagate && latest.Schema.Format == request.Format {
			donor = latest.Schema
		}
	}
	if request.Tags.edits() && request.Version == 0 && request.ID == nil {
		request.Version = Latest
	}
	sub, err := w.submit(s, request.Subject, request.Content, false, schema.Stored)
	if err != nil {
		return request, err
	}
	if known := w.retagged; known == nil || known.submission != sub.digest || known.donor != donor {
		if w.recallOnly {
			return request, errStale
		}
		text, err := w.retag(s, sub, donor, request.Tags)
		if err != nil {
			return request, err
		}
		w.retagged = &retagged{sub.digest, donor, text}
	}
	request.Text = w.retagged.text
	return request, nil
}

func (w *workbench) retag(s *Snapshot, sub submission, donor *Schema, change TagChange) (string, error) {
	var edits schema.TagEdits
	if donor != nil {
		if err := s.For(w.ctx).requireVisibleReferences(donor); err != nil {
			return "", err
		}
		parsed, err := w.parser.forComparing(w.ctx, s, donor)
		if err != nil {
			return "", err
		}
		edits.Add(parsed.InlineTags()...)
	}
	edits.Add(change.Add...)
	if edits.Remove(change.Remove...); len(edits.Pending()) == 0 {
		return sub.Text, nil
	}
	a, err := w.analyse(s, sub)
	if err != nil {
		return "", err
	}
	leave, err := w.parser.gate.enter(w.ctx)
	if err != nil {
		return "", err
	}
	defer leave()
	text, err := a.parsed.Retag(&edits)
	if err != nil {
		return "", refuse(InvalidSchema, "Invalid schema: %v", err)
	}
	for _, entity := range slices.Concat(change.Add, change.Remove) {
		if edits.IsPending(entity) {
			return "", noPlaceForTags(entity, sub.Format)
		}
	}
	return text, nil
}

var tagPathForms = map[schema.Format]string{
	schema.Avro: "namespace.Record.field", schema.Protobuf: "Message.field", schema.JSON: "object.address.object.street",
}

func noPlaceForTags(entity schema.TaggedEntity, format schema.Format) error {
	kind := "field"
	if entity.IsRecord {
		kind = "record"
	}
	return refuse(InvalidSchema, "No matching path %.300q found in the schema: its own text has no such %s. A field's path looks like %s.",
		strings.TrimPrefix(entity.Path, "."), kind, tagPathForms[format])
}
