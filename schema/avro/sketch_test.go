package avro_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/sketch/sketchtest"
)

func TestSketchesKnowThePromotions(t *testing.T) {
	types := strings.Fields(`"null" "boolean" "int" "long" "float" "double" "bytes" "string" ["null","int"] ["float","long"] ["long","float"]
		["null",{"type":"long","logicalType":"time-micros"}] [{"type":"long","logicalType":"time-micros"},"double"]`)
	sketchtest.Run(t, len(types)*len(types), func(seed uint64) (history []schema.Schema) {
		old, now := int(seed)/len(types)%len(types), int(seed)%len(types)
		for _, i := range []int{old, now, now} {
			history = append(history, parse(t, `{"type":"record","name":"R","fields":[{"name":"a","type":`+types[i]+`}]}`))
		}
		return history
	})
}

func TestSketchesChangeNoResult(t *testing.T) {
	sketchtest.Run(t, 100, func(seed uint64) (history []schema.Schema) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		for models := []*model{g.record(2)}; len(history) < 5; {
			next := oneOf(g, models...).clone()
			if at := oneOf(g, next.all()...); at.kind == "record" && g.IntN(2) == 0 {
				g.mutateFields(at)
			} else {
				g.mutate(at)
			}
			if next.wellFormed() {
				history = append(history, parse(t, next.text(true)))
				models = append(models, next)
			} else if len(models) == 1 {
				models[0] = g.record(2)
			}
		}
		return history
	})
}
