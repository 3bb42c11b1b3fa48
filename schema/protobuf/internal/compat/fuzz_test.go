package compat_test

import (
	"math/rand/v2"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/internal/fuzztest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

// FuzzVerdict has a real decoder read messages across each change that is accepted.
func FuzzVerdict(f *testing.F) {
	seeds := fuzztest.Schemas(f, schema.Protobuf)
	for seed := range uint64(40) {
		seeds = append(seeds, (&generator{Rand: rand.New(rand.NewPCG(seed, 0))}).model().String())
	}
	fuzztest.Changes(f, seeds, func(t *testing.T, oldText, newText string) {
		old, oldErr := protobuf.Parse(schema.Source{Text: oldText}, schema.ParseOptions{Strictness: schema.Stored})
		now, err := protobuf.Parse(schema.Source{Text: newText}, schema.ParseOptions{})
		if oldErr != nil || err != nil {
			return
		}
		for level, sides := range map[schema.Level][2]schema.Schema{schema.Backward: {old, now}, schema.Forward: {now, old}} {
			if schema.Check(now, schema.Versions(old), schema.Options{Level: level, Policy: schema.Strict, Explain: true}).Compatible {
				readAcross(t, level, messagesOf(sides[0]), messagesOf(sides[1]))
			}
		}
	})
}

func readAcross(t *testing.T, level schema.Level, writers, readers protoreflect.MessageDescriptors) {
	g := &generator{Rand: rand.New(rand.NewPCG(1, 1))}
	for i := range 4 * writers.Len() {
		writer := writers.Get(i / 4)
		message, reader := g.message(writer, 0), readers.ByName(writer.Name())
		if _, err := proto.Marshal(message); err == nil && reader != nil && !survives(t, message, reader) {
			t.Fatalf("%s is accepted, but this %s breaks: %v", level, writer.Name(), message)
		}
	}
}
