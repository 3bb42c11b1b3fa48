package jsonschema

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/fuzztest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// FuzzVerdict holds the checker and our validator to another validator.
func FuzzVerdict(f *testing.F) {
	seeds := fuzztest.Schemas(f, schema.JSON)
	for seed := range uint64(20) {
		seeds = append(seeds, randomSchema(seed, false))
	}
	values := &generator{Rand: rand.New(rand.NewPCG(1, 1))}
	messages := make([]string, 40)
	for i := range messages {
		messages[i] = values.value(3)
	}
	fuzztest.Changes(f, seeds, func(t *testing.T, oldText, newText string) {
		old, oldTakes := withValidator(oldText)
		candidate, newTakes := withValidator(newText)
		if old == nil || candidate == nil {
			return
		}
		breaks := map[schema.Level]func(string) bool{
			schema.Backward: func(message string) bool { return oldTakes(message) && !newTakes(message) },
			schema.Forward:  func(message string) bool { return newTakes(message) && !oldTakes(message) },
		}
		tried, accepted := messages[:len(messages):len(messages)], []schema.Level{}
		for _, level := range []schema.Level{schema.Backward, schema.Forward} {
			result := schema.Check(candidate, schema.Versions(old), schema.Options{Level: level, Policy: schema.Strict, Explain: true})
			if result.Compatible {
				accepted = append(accepted, level)
			}
			for _, finding := range result.Findings {
				if w := finding.Witness; w != nil {
					if tried = append(tried, string(w.Value)); !breaks[level](string(w.Value)) {
						t.Errorf("%s: %s does not show %s", level, w.Value, finding.Message)
					}
				}
			}
		}
		for _, message := range tried {
			for _, level := range accepted {
				if breaks[level](message) {
					t.Fatalf("%s is accepted, but %s breaks", level, message)
				}
			}
			checkMessage(t, candidate, message, newTakes(message))
		}
	})
}

// hugeNumber finds a size that overflows in the other implementation, or an exponent that it would write out.
var hugeNumber = regexp.MustCompile(`(Length|Items|Properties|Contains)"\s*:\s*(\d{19}|[\d.]+[eE])|\d[eE][-+]?\d{4}`)

// withValidator returns nil unless both we and the other implementation can validate with the text.
func withValidator(text string) (*Schema, func(string) bool) {
	s, err := Parse(schema.Source{Text: text}, schema.ParseOptions{})
	if err != nil || hugeNumber.MatchString(text) || !hasLateDraft(s.tree) && hasLateKeywordBesideRef(s.tree) {
		return nil, nil
	}
	if _, err := s.validator(); err != nil || strings.Contains(strings.ToLower(text), "ref") && mayLoop(s.graph.Root, map[*model.Term]bool{}) {
		return nil, nil
	}
	takes, err := validator(s)
	if err != nil {
		return nil, nil
	}
	return s, takes
}

func hasLateDraft(root *jsontree.Node) bool {
	draft := root.Get("$schema")
	return draft != nil && strings.Contains(draft.Text, "/draft/20")
}

// hasLateKeywordBesideRef finds what drafts 6 and 7 ignore, and the other implementation applies.
func hasLateKeywordBesideRef(n *jsontree.Node) bool {
	return slices.ContainsFunc(n.Items, hasLateKeywordBesideRef) || slices.ContainsFunc(n.Members, func(m jsontree.Member) bool {
		return slices.Contains([]string{"const", "contains", "propertyNames", "if"}, m.Key) && n.Get("$ref") != nil || hasLateKeywordBesideRef(m.Value)
	})
}

// mayLoop finds the true that stands for a schema that applies itself to the same value,
// whose meaning the specification leaves open.
func mayLoop(t *model.Term, seen map[*model.Term]bool) bool {
	seen[t] = true
	return slices.ContainsFunc(t.Args, func(arg *model.Term) bool {
		return t.Op <= model.Not && arg == t.Graph.True || !seen[arg] && mayLoop(arg, seen)
	})
}

func checkMessage(t *testing.T, s *Schema, message string, valid bool) {
	if err := s.Validate([]byte(message)); valid != (err == nil) {
		t.Fatalf("the new schema's validator says of %s: %v", message, err)
	}
	if defaults := s.Defaults(); defaults != nil {
		if filled, err := defaults.Fill([]byte(message)); err != nil || !json.Valid(filled) {
			t.Fatalf("%s is filled as %s: %v", message, filled, err)
		}
	}
}
