package rules

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/celrule"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// Checker tells which conditions a stored message fails. It runs those of both
// phases, and no transform or action. It is safe for concurrent use.
type Checker struct {
	// Checked names the conditions that are run, in the schema's order.
	Checked []string
	// Unchecked are the enabled conditions that cannot be judged on a stored message.
	Unchecked []Unchecked

	opener opener
	steps  []*step
	// isOpaque is set if an encoding rule hides the whole payload.
	isOpaque, isDiscreet, encryptsAll bool
	encrypted                         []string
}

// Unchecked is a condition that a [Checker] leaves out, and why.
type Unchecked struct{ Rule, Reason string }

// Checker needs the contract's Binding (Format, Registered and Framing), RuleSet
// and Metadata, which may be nil. A condition that does not compile is an error.
func (e *Engine) Checker(ctx context.Context, contract serde.Contract) (*Checker, error) {
	// Stored payloads are not trusted as a writer's are.
	contract.Phase = serde.Reading
	opened, err := payloadsOf(contract)
	if err != nil {
		return nil, err
	}
	c := &Checker{opener: opener{Engine: e, payloads: opened}}
	if contract.RuleSet == nil {
		return c, nil
	}
	// A stored message is held to its rules wherever they are meant to run.
	rules := *contract.RuleSet
	if rules.EnableAt == "NONE" {
		rules = schema.RuleSet{}
	}
	c.findSecrets(rules, contract.Metadata)
	for _, rule := range rules.DomainRules {
		if rule.Disabled || !rule.IsCondition() {
			continue
		}
		if reason := c.obstacle(rule); reason != "" {
			c.Unchecked = append(c.Unchecked, Unchecked{rule.Name, reason})
			continue
		}
		s := &step{Rule: Rule{rule, contract}}
		if err := c.opener.prepare(ctx, s); err != nil {
			return nil, cannotRun(rule, err)
		}
		c.steps, c.Checked = append(c.steps, s), append(c.Checked, rule.Name)
	}
	return c, nil
}

func (c *Checker) findSecrets(rules schema.RuleSet, metadata *schema.Metadata) {
	c.isOpaque = slices.ContainsFunc(rules.EncodingRules, serde.Writing.Includes)
	for _, rule := range rules.DomainRules {
		if encrypts(rule) {
			c.opener.spared, c.encryptsAll = append(c.opener.spared, rule.Tags...), c.encryptsAll || len(rule.Tags) == 0
		}
	}
	c.isDiscreet = c.encryptsAll || metadata != nil && len(metadata.Tags) > 0
	tagger := metadata.Tagger()
	for fullName, field := range c.opener.Structure().Fields() {
		c.isDiscreet = c.isDiscreet || len(field.Tags) > 0
		if walk.Shares(tagger.TagsOf(fullName, field.Tags), c.opener.spared) {
			c.encrypted = append(c.encrypted, field.Name)
		}
	}
}

// obstacle says why a condition cannot be judged, if that is so.
func (c *Checker) obstacle(rule schema.DataRule) string {
	isClear := func(tag string) bool { return !slices.Contains(c.opener.spared, tag) }
	switch {
	case !celrule.IsCEL(rule):
		return fmt.Sprintf("rules of type %q cannot be run", rule.Type)
	case c.isOpaque || c.encryptsAll:
		return "the whole message is encrypted or encoded"
	case strings.EqualFold(rule.Type, celrule.FieldRule) && len(rule.Tags) > 0 && !slices.ContainsFunc(rule.Tags, isClear):
		return "its fields are encrypted"
	}
	for _, name := range c.encrypted {
		if names, _ := regexp.MatchString(`(\.\s*|['"])`+regexp.QuoteMeta(name)+`(\W|$)`, rule.Expr); names {
			return fmt.Sprintf("it reads the encrypted field %q", name)
		}
	}
	return ""
}

var errUndecodable = errors.New("the payload is not one of its schema")

// Check appends each condition that a bare payload fails to dst, once. Only
// Protobuf has indexes. An error is a payload that cannot be decoded, which is
// looked at even if there are no conditions; it quotes no value.
func (c *Checker) Check(ctx context.Context, dst []Failure, indexes serde.Indexes, payload []byte) ([]Failure, error) {
	if c.isOpaque {
		return dst, nil
	}
	m := message{indexes: indexes, payload: payload}
	if c.opener.decode(&m) != nil {
		return dst, fmt.Errorf("%w: %w", serde.ErrCorrupt, errUndecodable)
	}
	for _, s := range c.steps {
		if result := s.run(ctx, m); result.err != nil {
			dst = append(dst, s.failure(result.err, c.isDiscreet))
		}
	}
	return dst, nil
}
