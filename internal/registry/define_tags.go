package registry

import (
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
)

// exposure is the outcome of comparing a definition with the latest version.
type exposure struct {
	submission digest
	latest     *Schema
	// field is one that would no longer be encrypted, or empty.
	field string
}

// requireStillEncrypted refuses a definition that keeps an encrypted field but
// not its tag. Its sender cannot see the rule, and often makes the text from a class.
func (w *workbench) requireStillEncrypted(s *Snapshot, sub submission) error {
	latest := s.subject(sub.subject).version(Latest)
	if latest == nil {
		return nil
	}
	var tags []string
	for _, rule := range latest.Schema.Rules.All() {
		if !rule.Disabled && strings.EqualFold(rule.Type, "ENCRYPT") {
			tags = append(tags, rule.Tags...)
		}
	}
	if tags == nil {
		return nil
	}
	if known := w.exposed; known == nil || known.submission != sub.digest || known.latest != latest.Schema {
		if w.recallOnly {
			return errStale
		}
		before, err := w.parser.forComparing(w.ctx, s, latest.Schema)
		if err != nil {
			return err
		}
		after, err := w.analyse(s, sub)
		if err != nil {
			return err
		}
		w.exposed = &exposure{sub.digest, latest.Schema, untaggedField(before.Structure(), after.parsed.Structure(), latest.Schema.Metadata.Tagger(), tags)}
	}
	if w.exposed.field == "" {
		return nil
	}
	return refuse(InvalidRules, "Version %d encrypts the field %.300q by a tag that this schema lacks, so it would be sent in the clear. "+
		"Keep the tag in the text, or make this change through Confluent's API.", latest.Number, w.exposed.field)
}

// untaggedField returns a field of both structures that has one of the tags only in the first.
func untaggedField(before, after *schema.Structure, tagger schema.Tagger, tags []string) string {
	isTagged := func(fullName string, field *schema.Field) bool {
		return slices.ContainsFunc(tagger.TagsOf(fullName, field.Tags), func(tag string) bool { return slices.Contains(tags, tag) })
	}
	was := map[string]bool{}
	for fullName, field := range before.Fields() {
		was[fullName] = was[fullName] || isTagged(fullName, field)
	}
	for fullName, field := range after.Fields() {
		if isTagged(fullName, field) {
			delete(was, fullName)
		}
	}
	for fullName := range after.Fields() {
		if was[fullName] {
			return fullName
		}
	}
	return ""
}
