package verify

import (
	"context"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/celrule"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/rules"
)

// A stored message is not always what its producer's conditions saw.

func sharesTag(a, b []string) bool {
	return slices.ContainsFunc(a, func(tag string) bool { return slices.Contains(b, tag) })
}

// coversEncrypted reports whether a rule on fields would have run on one that the engine passes over as encrypted.
func coversEncrypted(rule schema.DataRule, all []schema.DataRule, structure *schema.Structure, metadata *schema.Metadata) bool {
	program, err := celrule.Compile(rule, celrule.Options{})
	if err != nil || !strings.EqualFold(rule.Type, celrule.FieldRule) {
		return false
	}
	var encrypted []string
	for _, other := range all {
		if strings.EqualFold(other.Type, encryptField) {
			encrypted = append(encrypted, other.Tags...)
		}
	}
	tagger := metadata.Tagger()
	for fullName, field := range structure.Fields() {
		tags := tagger.TagsOf(fullName, field.Tags)
		runsOn := func(typeName string) bool {
			return !program.Skips(&celrule.Field{Name: field.Name, FullName: fullName, TypeName: typeName, Tags: tags})
		}
		if sharesTag(tags, encrypted) && (len(rule.Tags) == 0 || sharesTag(tags, rule.Tags)) && (runsOn("STRING") || runsOn("BYTES")) {
			return true
		}
	}
	return false
}

// readsMasked reports whether a writer's condition reads a field that a later
// transform replaces by its tag. The engine knows that question of encryption.
func readsMasked(ctx context.Context, contract serde.Contract, condition schema.DataRule, later []schema.DataRule) bool {
	probe := []schema.DataRule{condition}
	for _, rule := range later {
		if !isCondition(rule) && serde.Writing.Includes(rule) && len(rule.Tags) > 0 && strings.EqualFold(rule.Type, celrule.FieldRule) {
			rule.Type = encryptField
			probe = append(probe, rule)
		}
	}
	if len(probe) == 1 || serde.Reading.Includes(condition) {
		return false
	}
	contract.RuleSet = &schema.RuleSet{DomainRules: probe}
	checker, err := rules.New().Checker(ctx, contract)
	return err == nil && len(checker.Unchecked) > 0
}
