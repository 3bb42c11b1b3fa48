package auth

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/internal/registry"
)

// rule gives a grant to a token or certificate that has a value in a field.
type rule struct {
	field, value string
	grant        registry.Grant
}

type rules []rule

const anyValue = "*"

// parseRules reads rules such as "groups=shop -> writer:orders-*".
func parseRules(setting string, texts []string) (parsed rules, err error) {
	for _, text := range texts {
		condition, grant, hasGrant := strings.Cut(text, "->")
		field, value, _ := strings.Cut(condition, "=")
		r := rule{field: strings.TrimSpace(field), value: strings.TrimSpace(value)}
		if !hasGrant || r.field == "" || r.value == "" {
			return nil, fmt.Errorf("%s: %q must be 'NAME=VALUE -> ROLE:PATTERN', in quotes for a shell", setting, text)
		}
		if r.grant, err = registry.ParseGrant(strings.TrimSpace(grant)); err != nil {
			return nil, fmt.Errorf("%s: %w", setting, err)
		}
		parsed = append(parsed, r)
	}
	return parsed, nil
}

func (all rules) grants(valuesOf func(field string) []string) (grants []registry.Grant) {
	for _, r := range all {
		if slices.ContainsFunc(valuesOf(r.field), r.matches) {
			grants = append(grants, r.grant)
		}
	}
	return grants
}

func (r rule) matches(value string) bool {
	return value == r.value || r.value == anyValue && value != ""
}
