package registry

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/schema"
)

const longestRuleName = 256

var (
	ruleName       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_][\pL\p{Nd}_-]*$`) })
	ruleKinds      = []string{"TRANSFORM", "CONDITION"}
	migrationModes = []string{"UPDOWN", "UPGRADE", "DOWNGRADE"}
	messageModes   = []string{"WRITEREAD", "WRITE", "READ"}
	environments   = []string{"ALL", "CLIENT", "GATEWAY", "SERVER", "NONE"}
)

// TidyRule returns a rule with defaults filled in, its tags sorted, and nil for whatever is empty.
func TidyRule(rule schema.DataRule) schema.DataRule {
	rule.Kind, rule.Mode, rule.Tags = cmp.Or(rule.Kind, ruleKinds[0]), cmp.Or(rule.Mode, messageModes[0]), sortedSet(rule.Tags)
	if len(rule.Params) == 0 {
		rule.Params = nil
	}
	return rule
}

// tidyRules validates a rule set and returns a copy with tidy rules.
func tidyRules(set *schema.RuleSet) (*schema.RuleSet, error) {
	if set == nil {
		return nil, nil
	}
	if set.EnableAt != "" && !slices.Contains(environments, set.EnableAt) {
		return nil, refuse(InvalidRules, "Invalid rule set: enableAt must be one of %s.", strings.Join(environments, ", "))
	}
	tidied := &schema.RuleSet{EnableAt: set.EnableAt}
	names := map[string]bool{}
	for _, list := range []struct {
		given []schema.DataRule
		into  *[]schema.DataRule
		modes []string
	}{
		{set.MigrationRules, &tidied.MigrationRules, migrationModes},
		{set.DomainRules, &tidied.DomainRules, messageModes},
		{set.EncodingRules, &tidied.EncodingRules, messageModes},
	} {
		for _, rule := range list.given {
			rule = TidyRule(rule)
			if fault := ruleFault(rule, list.modes, names); fault != "" {
				return nil, refuse(InvalidRules, "Invalid rule %.300q: %s.", rule.Name, fault)
			}
			names[rule.Name] = true
			*list.into = append(*list.into, rule)
		}
	}
	return tidied, nil
}

// ruleFault takes the modes of the rule's list, the two-way one first.
func ruleFault(rule schema.DataRule, modes []string, taken map[string]bool) string {
	switch {
	case rule.Name == "":
		return "it needs a name"
	case utf8.RuneCountInString(rule.Name) > longestRuleName:
		return "its name is longer than 256 characters"
	case !ruleName().MatchString(rule.Name):
		return "a name starts with a letter or _, and goes on with letters, digits, _ or -"
	case taken[rule.Name]:
		return "another rule has that name"
	case rule.Type == "":
		return "it needs a type"
	case !slices.Contains(ruleKinds, rule.Kind):
		return "its kind must be " + strings.Join(ruleKinds, " or ")
	case !slices.Contains(modes, rule.Mode):
		return "in this list its mode must be one of " + strings.Join(modes, ", ")
	case rule.Mode != modes[0] && strings.Contains(rule.OnSuccess+rule.OnFailure, ","):
		return "two actions in onSuccess or onFailure need the mode " + modes[0]
	}
	return ""
}

// overlayRules appends the upper rules to the lower ones whose names they lack.
func overlayRules(lower, upper *schema.RuleSet) *schema.RuleSet {
	if lower == nil || upper == nil {
		return cmp.Or(upper, lower)
	}
	overlay := func(lower, upper []schema.DataRule) (merged []schema.DataRule) {
		replaced := make(map[string]bool, len(upper))
		for _, rule := range upper {
			replaced[rule.Name] = true
		}
		for _, rule := range lower {
			if !replaced[rule.Name] {
				merged = append(merged, rule)
			}
		}
		return append(merged, upper...)
	}
	return &schema.RuleSet{
		MigrationRules: overlay(lower.MigrationRules, upper.MigrationRules),
		DomainRules:    overlay(lower.DomainRules, upper.DomainRules),
		EncodingRules:  overlay(lower.EncodingRules, upper.EncodingRules),
		EnableAt:       cmp.Or(upper.EnableAt, lower.EnableAt),
	}
}
