package main

import (
	"context"
	"fmt"
	"io"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/serde/avroserde"
)

// consume is one run of the consumer. It prints the topic's first orders in its
// own schema, whichever they were written with.
func consume[Order any](ctx context.Context, brokers []string, registry *client.Client, schema string, count int, out io.Writer) error {
	deserializer, err := avroserde.NewDeserializer[Order](registry, schema)
	if err != nil {
		return err
	}
	kafka, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.ConsumeTopics(topic))
	if err != nil {
		return err
	}
	defer kafka.Close()
	for count > 0 {
		fetches := kafka.PollRecords(ctx, count)
		if err := fetches.Err(); err != nil {
			return err
		}
		for record := range fetches.RecordsAll() {
			order, err := deserializer.Decode(ctx, record.Topic, record.Value)
			if err != nil {
				return err
			}
			_, _ = fmt.Fprintf(out, "   %+v\n", order)
			count--
		}
	}
	return nil
}
