package serde

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// Phase is the mode of the rules that apply.
type Phase string

// The phases, as a rule's mode spells them.
const (
	Writing Phase = "WRITE"
	Reading Phase = "READ"
)

// Includes reports whether a rule is enabled in this phase.
func (p Phase) Includes(rule schema.DataRule) bool {
	mode := Phase(rule.Mode)
	return !rule.Disabled && (mode == p || mode != Writing && mode != Reading)
}

// Rules runs the data rules of schemas. Package serde/rules has the implementation.
type Rules interface {
	// Bind runs once for each topic and schema that has rules. It returns an
	// [ErrRule] if one of them cannot be run.
	Bind(context.Context, Contract) (BoundRules, error)
}

// WithRules runs each schema's data rules. Without it, a schema with an enabled rule is an [ErrRule].
func WithRules(rules Rules) Option { return func(s *settings) { s.rules = rules } }

// Contract is a schema with its rules, and where it is used.
type Contract struct {
	Binding
	RuleSet  *schema.RuleSet
	Metadata *schema.Metadata

	Phase          Phase
	Client         *client.Client
	Topic, Subject string
	IsKey          bool
	// Prefix names the schema in front of a message's indexes and payload.
	Prefix []byte
	// Check, unless it is nil, tells a writer whether a payload is valid.
	Check func(payload []byte) error
}

// BoundRules are the rules of one [Contract].
type BoundRules struct {
	// Run returns the payload as the rules leave it. It neither changes nor keeps its input.
	Run func(ctx context.Context, indexes Indexes, payload []byte) ([]byte, error)
	// HasSecrets is set if no error may quote a message.
	HasSecrets bool
}

// bindRules completes a contract that has its binding, phase, topic and subject.
func (r *registry) bindRules(ctx context.Context, f found, id SchemaID, c Contract) (*BoundRules, error) {
	c.RuleSet, c.Metadata, c.Client, c.IsKey = f.RuleSet, f.Metadata, r.client, r.isKey
	framing := c.Framing
	if framing == GlueZlib {
		framing = Glue
	}
	var err error
	if c.Prefix, err = framing.Prefix(id, c.Format); err != nil {
		return nil, err
	}
	bound, err := r.rules.Bind(ctx, c)
	return &bound, err
}

// withheld is a codec's error whose text may quote a secret.
type withheld struct{ cause error }

func (withheld) Error() string {
	return "the cause is withheld, as it may quote a value that is to be encrypted"
}

func (w withheld) Unwrap() error { return w.cause }

// discreet passes a rule's own failure, which is worded with care already.
func (b *BoundRules) discreet(err error) error {
	if err == nil || !b.HasSecrets || errors.Is(err, ErrRuleFailed) {
		return err
	}
	return withheld{err}
}

func (p *writePlan[T]) appendRuled(ctx context.Context, dst []byte, value T) ([]byte, error) {
	message, err := p.append(dst, value)
	var payload []byte
	if err == nil {
		payload, err = p.rules.Run(ctx, p.indexes, message[len(dst):])
	}
	if p.rules.HasSecrets {
		// The caller's buffer keeps no clear text past the message's end.
		payload = slices.Clone(payload)
		clear(message[min(len(dst), len(message)):])
	}
	if err != nil {
		return nil, p.rules.discreet(err)
	}
	return append(message[:len(dst)], payload...), nil
}

func (p *readPlan[T]) decodeRuled(ctx context.Context, indexes Indexes, payload []byte, into *T) error {
	payload, err := p.rules.Run(ctx, indexes, payload)
	if err == nil {
		err = p.decode(indexes, payload, into)
	}
	return p.rules.discreet(err)
}

// ClientRules returns the domain and encoding rules, unless they are meant for a gateway or a server.
func ClientRules(rules *schema.RuleSet) (domain, encoding []schema.DataRule) {
	if !isForClients(rules) {
		return nil, nil
	}
	return rules.DomainRules, rules.EncodingRules
}

// RequirePlainPayload is for a reader that runs no rules. It fails if one of them
// encodes the whole message, which then has no fields to read.
func RequirePlainPayload(rules *schema.RuleSet) error {
	_, encoding := ClientRules(rules)
	for _, rule := range encoding {
		if Reading.Includes(rule) {
			return fmt.Errorf("rule %q, of type %q, encodes the whole message: no field can be shown without it", rule.Name, rule.Type)
		}
	}
	return nil
}

// refuseRules fails if a client is meant to run a rule in this phase: to skip
// one could write a secret in the clear.
func refuseRules(rules *schema.RuleSet, now Phase) error {
	for _, rule := range slices.Concat(ClientRules(rules)) {
		if now.Includes(rule) {
			return fmt.Errorf("%w: %q, of type %q, is enabled, and this program was not given serde.WithRules", ErrRule, rule.Name, rule.Type)
		}
	}
	return nil
}

func isForClients(rules *schema.RuleSet) bool {
	return rules != nil && !slices.Contains([]string{"GATEWAY", "SERVER", "NONE"}, rules.EnableAt)
}
