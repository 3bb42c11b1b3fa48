package schema

import (
	"path"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestWildcardPaths(t *testing.T) {
	for path, want := range map[string]bool{
		"$.card.número": true, "$.card.*": true, "**.número": true, "**": true, "**.*": true, "$.ca?d.n?mero": true, "$.card.número*": true, "$**o": true,
		"*": false, "$.*": false, "*.número": false, "$?card.número": false, "$.card": false, "$.Card.*": false, "$.c[a]rd.*": false, "(": false,
	} {
		tags := (&Metadata{Tags: map[string][]string{path: {"PII", "A"}}}).TagsOf("$.card.número", []string{"PII"})
		if slices.Equal(tags, []string{"A", "PII"}) != want {
			t.Errorf("%s gives %v", path, tags)
		}
	}
}

// FuzzTagPaths holds a path to the standard library's patterns, which have slashes for dots.
func FuzzTagPaths(f *testing.F) {
	f.Add("$.ca?d.*", "$.card.número")
	f.Add("**.n*o", "$.card.número")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		matches := func(pattern string) bool {
			return (&Metadata{Tags: map[string][]string{pattern: {"PII"}}}).TagsOf(name, nil) != nil
		}
		got := matches(pattern)
		if !utf8.ValidString(pattern) || strings.Contains(pattern, "**") || strings.ContainsAny(pattern+name, `/\[`) || strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
			return
		}
		if want, _ := path.Match(strings.ReplaceAll(pattern, ".", "/"), strings.ReplaceAll(name, ".", "/")); got != want || got && !matches("**"+strings.TrimLeft(pattern, "*")) {
			t.Errorf("it matches: %t", got)
		}
	})
}
