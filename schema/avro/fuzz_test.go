package avro_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	peer "github.com/twmb/avro"

	"github.com/stempel-registry/stempel/internal/fuzztest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/avro"
)

func FuzzParse(f *testing.F) {
	for _, c := range printings {
		f.Add(q(c.text))
	}
	for _, c := range refusals {
		f.Add(q(strings.Replace(c.text, "^", "", 1)))
	}
	for _, c := range append(unionChanges(), fieldChanges()...) {
		f.Add(q(c.reader))
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := avro.Parse(schema.Source{Text: text}, schema.ParseOptions{Strictness: schema.Stored})
		if err != nil {
			return
		}
		again := parseAs(t, schema.Stored, schema.Source{Text: s.Canonical()})
		if again.Canonical() != s.Canonical() || again.Identity() != s.Identity() {
			t.Fatalf("canonical %s became %s", s.Canonical(), again.Canonical())
		}
		normalized := parseAs(t, schema.Stored, schema.Source{Text: s.Normalized()})
		if normalized.Normalized() != s.Normalized() {
			t.Fatalf("normalized %s became %s", s.Normalized(), normalized.Normalized())
		}
		for _, finding := range check(s, normalized, schema.Full).Findings {
			if !strings.HasPrefix(string(finding.Rule), "ALIAS_") {
				t.Fatalf("normalizing changed the meaning: %+v", finding)
			}
		}
		agreeWithPeer(t, text, s.Canonical())
	})
}

// agreeWithPeer has another parser find the same structure in both texts.
func agreeWithPeer(t *testing.T, text, canonical string) {
	before, err := peer.Parse(text)
	if err != nil {
		return
	}
	after, err := peer.Parse(canonical)
	if err != nil {
		t.Fatalf("the peer refuses %s: %v", canonical, err)
	}
	if string(before.Canonical()) != string(after.Canonical()) {
		t.Fatalf("the peer reads %s, not %s", after.Canonical(), before.Canonical())
	}
}

// FuzzVerdict has another implementation resolve each change that is accepted, and decode each witness.
func FuzzVerdict(f *testing.F) {
	var seeds []string
	for _, c := range slices.Concat(scalarChanges(), unionChanges(), fieldChanges()) {
		seeds = append(seeds, q(c.writer), q(c.reader))
	}
	slices.Sort(seeds)
	fuzztest.Changes(f, append(slices.Compact(seeds), fuzztest.Schemas(f, schema.Avro)...), func(t *testing.T, oldText, newText string) {
		old, oldErr := avro.Parse(schema.Source{Text: oldText}, schema.ParseOptions{Strictness: schema.Stored})
		candidate, err := avro.Parse(schema.Source{Text: newText}, schema.ParseOptions{})
		if oldErr != nil || err != nil {
			return
		}
		checkVerdict(t, explain(old, candidate, schema.Backward), old, candidate)
		checkVerdict(t, explain(old, candidate, schema.Forward), candidate, old)
	})
}

func checkVerdict(t *testing.T, result schema.Result, writer, reader *avro.Schema) {
	writing, writerErr := peer.Parse(writer.Portable())
	reading, readerErr := peer.Parse(reader.Portable())
	if writerErr != nil || readerErr != nil {
		return
	}
	// The peer also refuses a decimal with more digits, and changes to a type that no message can hold.
	if _, err := peer.Resolve(writing, reading); result.Compatible && err != nil && !strings.Contains(err.Error(), "decimal precision") && allHaveValues(writer) {
		t.Errorf("accepted, but the peer cannot read %s: %v", writer.Text(), err)
	}
	for _, finding := range result.Findings {
		if finding.Witness == nil {
			continue
		}
		var value any
		if rest, err := writing.Decode(finding.Witness.Bytes, &value); err != nil || len(rest) > 0 || !json.Valid([]byte(finding.Witness.Value)) {
			t.Errorf("%s, %x is no message of %s: %v", finding.Witness.Value, finding.Witness.Bytes, writer.Text(), err)
		}
	}
}

func allHaveValues(s *avro.Schema) bool {
	types, valued := slices.Collect(s.Structure().Types()), map[*schema.Type]bool{}
	for range types {
		for _, t := range types {
			switch t.Kind {
			case schema.KindRecord:
				valued[t] = !slices.ContainsFunc(t.Fields, func(f *schema.Field) bool { return !valued[f.Type] })
			case schema.KindUnion:
				valued[t] = slices.ContainsFunc(t.Branches, func(branch *schema.Type) bool { return valued[branch] })
			default:
				valued[t] = t.Kind != schema.KindEnum || len(t.Symbols) > 0
			}
		}
	}
	return !slices.ContainsFunc(types, func(t *schema.Type) bool { return !valued[t] })
}
