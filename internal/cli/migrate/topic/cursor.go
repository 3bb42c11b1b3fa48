package topic

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/internal/cli/kafka"
)

// cursor is how far a topic has been read.
type cursor struct {
	name    string
	topicID [16]byte
	next    int64
}

// advance reads to the topic's end. It tells miss of the offsets that are gone.
func (c *cursor) advance(ctx context.Context, connection kafka.Connection, miss func(from, until int64), take func([]*kgo.Record)) error {
	extents, err := connection.Extents(ctx, c.name)
	if err != nil {
		return err
	}
	extent := extents[0]
	switch {
	case len(extents) != 1:
		return fmt.Errorf("topic %q has %d partitions, and a registry's topic has one", c.name, len(extents))
	case c.next > 0 && (extent.TopicID != c.topicID || extent.End < c.next):
		return fmt.Errorf("topic %q was made anew or cut back after it had been read up to offset %d", c.name, c.next)
	case extent.First > c.next:
		miss(c.next, extent.First)
		c.next = extent.First
	}
	if c.topicID = extent.TopicID; c.next >= extent.End {
		return nil
	}
	part := kafka.Range{Topic: c.name, From: kafka.AtOffset(c.next), Until: kafka.AtOffset(extent.End)}
	err = connection.Read(ctx, part, func(records []*kgo.Record) (int, error) {
		if take(records); len(records) > 0 {
			c.next = records[len(records)-1].Offset + 1
		}
		return len(records), nil
	})
	if err == nil {
		c.next = extent.End
	}
	return err
}
