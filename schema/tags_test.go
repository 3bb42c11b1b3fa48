package schema

import (
	"slices"
	"testing"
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
