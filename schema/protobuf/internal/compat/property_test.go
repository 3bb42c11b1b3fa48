package compat_test

import (
	"cmp"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

func messagesOf(s schema.Schema) protoreflect.MessageDescriptors {
	return s.(*protobuf.Schema).Descriptor().Messages()
}

func TestVerdictsHoldForRandomChanges(t *testing.T) {
	pairs, err := strconv.Atoi(cmp.Or(os.Getenv("STEMPEL_PAIRS"), "2500"))
	if err != nil {
		t.Fatal(err)
	}
	var refused, witnesses, suggested int
	for seed := range pairs {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		before := g.model()
		after := g.mutate(before)
		for range g.IntN(3) {
			after = g.mutate(after)
		}
		old, now := parse(t, before.String()), parse(t, after.String())
		options := schema.Options{Level: pick(g, schema.Backward, schema.Forward), Policy: schema.Strict, Explain: true}
		writer, reader := messagesOf(old), messagesOf(now)
		if options.Level == schema.Forward {
			writer, reader = reader, writer
		}
		fail := func(what string, detail any) {
			t.Fatalf("seed %d, %s: %s: %+v\n%s\n%s", seed, options.Level, what, detail, before, after)
		}
		result := schema.Check(now, schema.Versions(old), options)
		if result.Compatible {
			for i := range 12 {
				if message := g.message(writer.Get(i%3), 0); !survives(t, message, reader.Get(i%3)) {
					fail("accepted, but this breaks", message)
				}
			}
			continue
		}
		refused++
		for _, f := range result.Findings {
			if f.Severity != schema.Error {
				continue
			}
			if witnesses++; f.Witness == nil {
				fail("no witness", f)
			}
			name := protoreflect.Name(f.Witness.Type)
			fromJSON, fromBytes := dynamicpb.NewMessage(writer.ByName(name)), dynamicpb.NewMessage(writer.ByName(name))
			if protojson.Unmarshal([]byte(f.Witness.Value), fromJSON) != nil || proto.Unmarshal(f.Witness.Bytes, fromBytes) != nil || !proto.Equal(fromJSON, fromBytes) {
				fail("not one message of the writer", f.Witness)
			}
			if survives(t, fromJSON, reader.ByName(name)) {
				fail("false witness", f.Witness)
			}
		}
		if result.Suggestion != "" {
			if suggested++; !schema.Check(parse(t, result.Suggestion), schema.Versions(old), options).Compatible {
				fail("refused suggestion", result.Suggestion)
			}
		}
	}
	t.Logf("%d pairs, %d refused, %d witnesses, %d suggestions", pairs, refused, witnesses, suggested)
}

func survives(t *testing.T, written *dynamicpb.Message, reader protoreflect.MessageDescriptor) bool {
	encoded, err := proto.Marshal(written)
	if err != nil {
		t.Fatal(err)
	}
	read := dynamicpb.NewMessage(reader)
	return proto.Unmarshal(encoded, read) == nil && intact(written, read)
}

// intact is the test's own judge of whether a reader got what was written.
func intact(written, read protoreflect.Message) bool {
	fields, readable := written.Descriptor().Fields(), read.Descriptor().Fields()
	for i := range fields.Len() {
		from := fields.Get(i)
		to, namesake, isSet := readable.ByNumber(from.Number()), readable.ByName(from.Name()), written.Has(from)
		switch {
		case isSet && namesake != nil && namesake != to:
			return false
		case to == nil:
			if isSet && knowsOneof(read.Descriptor(), from.ContainingOneof()) {
				return false
			}
		case isSet && to.HasPresence() && !read.Has(to):
			return false
		case isSet && to.IsMap() && from.Cardinality() != protoreflect.Repeated:
			return false
		case !isSet && (from.Message() != nil || to.Message() != nil || from.IsList() || to.IsList()):
		case !slices.EqualFunc(elements(written, from), elements(read, to), func(w, r protoreflect.Value) bool { return sameValue(w, r, from, to) }):
			return false
		}
	}
	return true
}

func knowsOneof(reader protoreflect.MessageDescriptor, oneof protoreflect.OneofDescriptor) bool {
	if oneof == nil || oneof.IsSynthetic() {
		return false
	}
	for i := range oneof.Fields().Len() {
		if reader.Fields().ByNumber(oneof.Fields().Get(i).Number()) != nil {
			return true
		}
	}
	return reader.Oneofs().ByName(oneof.Name()) != nil
}

func elements(message protoreflect.Message, field protoreflect.FieldDescriptor) []protoreflect.Value {
	var all []protoreflect.Value
	switch value := message.Get(field); {
	case field.IsMap():
		for key, element := range value.Map().Range {
			entry := dynamicpb.NewMessage(field.Message())
			entry.Set(field.MapKey(), key.Value())
			entry.Set(field.MapValue(), element)
			all = append(all, protoreflect.ValueOfMessage(entry))
		}
	case field.IsList():
		for i := range value.List().Len() {
			all = append(all, value.List().Get(i))
		}
	default:
		all = append(all, value)
	}
	return all
}

func sameValue(written, read protoreflect.Value, from, to protoreflect.FieldDescriptor) bool {
	switch {
	case from.Message() != nil && to.Message() != nil:
		return intact(written.Message(), read.Message())
	case from.Message() != nil || to.Message() != nil:
		return to.Kind() == protoreflect.BytesKind
	case from.Enum() != nil && to.Enum() != nil:
		if value := from.Enum().Values().ByNumber(written.Enum()); value != nil {
			if namesake := to.Enum().Values().ByName(value.Name()); namesake != nil && namesake.Number() != read.Enum() {
				return false
			}
		}
	}
	return meaning(written, from, from) == meaning(read, to, from)
}
