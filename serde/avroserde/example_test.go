package avroserde_test

import (
	"context"
	"fmt"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/sandbox"
	"github.com/stempel-registry/stempel/serde/avroserde"
)

// A consumer with a newer schema reads what an older producer wrote.
func Example() {
	url, stop := sandbox.Start() // stands in for stempel serve
	defer stop()
	c := must(client.New(client.Options{URLs: []string{url}}))
	defer c.Close()
	ctx := context.Background()

	type Order struct {
		ID    int64  `avro:"id"`
		State string `avro:"state"`
	}
	const v1 = `{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}]}`
	const v2 = `{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"},
		{"name": "state", "type": "string", "default": "new"}]}`

	serializer := must(avroserde.NewSerializer[*Order](c, v1))
	message := must(serializer.Append(ctx, nil, "orders", &Order{ID: 7}))

	deserializer := must(avroserde.NewDeserializer[Order](c, v2))
	order := must(deserializer.Decode(ctx, "orders", message))

	fmt.Printf("% x\n%+v\n", message, order)
	// Output:
	// 00 00 00 00 01 0e
	// {ID:7 State:new}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
