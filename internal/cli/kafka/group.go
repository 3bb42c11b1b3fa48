package kafka

import (
	"context"
	"fmt"
	"maps"

	"github.com/twmb/franz-go/pkg/kgo"
)

// notYetKnown is the next offset of a partition whose commit is still being fetched.
const notYetKnown = -1

func (r *reader) groupOptions() []kgo.Opt {
	return []kgo.Opt{
		kgo.ConsumerGroup(r.Group), kgo.ConsumeTopics(r.Topic), kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(),
		// Range comes first because it assigns in one round: after it, a member with nothing is done.
		kgo.Balancers(kgo.RangeBalancer(), kgo.CooperativeStickyBalancer()),
		kgo.OnPartitionsAssigned(r.take), kgo.OnPartitionsRevoked(r.giveUp), kgo.AdjustFetchOffsetsFn(r.resume),
	}
}

func (r *reader) take(_ context.Context, consumer *kgo.Client, topics map[string][]int32) {
	consumer.ResumeFetchPartitions(topics)
	for _, partition := range topics[r.Topic] {
		r.advance(partition, notYetKnown)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.assigned = true
}

func (r *reader) giveUp(_ context.Context, _ *kgo.Client, topics map[string][]int32) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.assigned = false
	for _, partition := range topics[r.Topic] {
		delete(r.unread, partition)
		delete(r.newStarts, partition)
	}
}

// resume starts a partition at the group's commit, or else where the range does.
func (r *reader) resume(_ context.Context, committed map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	for partition, offset := range committed[r.Topic] {
		next := offset.EpochOffset().Offset
		if next < 0 {
			next = r.whole[partition].next
			committed[r.Topic][partition] = kgo.NewOffset().At(next)
			r.noteStart(partition, next)
		}
		r.advance(partition, next)
	}
	return committed, nil
}

// noteStart keeps where From put a partition. Unless that is committed, the next
// run would place "end" anew, and skip what came between.
func (r *reader) noteStart(partition int32, next int64) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.From.kind != unset {
		r.newStarts[partition] = next
	}
}

func (r *reader) commitStarts(ctx context.Context) error {
	r.mutex.Lock()
	starts := maps.Clone(r.newStarts)
	clear(r.newStarts)
	r.mutex.Unlock()
	for partition, next := range starts {
		if err := r.commit(ctx, &kgo.Record{Topic: r.Topic, Partition: partition, Offset: next - 1, LeaderEpoch: -1}); err != nil {
			return err
		}
	}
	return nil
}

// commit goes through after an interrupt too, since the records have been handled.
func (r *reader) commit(ctx context.Context, last *kgo.Record) error {
	if r.Group == "" || last == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.timeout)
	defer cancel()
	if err := r.consumer.CommitRecords(ctx, last); err != nil {
		return fmt.Errorf("group %q did not commit partition %d through offset %d: %w", r.Group, last.Partition, last.Offset, err)
	}
	return nil
}
