package serde

import (
	"fmt"
	"slices"

	"github.com/stempel-registry/stempel/schema"
)

// phase is the mode of the rules that apply.
type phase string

const (
	writing phase = "WRITE"
	reading phase = "READ"
)

// refuseRules fails if a client is meant to run a rule in this phase: to skip
// one could write a secret in the clear. Migration rules apply only to a reader
// that asks for another registered version, which a deserializer never does.
func refuseRules(rules *schema.RuleSet, now phase) error {
	if rules == nil || slices.Contains([]string{"GATEWAY", "SERVER", "NONE"}, rules.EnableAt) {
		return nil
	}
	for _, rule := range slices.Concat(rules.DomainRules, rules.EncodingRules) {
		mode := phase(rule.Mode)
		if isForOtherPhase := mode != now && (mode == writing || mode == reading); !rule.Disabled && !isForOtherPhase {
			return fmt.Errorf("%w: %q, of type %q, is enabled", ErrRule, rule.Name, rule.Type)
		}
	}
	return nil
}
