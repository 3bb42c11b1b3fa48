package avro_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	peer "github.com/twmb/avro"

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

func FuzzExplain(f *testing.F) {
	for _, c := range slices.Concat(scalarChanges(), unionChanges(), fieldChanges()) {
		f.Add(q(c.writer), q(c.reader))
	}
	f.Fuzz(func(t *testing.T, oldText, newText string) {
		old, oldErr := avro.Parse(schema.Source{Text: oldText}, schema.ParseOptions{Strictness: schema.Stored})
		candidate, err := avro.Parse(schema.Source{Text: newText}, schema.ParseOptions{})
		if oldErr != nil || err != nil {
			return
		}
		for _, level := range []schema.Level{schema.Backward, schema.Forward} {
			for _, finding := range explain(old, candidate, level).Findings {
				if finding.Witness != nil && !json.Valid([]byte(finding.Witness.Value)) {
					t.Fatalf("the witness is no JSON: %s", finding.Witness.Value)
				}
			}
		}
	})
}
