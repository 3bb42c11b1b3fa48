package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/kafka"
	"github.com/stempel-registry/stempel/serde"
)

// Request says what to hold to which contract.
type Request struct {
	Registry *client.Client
	Kafka    kafka.Connection
	kafka.Range
	Subject string
	// Keys judges the records' keys instead of their values.
	Keys bool
	// MessageType settles a Protobuf frame that fits several types.
	MessageType string
	// Samples is how many places a report gives for each kind of breach.
	Samples int
	// Candidate may be nil.
	Candidate *Candidate
}

// verifier is one run.
type verifier struct {
	Request
	latest             client.Schema
	report             Report
	counts             map[int]*VersionCount
	members, strangers map[frameKey]identity
	clock              freshnessClock
	framer             *serde.Deserializer[struct{}]
	headers            []serde.Header
}

// Run reads the range once, with no consumer group. Latest is the subject's latest version.
func Run(ctx context.Context, request Request, latest client.Schema) (*Report, error) {
	v := &verifier{
		Request: request, latest: latest, clock: freshnessClock{now: time.Now()},
		counts: map[int]*VersionCount{}, members: map[frameKey]identity{}, strangers: map[frameKey]identity{},
		report: Report{Topic: request.Topic, Subject: latest.Subject},
	}
	terms := latest.Metadata.Terms()
	v.report.Owner, v.report.Contact = terms.Owner, terms.Contact
	var err error
	if v.framer, err = newFramer(request); err != nil {
		return nil, err
	}
	for _, rule := range allEnabled(latest.RuleSet) {
		ledger{&v.report.Rules}.of(rule)
	}
	if v.Candidate != nil {
		v.report.Candidate = &Trial{Name: v.Candidate.Name}
		for _, rule := range allEnabled(v.Candidate.RuleSet) {
			ledger{&v.report.Candidate.Rules}.of(rule)
		}
	}
	err = v.Kafka.Read(ctx, v.Range, func(records []*kgo.Record) (int, error) {
		for i, record := range records {
			if err := v.take(ctx, record); err != nil {
				return i, fmt.Errorf("partition %d, offset %d: %w", record.Partition, record.Offset, err)
			}
		}
		// An interrupted rule must not pass for a failed one.
		return len(records), context.Cause(ctx)
	})
	if err != nil {
		return nil, err
	}
	if v.report.Freshness, err = v.freshness(ctx); err != nil {
		return nil, err
	}
	for _, count := range v.counts {
		if count.Messages > 0 {
			v.report.Versions = append(v.report.Versions, *count)
		}
	}
	slices.SortFunc(v.report.Versions, func(a, b VersionCount) int { return cmp.Compare(a.Version, b.Version) })
	v.report.conclude()
	return &v.report, nil
}

// take fails only if the registry does.
func (v *verifier) take(ctx context.Context, record *kgo.Record) error {
	v.report.Messages++
	v.clock.see(record.Timestamp)
	m, data := message{Place{record.Partition, record.Offset}, v.Samples}, record.Value
	if v.Keys {
		data = record.Key
	}
	if data == nil {
		v.report.Tombstones++
		return nil
	}
	v.headers = v.headers[:0]
	for _, header := range record.Headers {
		v.headers = append(v.headers, serde.Header(header))
	}
	frame, err := v.framer.Frame(ctx, v.Topic, data, v.headers...)
	if errors.Is(err, serde.ErrUnframed) || errors.Is(err, serde.ErrCorrupt) {
		v.report.Unframed.add(m)
		return nil
	} else if err != nil {
		return err
	}
	known, err := v.identify(ctx, frame)
	switch {
	case err != nil:
		return err
	case known.plan == nil:
		if known.among.add(m); known.stranger != nil {
			known.stranger.Count++
		}
	case frame.Open(data, known.plan.format, serde.DefaultMaxInflatedSize, func(indexes serde.Indexes, payload []byte) error {
		return known.plan.take(ctx, m, indexes, payload)
	}) != nil:
		v.report.Undecodable.add(m)
	}
	return nil
}
