package schema

import (
	"regexp"
	"slices"
	"strings"
)

// TagsOf returns a field's inline tags and those of every path in m.Tags that
// matches its full name, sorted and each once. A nil Metadata adds none. For many
// fields, use [Metadata.Tagger].
func (m *Metadata) TagsOf(fullName string, inline []string) []string {
	return m.Tagger().TagsOf(fullName, inline)
}

// Tagger holds the paths of a [Metadata]'s tags, ready to match. It is safe for
// concurrent use, and the zero value adds no tags.
type Tagger struct {
	exact    map[string][]string
	patterns []tagPattern
}

type tagPattern struct {
	path *regexp.Regexp
	tags []string
}

// Tagger prepares the paths of m.Tags. In a path, ? stands for one character and
// * for any number within a name, and ** for any number across dots.
func (m *Metadata) Tagger() Tagger {
	if m == nil {
		return Tagger{}
	}
	tagger := Tagger{exact: m.Tags}
	for path, tags := range m.Tags {
		if !strings.ContainsAny(path, "*?") {
			continue
		}
		// Only a path of megabytes does not compile.
		if compiled, err := regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(path, ""))) + "$"); err == nil {
			tagger.patterns = append(tagger.patterns, tagPattern{compiled, tags})
		}
	}
	return tagger
}

// wildcards translates a quoted path. Confluent's clients read **.* as **.
var wildcards = strings.NewReplacer(`\*\*\.\*`, `.*`, `\*\*`, `.*`, `\*`, `[^.]*`, `\?`, `[^.]`)

// TagsOf returns the inline tags and those of every matching path, sorted and
// each once.
func (t Tagger) TagsOf(fullName string, inline []string) []string {
	tags := slices.Concat(inline, t.exact[fullName])
	for _, pattern := range t.patterns {
		if pattern.path.MatchString(fullName) {
			tags = append(tags, pattern.tags...)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}
