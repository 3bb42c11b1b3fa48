package kafka

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Range is the part of a topic to read. With only Topic set, it is all that
// the topic holds when reading begins.
type Range struct {
	Topic string
	// Partitions is empty for all.
	Partitions []int32
	// From is the first position that is read, and Until the first that is not.
	From, Until Position
	// Follow waits for new records, and leaves Until aside.
	Follow bool
	// Group is a consumer group to join. Its committed offsets beat From, and
	// what has been handled is committed.
	Group string
}

// Position is a place in each partition. The zero value is a Range's default.
type Position struct {
	kind positionKind
	// value is an offset, a negative distance from the end, or Unix milliseconds.
	value int64
}

type positionKind int

const (
	unset positionKind = iota
	atOffset
	beforeEnd
	atTime
)

// ParsePosition reads "start", "end", an offset, a negative number of offsets
// before the end, or a time in RFC 3339.
func ParsePosition(text string) (Position, error) {
	switch strings.ToLower(text) {
	case "start":
		return Position{atOffset, 0}, nil
	case "end":
		return Position{beforeEnd, 0}, nil
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && number < 0 {
		return Position{beforeEnd, number}, nil
	} else if err == nil {
		return Position{atOffset, number}, nil
	}
	if moment, err := time.Parse(time.RFC3339, text); err == nil {
		// Kafka gives negative times other meanings.
		return Position{atTime, max(moment.UnixMilli(), 0)}, nil
	}
	return Position{}, fmt.Errorf("%q is not start, end, an offset, a distance from the end such as -10, or a time such as 2026-01-31T09:00:00Z", text)
}

// span is the offsets of one partition from next up to, but without, end.
type span struct{ next, end int64 }

// offsets holds one offset for each partition.
type offsets map[int32]int64

// spans turns the range into offsets, as the topic stands now. The end is the
// last stable offset, so that an open transaction holds nobody up.
func (r Range) spans(ctx context.Context, client *kgo.Client) (map[int32]span, error) {
	if _, err := Describe(ctx, client, r.Topic); err != nil {
		return nil, err
	}
	admin := kadm.NewClient(client)
	first, err := r.listed(admin.ListStartOffsets(ctx, r.Topic))
	if err != nil {
		return nil, err
	}
	end, err := r.listed(admin.ListCommittedOffsets(ctx, r.Topic))
	if err != nil {
		return nil, err
	}
	locate := func(position Position, usual offsets) (offsets, error) {
		found := maps.Clone(usual)
		if position.kind == atTime {
			if found, err = r.listed(admin.ListOffsetsAfterMilli(ctx, position.value, r.Topic)); err != nil {
				return nil, err
			}
		}
		for partition, offset := range found {
			switch position.kind {
			case atOffset:
				offset = position.value
			case beforeEnd:
				offset = end[partition] + position.value
			}
			found[partition] = min(max(offset, first[partition]), end[partition])
		}
		return found, nil
	}
	from, err := locate(r.From, first)
	if err != nil {
		return nil, err
	}
	until, err := locate(r.Until, end)
	if err != nil {
		return nil, err
	}
	spans := map[int32]span{}
	for partition := range end {
		spans[partition] = span{from[partition], until[partition]}
	}
	for _, partition := range r.Partitions {
		if _, exists := spans[partition]; !exists {
			return nil, fmt.Errorf("topic %q has no partition %d", r.Topic, partition)
		}
	}
	return spans, nil
}

func (r Range) includes(partition int32) bool {
	return len(r.Partitions) == 0 || slices.Contains(r.Partitions, partition)
}

func (r Range) listed(listed kadm.ListedOffsets, err error) (offsets, error) {
	if err != nil {
		return nil, fmt.Errorf("offsets of topic %q: %w", r.Topic, err)
	}
	found := offsets{}
	for partition, offset := range listed[r.Topic] {
		if !r.includes(partition) {
			continue
		}
		if offset.Err != nil {
			return nil, fmt.Errorf("offsets of topic %q, partition %d: %w", r.Topic, partition, offset.Err)
		}
		found[partition] = offset.Offset
	}
	return found, nil
}
