package jsonserde_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/sandbox"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/jsonserde"
)

// A value that the schema does not allow is never written.
func Example() {
	url, stop := sandbox.Start() // stands in for stempel serve
	defer stop()
	c := must(client.New(client.Options{URLs: []string{url}}))
	defer c.Close()
	ctx := context.Background()

	type Order struct {
		Quantity int `json:"quantity"`
	}
	const text = `{"title": "Order", "type": "object", "properties": {"quantity": {"type": "integer", "minimum": 1}}}`

	serializer := must(jsonserde.NewSerializer[*Order](c, text))
	message := must(serializer.Append(ctx, nil, "orders", &Order{Quantity: 3}))
	_, err := serializer.Append(ctx, nil, "orders", &Order{Quantity: 0})
	fmt.Println("none is refused:", errors.Is(err, serde.ErrMismatch))

	deserializer := must(jsonserde.NewDeserializer[Order](c, text))
	fmt.Printf("%+v\n", must(deserializer.Decode(ctx, "orders", message)))
	// Output:
	// none is refused: true
	// {Quantity:3}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
