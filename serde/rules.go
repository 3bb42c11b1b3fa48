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
// one could write a secret in the clear.
func refuseRules(rules *schema.RuleSet, now phase) error {
	if !isForClients(rules) {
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

func isForClients(rules *schema.RuleSet) bool {
	return rules != nil && !slices.Contains([]string{"GATEWAY", "SERVER", "NONE"}, rules.EnableAt)
}
