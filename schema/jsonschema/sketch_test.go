package jsonschema

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/sketch/sketchtest"
)

func TestSketchesChangeNoResult(t *testing.T) {
	sketchtest.Run(t, 100, func(seed uint64) (history []schema.Schema) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		for range 4 {
			text := randomSchema(seed, g.IntN(2) == 0)
			if seed%4 > 0 {
				text = fmt.Sprintf(`{"properties":{"a":{"maximum":%s}%s},"additionalProperties":%s}`, g.pick("1", "2", "2"),
					g.pick("", "", `,"b":{"type":"string","default":""}`, `,"b":{"type":"null","default":null}`), g.pick("false", "true", "true"))
			}
			history = append(history, parsed(t, text))
		}
		return history
	})
}
