package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/celrule"
	"github.com/stempel-registry/stempel/serde"
)

// pipeline is the rules of one contract, in the order in which they run.
type pipeline struct {
	opener
	contract   serde.Contract
	steps      []*step
	hasSecrets bool
	// checkAt is the step before which a writer's payload must be valid: ciphertext fits no pattern.
	checkAt int
}

// Bind implements [serde.Rules].
func (e *Engine) Bind(ctx context.Context, contract serde.Contract) (serde.BoundRules, error) {
	opened, err := payloadsOf(contract)
	if err != nil {
		return serde.BoundRules{}, err
	}
	domain, encoding := serde.ClientRules(contract.RuleSet)
	all := slices.Concat(domain, encoding)
	p := &pipeline{opener: opener{Engine: e, payloads: opened}, contract: contract, hasSecrets: slices.ContainsFunc(all, encrypts)}
	for i, rule := range all {
		if !contract.Phase.Includes(rule) || i < len(domain) && isShadowed(rule, domain[:i]) {
			continue
		}
		s := &step{Rule: Rule{rule, contract}, isEncoding: i >= len(domain)}
		if err := p.add(ctx, s); err != nil {
			return serde.BoundRules{}, cannotRun(rule, err)
		}
	}
	if contract.Phase == serde.Reading {
		slices.Reverse(p.steps)
	}
	if p.checkAt = slices.IndexFunc(p.steps, func(s *step) bool { return s.isEncoding || encrypts(s.DataRule) }); p.checkAt < 0 {
		p.checkAt = len(p.steps)
	}
	return serde.BoundRules{Run: p.run, HasSecrets: p.hasSecrets}, nil
}

func cannotRun(rule schema.DataRule, cause error) error {
	return fmt.Errorf("%w: %q, of type %q: %w", serde.ErrRule, rule.Name, rule.Type, cause)
}

// isShadowed reports whether an earlier transform of fields takes this one's
// place. In Confluent's clients a disabled one does too, which leaves secrets bare.
func isShadowed(rule schema.DataRule, earlier []schema.DataRule) bool {
	return len(rule.Tags) > 0 && !rule.IsCondition() && !strings.EqualFold(rule.Type, celrule.MessageRule) &&
		slices.ContainsFunc(earlier, func(other schema.DataRule) bool {
			return !other.Disabled && !other.IsCondition() && other.Mode == rule.Mode && other.Type == rule.Type && slices.Equal(other.Tags, rule.Tags)
		})
}

func (p *pipeline) add(ctx context.Context, s *step) (err error) {
	if s.onSuccess, err = p.actionOf(s.OnSuccess, p.contract.Phase, goOn); err != nil {
		return err
	}
	if s.onFailure, err = p.actionOf(s.OnFailure, p.contract.Phase, stop); err != nil {
		return err
	}
	if s.onFailure == goOn && encrypts(s.DataRule) && p.contract.Phase == serde.Writing {
		s.onFailure = stop
	}
	p.steps = append(p.steps, s)
	return p.prepare(ctx, s)
}

func (p *pipeline) run(ctx context.Context, indexes serde.Indexes, payload []byte) ([]byte, error) {
	original := message{indexes: indexes, payload: payload}
	m := original
	for i := 0; ; i++ {
		if i == p.checkAt && p.contract.Check != nil {
			if err := p.contract.Check(m.payload); err != nil {
				return nil, err
			}
		}
		if i == len(p.steps) {
			return m.payload, nil
		}
		s := p.steps[i]
		if s.needsValue {
			if err := p.decode(&m); err != nil {
				return nil, err
			}
		}
		result := s.run(ctx, m)
		switch {
		case result.err != nil && s.onFailure != goOn:
			return nil, p.turnAway(ctx, s, s.onFailure, result.err, original)
		case result.err != nil:
		case s.onSuccess != goOn:
			return nil, p.turnAway(ctx, s, s.onSuccess, errSucceeded, original)
		case result.payload != nil:
			m = message{indexes: indexes, payload: result.payload}
		}
	}
}

func (p *pipeline) turnAway(ctx context.Context, s *step, a action, cause error, original message) error {
	failure := s.failure(cause, p.hasSecrets)
	if a == deadLetter {
		if err := p.deadLetter(ctx, DeadLetter{Rule: s.Rule, Failure: &failure, Message: p.sealed(ctx, original)}); err != nil {
			return fmt.Errorf("%w; its dead letter was not sent: %w", &failure, err)
		}
	}
	return &failure
}

// sealed frames a message with its secrets encrypted, or returns nil. A reader
// knows that they are only if it can decrypt them.
func (p *pipeline) sealed(ctx context.Context, original message) []byte {
	m := original
	for _, s := range p.steps {
		if encrypts(s.DataRule) {
			result := s.run(ctx, m)
			if result.err != nil {
				return nil
			}
			m.payload = result.payload
		}
	}
	if p.contract.Phase == serde.Reading {
		m = original
	}
	return slices.Concat(p.contract.Prefix, []byte(m.indexes), m.payload)
}
