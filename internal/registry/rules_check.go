package registry

import (
	"errors"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/celrule"
)

// ruling is the outcome of checking rules, and a digest of all that it depended on.
type ruling struct {
	grounds digest
	fault   *celrule.Error
}

// checkRules refuses a submission whose CEL rules cannot work on its schema.
// own is the part of its rules that the request itself gave.
func (w *workbench) checkRules(s *Snapshot, sub submission, own *schema.RuleSet) error {
	if !celrule.Checks(sub.Rules) {
		return nil
	}
	tags := &schema.Metadata{}
	if sub.Metadata != nil {
		tags.Tags = sub.Metadata.Tags
	}
	grounds := digester(Content{Metadata: tags, Rules: sub.Rules}.attachments()).digest(sub.digest).sum()
	if w.ruled == nil || w.ruled.grounds != grounds {
		if w.recallOnly {
			return errStale
		}
		a, err := w.analyse(s, sub)
		if err != nil {
			return err
		}
		leave, err := w.parser.gate.enter(w.ctx)
		if err != nil {
			return err
		}
		defer leave()
		err = celrule.Check(a.parsed.Schema, tags, sub.Rules)
		fault, located := errors.AsType[*celrule.Error](err)
		if err != nil && !located {
			return err
		}
		w.ruled = &ruling{grounds, fault}
	}
	fault := w.ruled.fault
	if fault == nil {
		return nil
	}
	advice := ruleOrigin(fault.Rule, own, s.EffectiveConfig(sub.subject))
	if latest := s.subject(sub.subject).version(Latest); latest != nil {
		advice = strings.TrimRight(advice+" "+latest.Schema.Metadata.Terms().Referral(), " ")
	}
	return refuse(InvalidRules, "Invalid rule %.300q: %v.%s", fault.Rule, fault, advice)
}

// ruleOrigin tells where to mend a rule that the request did not give.
func ruleOrigin(name string, own *schema.RuleSet, config Config) string {
	has := func(set *schema.RuleSet) bool {
		return slices.ContainsFunc(set.All(), func(rule schema.DataRule) bool { return rule.Name == name })
	}
	switch {
	case has(config.OverrideRules):
		return " The rule comes from the config's overrideRuleSet: change it there, or fit the schema to it."
	case has(own):
		return ""
	case has(config.DefaultRules):
		return " The rule is in the config's defaultRuleSet: change it there, or send a rule of that name with the schema."
	}
	return " The rule is inherited from the latest version: send a ruleSet that fits the new schema, or an empty one to drop the rules."
}

// testRules checks the rules that a registration of the content would end up
// with, unless a version already holds it.
func (w *workbench) testRules(s *Snapshot, sub submission, config Config) error {
	given := sub
	sub.Content = sub.inherit(s.subject(sub.subject).version(Latest), config)
	refusal := w.checkRules(s, sub, given.Rules)
	if !IsKind(refusal, InvalidRules) {
		return refusal
	}
	forms := []submission{sub}
	if !config.hasLayers() {
		forms = append(forms, given)
	}
	for _, form := range forms {
		if known, err := w.match(s, form, s.satisfying(Registration{Subject: sub.subject})); err != nil || known.Version != nil {
			return err
		}
	}
	return refusal
}
