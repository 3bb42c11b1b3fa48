package verify

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/celrule"
	"github.com/stempel-registry/stempel/schema/formats"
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
		if !rule.IsCondition() && serde.Writing.Includes(rule) && len(rule.Tags) > 0 && strings.EqualFold(rule.Type, celrule.FieldRule) {
			rule.Type = encryptField
			probe = append(probe, rule)
		}
	}
	return len(probe) > 1 && !serde.Reading.Includes(condition) && leavesUnchecked(ctx, contract, probe)
}

// readsEncrypted reports whether a condition reads a field that the contract encrypts.
func readsEncrypted(ctx context.Context, contract serde.Contract, condition schema.DataRule) bool {
	domain, _, _ := enabledRules(contract.RuleSet)
	return leavesUnchecked(ctx, contract, append(slices.DeleteFunc(domain, schema.DataRule.IsCondition), condition))
}

func leavesUnchecked(ctx context.Context, contract serde.Contract, probe []schema.DataRule) bool {
	contract.RuleSet = &schema.RuleSet{DomainRules: probe}
	checker, err := rules.New().Checker(ctx, contract)
	return err == nil && len(checker.Unchecked) > 0
}

// alsoIn keeps the rules that a set has enabled under the same name and type.
func alsoIn(set *schema.RuleSet, wanted []schema.DataRule) []schema.DataRule {
	held := allEnabled(set)
	return slices.DeleteFunc(slices.Clone(wanted), func(rule schema.DataRule) bool {
		return !slices.ContainsFunc(held, func(other schema.DataRule) bool { return other.Name == rule.Name && other.Type == rule.Type })
	})
}

const ciphertextTag = "stempel:ciphertext"

// markCiphertext tags the proposed fields that may hold what the writer
// encrypted, whatever their own tags, and returns the writer's rules with that tag.
func markCiphertext(written serde.Contract, proposed *serde.Contract) (*schema.RuleSet, error) {
	domain, _, _ := enabledRules(written.RuleSet)
	var encrypted []string
	for i, rule := range domain {
		if strings.EqualFold(rule.Type, encryptField) && len(rule.Tags) > 0 {
			encrypted = append(encrypted, rule.Tags...)
			domain[i].Tags = append(slices.Clone(rule.Tags), ciphertextTag)
		}
	}
	if encrypted == nil || written.Format != proposed.Format {
		return written.RuleSet, nil
	}
	writer, err := formats.Parse(written.Format, written.Registered, asStored)
	if err != nil {
		return nil, err
	}
	reader, err := formats.Parse(proposed.Format, proposed.Registered, asStored)
	if err != nil {
		return nil, err
	}
	marked := &schema.Metadata{Tags: map[string][]string{}}
	if proposed.Metadata != nil {
		marked.Properties = proposed.Metadata.Properties
		maps.Copy(marked.Tags, proposed.Metadata.Tags)
	}
	mark := func(path string) { marked.Tags[path] = append(slices.Clone(marked.Tags[path]), ciphertextTag) }
	before, after := maps.Collect(writer.Structure().Fields()), maps.Collect(reader.Structure().Fields())
	tagger, someMoved := written.Metadata.Tagger(), false
	for fullName, field := range before {
		switch {
		case !sharesTag(tagger.TagsOf(fullName, field.Tags), encrypted):
		case written.Format == schema.JSON:
			// A definition is listed under only one of its paths.
			mark("**." + field.Name)
		case after[fullName] == nil:
			someMoved = true
		default:
			mark(fullName)
		}
	}
	// An alias or a field number can lead the ciphertext to any new name.
	for fullName, field := range after {
		if someMoved && before[fullName] == nil && mayHoldCiphertext(field.Type) {
			mark(fullName)
		}
	}
	proposed.Metadata = marked
	return &schema.RuleSet{DomainRules: domain}, nil
}

func mayHoldCiphertext(t *schema.Type) bool {
	return t != nil && (t.Kind == schema.KindString || t.Kind == schema.KindBytes ||
		mayHoldCiphertext(t.Element) || slices.ContainsFunc(t.Branches, mayHoldCiphertext))
}
