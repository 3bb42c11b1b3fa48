// Package kafkatest gives tests topics on the broker that interop/run starts.
package kafkatest

import (
	"context"
	"crypto/rand"
	"os"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const timeout = 30 * time.Second

// Broker returns the broker's address. Without a broker the test is skipped, or under CI fails.
func Broker(t testing.TB) string {
	t.Helper()
	address := os.Getenv("INTEROP_BROKER")
	if address == "" {
		const advice = "INTEROP_BROKER names no Kafka broker: use interop/run"
		if os.Getenv("CI") != "" {
			t.Fatal(advice)
		}
		t.Skip(advice)
	}
	return address
}

// Topic has one partition, and a name that no other test uses.
type Topic struct {
	Name string
}

// NewTopic creates a topic.
func NewTopic(t testing.TB) Topic {
	t.Helper()
	wanted := kmsg.NewCreateTopicsRequestTopic()
	wanted.Topic, wanted.NumPartitions, wanted.ReplicationFactor = "t"+rand.Text(), 1, 1
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, wanted)
	withClient(t, nil, func(ctx context.Context, c *kgo.Client) error {
		answer, err := request.RequestWith(ctx, c)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(answer.Topics[0].ErrorCode)
	})
	return Topic{wanted.Topic}
}

// Produce writes records and waits until the broker has them.
func (topic Topic) Produce(t testing.TB, records ...*kgo.Record) {
	t.Helper()
	withClient(t, []kgo.Opt{kgo.DefaultProduceTopic(topic.Name)}, func(ctx context.Context, c *kgo.Client) error {
		return c.ProduceSync(ctx, records...).FirstErr()
	})
}

// Consume waits for count records, starting at offset.
func (topic Topic) Consume(t testing.TB, offset, count int) (records []*kgo.Record) {
	t.Helper()
	start := kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic.Name: {0: kgo.NewOffset().At(int64(offset))}})
	withClient(t, []kgo.Opt{start}, func(ctx context.Context, c *kgo.Client) error {
		for len(records) < count {
			fetches := c.PollRecords(ctx, count-len(records))
			if err := fetches.Err(); err != nil {
				return err
			}
			records = append(records, fetches.Records()...)
		}
		return nil
	})
	return records
}

func withClient(t testing.TB, options []kgo.Opt, use func(context.Context, *kgo.Client) error) {
	t.Helper()
	// A new topic takes a moment to show, and the default waits for it are long.
	const pause = 20 * time.Millisecond
	c, err := kgo.NewClient(append(options, kgo.SeedBrokers(Broker(t)), kgo.MetadataMinAge(pause), kgo.FetchMaxWait(pause),
		kgo.UnknownTopicRetries(-1), kgo.RetryBackoffFn(func(int) time.Duration { return pause }))...)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	if err := use(ctx, c); err != nil {
		t.Fatal(err)
	}
}
