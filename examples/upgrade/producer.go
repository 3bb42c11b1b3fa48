package main

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/serde/avroserde"
)

// produce is one run of the producer. The serializer registers its schema at the first order.
func produce[Order any](ctx context.Context, brokers []string, registry *client.Client, schema string, orders ...*Order) error {
	serializer, err := avroserde.NewSerializer[*Order](registry, schema)
	if err != nil {
		return err
	}
	kafka, err := kgo.NewClient(kgo.SeedBrokers(brokers...))
	if err != nil {
		return err
	}
	defer kafka.Close()
	for _, order := range orders {
		value, err := serializer.Append(ctx, nil, topic, order)
		if err != nil {
			return err
		}
		if err := kafka.ProduceSync(ctx, &kgo.Record{Topic: topic, Value: value}).FirstErr(); err != nil {
			return err
		}
	}
	return nil
}
