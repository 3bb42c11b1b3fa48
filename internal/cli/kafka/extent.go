package kafka

import (
	"context"
)

// Extent is what one partition of a topic holds.
type Extent struct {
	// TopicID tells a topic from an earlier one of its name. Old brokers leave it zero.
	TopicID [16]byte
	// First is the oldest offset, and End the first that cannot be read yet.
	First, End int64
}

// Extents has an entry for each partition of a topic.
func (c Connection) Extents(ctx context.Context, topic string) (map[int32]Extent, error) {
	client, err := c.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	detail, err := Describe(ctx, client, topic)
	if err != nil {
		return nil, err
	}
	spans, err := Range{Topic: topic}.spans(ctx, client)
	extents := map[int32]Extent{}
	for partition, whole := range spans {
		extents[partition] = Extent{detail.ID, whole.next, whole.end}
	}
	return extents, err
}

// AtOffset is the position of an offset.
func AtOffset(offset int64) Position { return Position{atOffset, offset} }

// BeforeEnd is the position that lies some offsets before each partition's end.
func BeforeEnd(distance int64) Position { return Position{beforeEnd, -distance} }
