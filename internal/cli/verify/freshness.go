package verify

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/internal/cli/kafka"
	"github.com/stempel-registry/stempel/schema"
)

const (
	// clockSkew is how far ahead a message's time may be. One from next year would keep a dead topic fresh.
	clockSkew = 5 * time.Minute
	// tailRecords is how much of each partition's end is read if the range leaves it out.
	tailRecords = 1000
)

type freshnessClock struct {
	now, newest time.Time
	future      int64
}

func (c *freshnessClock) see(written time.Time) {
	if written.Sub(c.now) > clockSkew {
		c.future++
	} else if written.After(c.newest) {
		c.newest = written
	}
}

// freshness is that of the whole topic, now, whatever the range.
func (v *verifier) freshness(ctx context.Context) (Freshness, error) {
	terms := v.latest.Metadata.Terms()
	f, limit := Freshness{Promised: terms.Freshness, InTheFuture: v.clock.future}, terms.MaxAge()
	for _, name := range []string{schema.FreshnessProperty, "freshness"} {
		if _, isSet := v.latest.Metadata.Property(name); isSet && limit == 0 {
			f.NotJudged = "the property " + name + " is sensitive, or is not a duration"
		}
	}
	isPartial := v.From != kafka.Position{} || v.Until != kafka.Position{} || len(v.Partitions) > 0
	if isPartial && limit == 0 {
		return f, nil
	} else if isPartial {
		tail := kafka.Range{Topic: v.Topic, From: kafka.BeforeEnd(tailRecords)}
		if err := v.Kafka.Read(ctx, tail, func(records []*kgo.Record) (int, error) {
			for _, record := range records {
				v.clock.see(record.Timestamp)
			}
			return len(records), nil
		}); err != nil {
			return f, err
		}
	}
	age := max(v.clock.now.Sub(v.clock.newest), 0)
	if !v.clock.newest.IsZero() {
		f.Newest, f.AgeSeconds = v.clock.newest.UTC(), int64(age.Seconds())
	}
	f.Stale = limit > 0 && age > limit
	return f, nil
}
