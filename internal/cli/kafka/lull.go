package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// duringLull finds out why nothing comes. After compaction, retention or an
// aborted transaction, a partition's last offsets may hold no record, and the
// consumer passes over those in silence. Silence alone proves nothing, as a
// broker may be slow, so the leader is asked.
func (r *reader) duringLull(ctx context.Context) error {
	if r.Follow {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	topic, err := Describe(ctx, r.asker, r.Topic)
	if err != nil {
		return err
	}
	for partition, unread := range r.remaining() {
		if unread.next == notYetKnown {
			continue
		}
		next, err := r.nextRecord(ctx, topic, partition, unread)
		if errors.Is(err, kerr.OffsetOutOfRange) {
			var first offsets
			if first, err = r.listed(kadm.NewClient(r.asker).ListStartOffsets(ctx, r.Topic)); err == nil && first[partition] <= unread.next {
				return fmt.Errorf("topic %q, partition %d, no longer reaches offset %d", r.Topic, partition, unread.next)
			}
			next = first[partition]
		}
		switch {
		case err == nil:
			r.advance(partition, next)
			delete(r.failingSince, partition)
		case r.failingSince[partition].IsZero():
			// A new leader may be on its way.
			r.failingSince[partition] = time.Now()
		case time.Since(r.failingSince[partition]) > r.timeout:
			return fmt.Errorf("reading topic %q, partition %d, at offset %d: %w", r.Topic, partition, unread.next, err)
		}
	}
	return nil
}

// nextRecord returns an offset before which the span holds no committed record.
func (r *reader) nextRecord(ctx context.Context, topic kadm.TopicDetail, partition int32, unread span) (int64, error) {
	const readCommitted = 1
	wanted := kmsg.NewFetchRequestTopicPartition()
	wanted.Partition, wanted.FetchOffset, wanted.PartitionMaxBytes = partition, unread.next, partitionFetchBytes
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel = readCommitted
	request.Topics = []kmsg.FetchRequestTopic{{Topic: topic.Topic, TopicID: topic.ID, Partitions: []kmsg.FetchRequestTopicPartition{wanted}}}
	response, err := request.RequestWith(ctx, r.asker.Broker(int(topic.Partitions[partition].Leader)))
	if err != nil {
		return 0, err
	}
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		// A throttled client gets an empty answer.
		return unread.next, kerr.ErrorForCode(response.ErrorCode)
	}
	answer := &response.Topics[0].Partitions[0]
	fetched, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{
		Offset: unread.next, IsolationLevel: kgo.ReadCommitted(), Topic: topic.Topic, Partition: partition,
	}, answer, kgo.DefaultDecompressor(), nil)
	switch {
	case fetched.Err != nil:
		return 0, fetched.Err
	case len(fetched.Records) > 0:
		return fetched.Records[0].Offset, nil
	case len(answer.RecordBatches) == 0:
		return max(unread.next, answer.LastStableOffset), nil
	}
	return next, nil
}
