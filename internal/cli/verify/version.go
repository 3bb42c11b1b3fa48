package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/rules"
)

var errUndecodable = errors.New("undecodable")

// plan is all that is done with the messages of one version, in one way of framing.
type plan struct {
	count  *VersionCount
	format schema.Format
	judge  *judge
	// lacks holds the rules of the latest version that this one does not have.
	lacks       []*RuleResult
	lacksReason string
	encodings   []encoding
	// trial is nil without a candidate.
	trial *trial
}

type encoding struct {
	result *RuleResult
	// least is the size of the shortest ciphertext, or 0 if the rule does not encrypt.
	least int
}

func (v *verifier) planFor(ctx context.Context, version client.Schema, framing serde.Framing) (*plan, error) {
	source, err := v.Registry.Resolve(ctx, version)
	if err != nil {
		return nil, err
	}
	contract := serde.Contract{
		Binding: serde.Binding{Format: version.Format, Registered: source, Framing: framing, MessageType: v.MessageType},
		RuleSet: version.RuleSet, Metadata: version.Metadata, Topic: v.Topic, Subject: v.Subject, IsKey: v.Keys,
	}
	results := ledger{&v.report.Rules}
	p := &plan{format: version.Format, lacksReason: fmt.Sprintf("version %d does not have this rule", version.Version)}
	if p.judge, err = newJudge(ctx, contract, contract, results); err != nil {
		return nil, err
	}
	_, encodings, _ := enabledRules(version.RuleSet)
	own := slices.Clone(p.judge.results)
	for _, rule := range encodings {
		e := encoding{result: results.of(rule)}
		if strings.EqualFold(rule.Type, encryptPayload) {
			e.least = leastCiphertext(rules.Rule{DataRule: rule, Contract: contract})
		}
		p.encodings, own = append(p.encodings, e), append(own, e.result)
	}
	for _, rule := range allEnabled(v.latest.RuleSet) {
		if result := results.of(rule); !slices.Contains(own, result) {
			p.lacks = append(p.lacks, result)
		}
	}
	if v.Candidate != nil {
		if p.trial, err = newTrial(ctx, contract, v.Candidate, v.report.Candidate); err != nil {
			return nil, err
		}
	}
	if v.counts[version.Version] == nil {
		v.counts[version.Version] = &VersionCount{Version: version.Version, ID: version.ID, Deleted: version.Deleted}
	}
	p.count = v.counts[version.Version]
	return p, nil
}

func (p *plan) take(ctx context.Context, m message, indexes serde.Indexes, payload []byte) error {
	decodes := p.judge.decodes(ctx, indexes, payload)
	if !decodes && (p.encodings == nil || len(payload) < p.encodings[len(p.encodings)-1].least) {
		return errUndecodable
	}
	p.count.Messages++
	for _, result := range p.lacks {
		result.omit(p.lacksReason)
	}
	if reason := p.countEncodings(m, payload, decodes); reason != "" {
		p.judge.omitAll(reason)
		if p.trial != nil {
			p.trial.NotTried++
			p.trial.judge.omitAll(reason)
		}
		return nil
	}
	p.judge.count(ctx, m, indexes, payload)
	if p.trial != nil {
		p.trial.take(ctx, m, indexes, payload)
	}
	return nil
}

// countEncodings returns why the payload cannot be looked into, or "" if it is in the clear.
func (p *plan) countEncodings(m message, payload []byte, decodes bool) (reason string) {
	for _, e := range p.encodings {
		switch {
		case e.least == 0:
			e.result.omit(becauseTransform)
			reason = becauseEncoded
		case len(p.encodings) > 1:
			e.result.omit(becauseEncoded)
			reason = becauseEncoded
		case !decodes && mayBeCiphertext(payload, e.least):
			e.result.Passed++
			reason = becauseSealed
		case !decodes:
			e.result.Failed.add(m)
			reason = becauseUnread
		case len(payload) >= e.least && looksRandom(payload):
			// Now and then random bytes are a sound message.
			e.result.omit(becauseAmbiguous)
			reason = becauseAmbiguous
		default:
			e.result.Failed.add(m)
		}
	}
	return reason
}

// looksRandom holds for nearly all ciphertext, half of whose bytes have the high bit.
func looksRandom(payload []byte) bool {
	high := 0
	for _, b := range payload {
		high += int(b >> 7)
	}
	return high*5 > len(payload)
}
