package folder

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// entries gives each file that counts its subjects and references.
func (l *loading) entries() (entries []*Entry) {
	bySubject := map[string]*Entry{}
	for _, s := range l.sources {
		if !s.counts || s.file == nil {
			continue
		}
		for _, subject := range s.subjects() {
			entry := &Entry{
				File: s.file, Name: s.name, Subject: subject, Format: s.format,
				Metadata: (*schema.Metadata)(s.rule.Metadata), Properties: s.rule.properties(), RuleSet: s.rule.Rules.public(),
				Level: schema.Level(s.rule.Level), Policy: schema.Policy(s.rule.Policy),
			}
			other := bySubject[subject]
			if other != nil && other.File == s.file {
				continue
			}
			if other != nil {
				l.faultAt(s.file, 0, "%s and %s would share the subject %.200q: rename one, or set its subject in %s", other.Path, s.path, subject, ManifestName)
			}
			bySubject[subject], s.entries, entries = entry, append(s.entries, entry), append(entries, entry)
		}
	}
	for _, entry := range entries {
		entry.References = l.referencesOf(entry, bySubject)
	}
	return entries
}

// subjects returns qualified names.
func (s *source) subjects() []string {
	names := s.rule.Subjects
	if len(names) == 0 {
		names = slices.Sorted(slices.Values(s.importedAs))
	}
	if len(names) == 0 {
		base := path.Base(s.name)
		// A Mac may store an accent apart from its letter.
		names = []string{norm.NFC.String(strings.TrimSuffix(base, path.Ext(base))) + s.rule.Suffix}
	}
	subjects := make([]string, len(names))
	for i, name := range names {
		subjects[i] = Qualified(name, "."+strings.TrimPrefix(s.rule.Context, "."))
	}
	return subjects
}

// Qualified puts a plain name into a context, such as "." or ".dev".
func Qualified(name, context string) string {
	if !registry.IsQualified(name) {
		name = ":" + context + ":" + name
	}
	return registry.ParseName(name).String()
}

func (l *loading) referencesOf(entry *Entry, bySubject map[string]*Entry) (references []Reference) {
	s, context := l.byPath[entry.Path], registry.ParseName(entry.Subject).Context
	if s.rule.References != nil {
		for _, given := range *s.rule.References {
			r := Reference{Reference: schema.Reference(given)}
			if r.Version == 0 {
				r.Entry = bySubject[Qualified(r.Subject, context)]
			}
			references = append(references, r)
		}
	}
	for _, link := range s.links {
		targets := l.byPath[link.Path].entries
		// Of a file's several subjects, take the one that Confluent's serializers would.
		target := targets[max(0, slices.IndexFunc(targets, func(e *Entry) bool { return e.Subject == Qualified(link.Name, context) }))]
		name := registry.ParseName(target.Subject)
		if name.Context != context || registry.IsQualified(name.Subject) {
			name.Subject = ":" + name.Context + ":" + name.Subject
		}
		references = append(references, Reference{schema.Reference{Name: link.Name, Subject: name.Subject}, target})
	}
	return references
}
