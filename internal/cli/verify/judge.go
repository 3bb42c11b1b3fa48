package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/celrule"
	"github.com/stempel-registry/stempel/schema/formats"
	"github.com/stempel-registry/stempel/schema/jsonschema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/rules"
)

// The reasons for which a rule is not judged, beside those of the engine.
const (
	becauseTransform = "a transform leaves nothing to check"
	becauseMigration = "a migration rule runs only in a reader"
	becauseSealed    = "the whole payload is encrypted"
	becauseEncoded   = "an encoding rule has changed the payload"
	becauseAmbiguous = "the payload decodes, yet may be ciphertext"
	becauseUnwalked  = "the fields of the message could not be visited"
	becauseMasked    = "a later transform replaces what it reads"
	becauseEncrypted = "it reads a field that was written encrypted"
	becausePartial   = "it holds for the other fields, but some are encrypted"
	becauseUnread    = "the schema cannot read the message"
)

// ledger has one result for each name and type of rule, in the order of first sight.
type ledger struct{ results *[]*RuleResult }

func (l ledger) of(rule schema.DataRule) *RuleResult {
	for _, result := range *l.results {
		if result.Name == rule.Name && result.Type == rule.Type {
			return result
		}
	}
	result := &RuleResult{Name: rule.Name, Type: rule.Type}
	*l.results = append(*l.results, result)
	return result
}

// enabledRules takes those meant for a gateway or a server too: they bind the topic all the same.
func enabledRules(set *schema.RuleSet) (domain, encoding, migration []schema.DataRule) {
	if set == nil || set.EnableAt == "NONE" {
		return nil, nil, nil
	}
	enabled := func(all []schema.DataRule) []schema.DataRule {
		return slices.DeleteFunc(slices.Clone(all), func(rule schema.DataRule) bool { return rule.Disabled })
	}
	return enabled(set.DomainRules), enabled(set.EncodingRules), enabled(set.MigrationRules)
}

func allEnabled(set *schema.RuleSet) []schema.DataRule { return slices.Concat(enabledRules(set)) }

// judge runs the rules of one schema on its payloads.
type judge struct {
	structure *schema.Structure
	checker   *rules.Checker
	validate  func(payload []byte) error
	// results has all rules of the schema; the three lists below share them out.
	results     []*RuleResult
	conditions  []condition
	encryptions []encryption
	omitted     []omitted
	failures    []rules.Failure
}

type condition struct {
	*RuleResult
	// isPartial is set if it can fail, but not pass.
	isPartial bool
}

type encryption struct {
	result *RuleResult
	finder *clearFinder
	visit  serde.BoundRules
}

type omitted struct {
	result *RuleResult
	reason string
}

// newJudge holds payloads that were written under one contract to another,
// whose transforms may be only proposed, or to the same.
func newJudge(ctx context.Context, contract, written serde.Contract, results ledger) (*judge, error) {
	applied := written.RuleSet
	if applied != contract.RuleSet {
		var err error
		if applied, err = markCiphertext(written, &contract); err != nil {
			return nil, err
		}
	}
	parsed, err := formats.Parse(contract.Format, contract.Registered, asStored)
	if err != nil {
		return nil, err
	}
	j := &judge{structure: parsed.Structure()}
	if validator, ok := parsed.(*jsonschema.Schema); ok {
		j.validate = validator.Validate
	}
	domain, encoding, migration := enabledRules(contract.RuleSet)
	byName := map[string]*RuleResult{}
	for _, rule := range slices.Concat(domain, migration) {
		byName[rule.Name] = results.of(rule)
		j.results = append(j.results, byName[rule.Name])
	}
	omit := func(name, reason string) { j.omitted = append(j.omitted, omitted{byName[name], reason}) }
	for _, rule := range migration {
		omit(rule.Name, becauseMigration)
	}
	var runnable []schema.DataRule
	for i, rule := range domain {
		switch {
		case strings.EqualFold(rule.Type, encryptField):
			if err := j.watchEncryption(ctx, contract, rule, byName[rule.Name]); err != nil {
				omit(rule.Name, err.Error())
			}
		case !rule.IsCondition():
			omit(rule.Name, becauseTransform)
		case !celrule.IsCEL(rule):
			omit(rule.Name, fmt.Sprintf("rules of the type %s cannot be run here", rule.Type))
			continue
		case readsMasked(ctx, contract, rule, alsoIn(applied, domain[i+1:])):
			omit(rule.Name, becauseMasked)
			continue
		case applied != contract.RuleSet && contract.Format == schema.JSON && readsEncrypted(ctx, written, rule):
			// A JSON message keeps a property that the proposal no longer lists.
			omit(rule.Name, becauseEncrypted)
			continue
		default:
			if _, err := celrule.Compile(rule, celrule.Options{}); err != nil {
				omit(rule.Name, "it does not compile: "+err.Error())
				continue
			}
		}
		if rule.IsCondition() || applied == contract.RuleSet {
			runnable = append(runnable, rule)
		}
	}
	if applied != contract.RuleSet {
		transforms, _, _ := enabledRules(applied)
		runnable = append(runnable, slices.DeleteFunc(transforms, schema.DataRule.IsCondition)...)
		for _, rule := range encoding {
			byName[rule.Name] = results.of(rule)
			j.results = append(j.results, byName[rule.Name])
			omit(rule.Name, becauseTransform)
		}
	}
	contract.RuleSet = &schema.RuleSet{DomainRules: runnable}
	if j.checker, err = rules.New().Checker(ctx, contract); err != nil {
		return nil, err
	}
	for _, name := range j.checker.Checked {
		rule := runnable[slices.IndexFunc(runnable, func(rule schema.DataRule) bool { return rule.Name == name })]
		j.conditions = append(j.conditions, condition{byName[name], coversEncrypted(rule, runnable, j.structure, contract.Metadata)})
	}
	for _, unchecked := range j.checker.Unchecked {
		omit(unchecked.Rule, unchecked.Reason)
	}
	return j, nil
}

var asStored = schema.ParseOptions{Strictness: schema.Stored}

func (j *judge) watchEncryption(ctx context.Context, contract serde.Contract, rule schema.DataRule, result *RuleResult) error {
	rule.Mode, rule.OnFailure, rule.OnSuccess = string(serde.Writing), "", ""
	contract.Phase, contract.RuleSet = serde.Writing, &schema.RuleSet{DomainRules: []schema.DataRule{rule}}
	finder := &clearFinder{declared: map[string]bool{}}
	for fullName := range j.structure.Fields() {
		finder.declared[fullName] = true
	}
	visit, err := rules.New(rules.WithFieldExecutor(finder)).Bind(ctx, contract)
	if err == nil {
		j.encryptions = append(j.encryptions, encryption{result, finder, visit})
	}
	return err
}

// decodes also runs the conditions, and counts nothing.
func (j *judge) decodes(ctx context.Context, indexes serde.Indexes, payload []byte) bool {
	if j.validate != nil && j.validate(payload) != nil {
		return false
	}
	var err error
	j.failures, err = j.checker.Check(ctx, j.failures[:0], indexes, payload)
	return err == nil
}

// count enters the payload that decodes was last given, and tells whether it broke no rule.
func (j *judge) count(ctx context.Context, m message, indexes serde.Indexes, payload []byte) (passed bool) {
	passed = len(j.failures) == 0
	for _, result := range j.conditions {
		at := slices.IndexFunc(j.failures, func(f rules.Failure) bool { return f.Rule == result.Name })
		switch {
		case at < 0 && result.isPartial:
			result.omit(becausePartial)
		case at < 0:
			result.Passed++
		default:
			if result.Failed.add(m); j.failures[at].Cause != nil {
				result.Errors++
			}
		}
	}
	for _, e := range j.encryptions {
		passed = e.count(ctx, m, indexes, payload) && passed
	}
	for _, o := range j.omitted {
		o.result.omit(o.reason)
	}
	return passed
}

func (e encryption) count(ctx context.Context, m message, indexes serde.Indexes, payload []byte) (passed bool) {
	e.finder.found = e.finder.found[:0]
	_, err := e.visit.Run(ctx, indexes, payload)
	switch {
	case len(e.finder.found) > 0:
		e.result.Failed.add(m)
	case err != nil:
		e.result.omit(becauseUnwalked)
	default:
		e.result.Passed++
	}
	const mostFields = 20
	for _, name := range e.finder.found {
		if e.finder.declared[name] && len(e.result.InTheClear) < mostFields && !slices.Contains(e.result.InTheClear, name) {
			e.result.InTheClear = append(e.result.InTheClear, name)
		}
	}
	return len(e.finder.found) == 0
}

func (j *judge) omitAll(reason string) {
	for _, result := range j.results {
		result.omit(reason)
	}
}
