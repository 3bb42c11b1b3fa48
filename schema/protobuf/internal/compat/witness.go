package compat

import (
	"bytes"
	"encoding/json"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/stempel-registry/stempel/schema"
)

// probe says where to look for a fault in a message.
type probe struct {
	// at is the pair of messages that holds the fields, of which one may be nil.
	at *visit
	fieldPair
	rival fieldPair
	// value is set if the fault lies with one of the writer's enum values.
	value protoreflect.EnumValueDescriptor
	// reused is set if the number has another meaning for the reader.
	reused bool
}

// probeOf takes the fields or enum values at fault, of which either may be nil.
func probeOf(at *visit, writer, reader protoreflect.Descriptor) probe {
	if _, isEnum := at.writer.(protoreflect.EnumDescriptor); isEnum {
		value, _ := writer.(protoreflect.EnumValueDescriptor)
		return probe{at: at.parent, fieldPair: at.via, value: value}
	}
	return probe{at: at, fieldPair: fieldPair{member{Descriptor: writer}.field(), member{Descriptor: reader}.field()}}
}

func (c *checker) witness(f *fault) *schema.Witness {
	p := probeOf(f.at, f.writer, f.reader)
	p.rival = f.rival
	return c.search(p)
}

// walk is a comparison that was run for the routes that it finds.
type walk struct {
	*checker
	visits map[typePair]*visit
}

// witness is written by the version that last used the claimed number.
func (l *lineage) witness(scope protoreflect.Descriptor, c *claim) *schema.Witness {
	old := c.heldBy.file.Descriptor
	w := l.walks[old]
	if w == nil {
		w = &walk{newChecker(l.candidate.file, old, schema.Comparison{Direction: schema.NewReadsOld, Policy: schema.Strict}), map[typePair]*visit{}}
		w.run()
		for _, at := range w.queue {
			w.visits[at.typePair] = at
		}
		if l.walks == nil {
			l.walks = map[protoreflect.FileDescriptor]*walk{}
		}
		l.walks[old] = w
	}
	at := w.visits[typePair{scopeOf(c.holder.Descriptor), scope}]
	if at == nil {
		return nil
	}
	p := probeOf(at, c.holder.Descriptor, c.Descriptor)
	p.reused = true
	return w.search(p)
}

// search tries small messages until the decoder shows the fault.
func (c *checker) search(p probe) *schema.Witness {
	var route []*visit
	for at := p.at; at != nil; at = at.parent {
		if route = append(route, at); len(route) > mostWitnessLevels {
			return nil
		}
	}
	if len(route) == 0 {
		return nil
	}
	s := sampler{checker: c}
	for _, setting := range s.trials(p) {
		encoded, field := setting, p.writer
		for _, at := range route {
			var except protoreflect.FieldNumber
			if field != nil && len(encoded) > 0 {
				except = field.Number()
			}
			encoded = append(s.least(at.writer.(protoreflect.MessageDescriptor), except, 0), encoded...)
			if field = at.via.writer; field != nil {
				encoded = enclose(field, encoded)
			}
		}
		if s.exhausted() {
			return nil
		}
		if witness := c.confirm(p, route, encoded); witness != nil {
			return witness
		}
	}
	return nil
}

// trials lists encodings of the probed fields; nil leaves them out.
func (s *sampler) trials(p probe) [][]byte {
	switch {
	case p.writer == nil:
		return [][]byte{nil}
	case p.value != nil:
		return [][]byte{number(p.writer, int64(p.value.Number()))}
	}
	trials := s.settings(p.writer)
	if p.rival.writer != nil {
		if rivals := s.values(p.rival.writer); len(rivals) > 0 {
			for i := range trials {
				trials[i] = slices.Concat(trials[i], rivals[0])
			}
		}
		return trials
	}
	if p.reader != nil && p.reader.Enum() != nil && encodingOf(p.writer.Kind()) == varint && (p.writer.Enum() == nil || !p.writer.Enum().IsClosed()) {
		trials = append(trials, number(p.writer, int64(s.factsOf(p.reader.Enum()).firstGap)))
	}
	return append(trials, nil)
}

// confirm returns the witness if the writer can write the message and the
// reader's decoder fails on it or misreads the probed fields.
func (c *checker) confirm(p probe, route []*visit, draft []byte) *schema.Witness {
	root := route[len(route)-1]
	written := dynamicpb.NewMessage(root.writer.(protoreflect.MessageDescriptor))
	if (proto.UnmarshalOptions{Resolver: c.writer.resolver()}).Unmarshal(draft, written) != nil {
		return nil
	}
	encoded, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte{}, written)
	if err != nil {
		return nil
	}
	outcome := c.outcome(p, route, written, encoded)
	if outcome == "" {
		return nil
	}
	// The library varies its spacing from build to build.
	var value bytes.Buffer
	spaced, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(written)
	if err != nil || json.Compact(&value, spaced) != nil {
		return nil
	}
	return &schema.Witness{Type: string(root.writer.FullName()), Value: schema.RawJSON(value.String()), Bytes: encoded, Outcome: outcome}
}

// resolver knows the extensions that the file can see.
func (s *side) resolver() *protoregistry.Types {
	if s.types != nil {
		return s.types
	}
	s.types = new(protoregistry.Types)
	all := side{file: s.file, extensions: map[protoreflect.FullName][]member{}}
	all.collectFile(s.file, map[string]bool{})
	for _, extensions := range all.extensions {
		for _, extension := range extensions {
			// Of two with one number, the first holds, as in the comparison.
			_ = s.types.RegisterExtension(dynamicpb.NewExtensionType(extension.field()))
		}
	}
	return s.types
}

// scopeOf returns the message or enum within which a member has its number.
func scopeOf(d protoreflect.Descriptor) protoreflect.Descriptor {
	if field, ok := d.(protoreflect.FieldDescriptor); ok {
		return field.ContainingMessage()
	}
	return d.Parent()
}
