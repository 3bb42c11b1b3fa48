package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// A fetch is unpacked whole, so its size bounds the memory.
	fetchBytes          = 2 << 20
	partitionFetchBytes = 512 << 10
	fetchesInFlight     = 4
	fetchWait           = 250 * time.Millisecond
	// lull is the silence after which a reader asks whether anything is left.
	lull = 300 * time.Millisecond
)

// Handler takes records of one partition, in order, and returns how many of
// them are done with. That is all of them, unless it returns an error.
type Handler func(records []*kgo.Record) (done int, err error)

// Read hands over the committed records of a range. It returns nil at the
// range's end, or else the handler's error, the context's, or Kafka's.
func (c Connection) Read(ctx context.Context, part Range, handle Handler) error {
	if part.Group != "" && len(part.Partitions) > 0 {
		return errors.New("a group is given its partitions by the broker, so none can be chosen")
	}
	asker, err := c.Open(ctx)
	if err != nil {
		return err
	}
	defer asker.Close()
	r := &reader{Range: part, asker: asker, timeout: c.Timeout, handle: handle, unread: map[int32]span{}, newStarts: offsets{}, failingSince: map[int32]time.Time{}}
	asking, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	if r.whole, err = part.spans(asking, asker); err != nil {
		return err
	}
	if r.consumer, err = c.Open(ctx, r.options()...); err != nil {
		return err
	}
	defer r.consumer.CloseAllowingRebalance()
	discovery := time.NewTicker(c.Timeout)
	defer discovery.Stop()
	for !r.finished() {
		if err := r.poll(ctx); err != nil {
			return err
		}
		select {
		case <-discovery.C:
			r.followNewPartitions(ctx)
		default:
		}
	}
	return nil
}

// followNewPartitions leaves a failure to its next round.
func (r *reader) followNewPartitions(ctx context.Context) {
	if !r.Follow || r.Group != "" || len(r.Partitions) > 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	topic, _ := Describe(ctx, r.asker, r.Topic)
	for partition := range topic.Partitions {
		if _, known := r.whole[partition]; !known {
			r.whole[partition] = span{}
			r.consumer.AddConsumePartitions(map[string]map[int32]kgo.Offset{r.Topic: {partition: kgo.NewOffset().AtStart()}})
		}
	}
}

type reader struct {
	Range
	// asker is apart from consumer, so that no question waits behind a fetch.
	asker, consumer *kgo.Client
	timeout         time.Duration
	handle          Handler
	whole           map[int32]span
	failingSince    map[int32]time.Time

	// A group changes these from its own goroutine.
	mutex     sync.Mutex
	unread    map[int32]span
	newStarts offsets
	assigned  bool
}

func (r *reader) options() []kgo.Opt {
	options := []kgo.Opt{
		// A transaction's marker is often a partition's last offset.
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(),
		kgo.FetchMaxBytes(fetchBytes), kgo.FetchMaxPartitionBytes(partitionFetchBytes),
		kgo.MaxConcurrentFetches(fetchesInFlight), kgo.FetchMaxWait(fetchWait),
	}
	if r.Group != "" {
		return append(options, r.groupOptions()...)
	}
	r.assigned = true
	starts := map[int32]kgo.Offset{}
	for partition, whole := range r.whole {
		if r.advance(partition, whole.next) {
			starts[partition] = kgo.NewOffset().At(whole.next)
		}
	}
	return append(options, kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{r.Topic: starts}))
}

func (r *reader) end(partition int32) int64 {
	if r.Follow {
		return math.MaxInt64
	}
	return r.whole[partition].end
}

// advance notes a partition's next offset, and tells whether any of it is left.
func (r *reader) advance(partition int32, next int64) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if next >= r.end(partition) {
		delete(r.unread, partition)
		return false
	}
	r.unread[partition] = span{next, r.end(partition)}
	return true
}

func (r *reader) finished() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return !r.Follow && r.assigned && len(r.unread) == 0 && len(r.newStarts) == 0
}

func (r *reader) remaining() map[int32]span {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return maps.Clone(r.unread)
}

func (r *reader) poll(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, lull)
	defer cancel()
	fetches := r.consumer.PollFetches(waiting)
	defer r.consumer.AllowRebalance()
	if err := r.commitStarts(ctx); err != nil {
		return err
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case waiting.Err() != nil && errors.Is(fetches.Err0(), context.DeadlineExceeded):
		return r.duringLull(ctx)
	}
	var err error
	fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
		if err == nil {
			err = r.deliver(ctx, fetched.FetchPartition)
		}
	})
	return err
}

func (r *reader) deliver(ctx context.Context, fetched kgo.FetchPartition) error {
	partition, records := fetched.Partition, fetched.Records
	if len(records) > 0 {
		delete(r.failingSince, partition)
		end := r.end(partition)
		if !r.advance(partition, records[len(records)-1].Offset+1) {
			r.consumer.PauseFetchPartitions(map[string][]int32{r.Topic: {partition}})
		}
		// The last marker is committed too, or the group would seem to lag.
		records = slices.DeleteFunc(records, func(record *kgo.Record) bool { return record.Offset >= end })
		var last *kgo.Record
		if len(records) > 0 {
			last = records[len(records)-1]
		}
		records = slices.DeleteFunc(records, func(record *kgo.Record) bool { return record.Attrs.IsControl() })
		done, err := r.handle(records)
		if done < len(records) {
			if last = nil; done > 0 {
				last = records[done-1]
			}
		}
		if failure := r.commit(ctx, last); failure != nil {
			return failure
		}
		if err != nil {
			return err
		}
	}
	switch {
	case fetched.Err == nil:
		return nil
	case partition < 0 || r.Group != "" && errors.As(fetched.Err, new(*kgo.ErrGroupSession)):
		return fmt.Errorf("reading topic %q: %w", r.Topic, fetched.Err)
	}
	return fmt.Errorf("reading topic %q, partition %d: %w", r.Topic, partition, fetched.Err)
}
