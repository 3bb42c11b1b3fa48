package schema_test

import (
	"testing"

	"github.com/stempel-registry/stempel/internal/testcases"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/sketch/sketchtest"
)

// The cases have what the formats' random schemas lack: imports, namespaces and recursion.
func TestSketchesChangeNoResultOfTheCases(t *testing.T) {
	for name, load := range map[string]func(testing.TB) []testcases.Case{"own": testcases.Beyond, "borrowed": testcases.Borrowed} {
		t.Run(name, func(t *testing.T) {
			cases := load(t)
			sketchtest.Run(t, len(cases), func(seed uint64) (history []schema.Schema) {
				c := cases[int(seed)%len(cases)]
				olds, candidate := c.Sources()
				// The newest version is always parsed, so the case's own lie behind one more.
				for _, source := range append(olds, candidate, candidate) {
					history = append(history, parse(t, c.Format, source))
				}
				return history
			})
		})
	}
}
