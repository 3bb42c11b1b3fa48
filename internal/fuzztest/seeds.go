package fuzztest

import (
	"slices"
	"testing"

	"github.com/stempel-registry/stempel/internal/testcases"
	"github.com/stempel-registry/stempel/schema"
)

// Unchanged returns choices that change nothing, and do once a byte is added.
func Unchanged() []byte { return []byte{0x0f, 1, 2, 3} }

// Schemas returns the texts of one format in the project's own cases.
func Schemas(t testing.TB, format schema.Format) (texts []string) {
	for _, c := range testcases.Beyond(t) {
		if c.Format == format {
			texts = append(append(texts, c.History...), c.Candidate)
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// Changes fuzzes pairs of texts that differ a little: the old one is a varied
// seed, and the new one is the old one, varied again.
func Changes(f *testing.F, seeds []string, try func(t *testing.T, old, candidate string)) {
	mixer := NewMixer(seeds...)
	for i, text := range seeds {
		f.Add(text, Unchanged(), append(Unchanged(), byte(i)))
	}
	f.Fuzz(func(t *testing.T, text string, first, second []byte) {
		old := mixer.Vary(text, first)
		candidate := mixer.Vary(old, second)
		defer func() {
			if t.Failed() {
				t.Logf("old: %s\nnew: %s", old, candidate)
			}
		}()
		try(t, old, candidate)
	})
}
