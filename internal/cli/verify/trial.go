package verify

import (
	"context"
	"errors"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
)

var (
	errUnreadable    = errors.New("unreadable")
	errAmbiguousType = errors.New("the frame fits several types")
)

// rewrite gives a decodable payload as a reader with the candidate sees it. The result lasts until the next call.
type rewrite func(serde.Indexes, []byte) (serde.Indexes, []byte, error)

// trial holds the messages of one version to the candidate.
type trial struct {
	*Trial
	rewrite rewrite
	judge   *judge
}

func newTrial(ctx context.Context, written serde.Contract, candidate *Candidate, result *Trial) (t *trial, err error) {
	proposed := written
	// A rewritten payload has a length if it is bare bytes, and Confluent's indexes.
	proposed.Binding = serde.Binding{Format: candidate.Format, Registered: candidate.Source, Framing: serde.Confluent}
	if candidate.Format == schema.Avro {
		proposed.Framing = serde.Glue
	}
	proposed.RuleSet, proposed.Metadata = &schema.RuleSet{}, candidate.Metadata
	if candidate.RuleSet != nil {
		*proposed.RuleSet = *candidate.RuleSet
	}
	t = &trial{Trial: result}
	if t.judge, err = newJudge(ctx, proposed, written, ledger{&result.Rules}); err != nil {
		return nil, err
	}
	switch {
	case written.Format != candidate.Format:
		t.rewrite = func(serde.Indexes, []byte) (serde.Indexes, []byte, error) { return nil, nil, errUnreadable }
	case written.Format == schema.Avro:
		t.rewrite, err = avroRewrite(written.Binding, candidate.Source)
	case written.Format == schema.Protobuf:
		t.rewrite, err = protobufRewrite(written.Binding, candidate.Source)
	default:
		t.rewrite = func(_ serde.Indexes, payload []byte) (serde.Indexes, []byte, error) { return nil, payload, nil }
	}
	return t, err
}

func (t *trial) take(ctx context.Context, m message, indexes serde.Indexes, payload []byte) {
	indexes, payload, err := t.rewrite(indexes, payload)
	if errors.Is(err, errAmbiguousType) {
		t.NotTried++
		t.judge.omitAll(err.Error())
		return
	}
	t.Tried++
	if err != nil || !t.judge.decodes(ctx, indexes, payload) {
		t.Unreadable.add(m)
		t.Rejected.add(m)
		t.judge.omitAll(becauseUnread)
	} else if !t.judge.count(ctx, m, indexes, payload) {
		t.Rejected.add(m)
	}
}

func avroRewrite(written serde.Binding, candidate schema.Source) (rewrite, error) {
	resolve, err := avroserde.Resolver(written, candidate)
	var out []byte
	return func(_ serde.Indexes, payload []byte) (_ serde.Indexes, _ []byte, err error) {
		if out, err = resolve(out[:0], payload); err != nil {
			return nil, nil, errUnreadable
		}
		return nil, out, nil
	}, err
}
