package serde_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/jsonserde"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// startRegistry runs an empty registry. A real program needs only client.New.
func startRegistry() (c *client.Client, stop func()) {
	directory, config := must(os.MkdirTemp("", "stempel")), server.DefaultConfig()
	config.Listen, config.Store = "127.0.0.1:0", filepath.Join(directory, "stempel.db")
	ctx, cancel := context.WithCancel(context.Background())
	registry, ended := must(server.Open(ctx, config, slog.New(slog.DiscardHandler))), make(chan error)
	go func() { ended <- registry.Run(ctx) }()
	c = must(client.New(client.Options{URLs: []string{registry.URL()}}))
	return c, func() {
		c.Close()
		cancel()
		must(0, <-ended)
		_ = os.RemoveAll(directory)
	}
}

// A consumer with a newer schema reads what an older producer wrote.
func Example_avro() {
	c, stop := startRegistry()
	defer stop()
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

// The schema's GUID travels in a header, and the payload stays bare.
func Example_protobuf() {
	c, stop := startRegistry()
	defer stop()
	ctx := context.Background()

	serializer := must(protoserde.NewSerializer[*wrapperspb.StringValue](c))
	payload, header, err := serializer.AppendWithHeader(ctx, nil, "greetings", wrapperspb.String("hello"))
	if err != nil {
		panic(err)
	}

	deserializer := must(protoserde.NewDeserializer[*wrapperspb.StringValue](c))
	fmt.Println(header.Key, must(deserializer.Decode(ctx, "greetings", payload, header)).GetValue())
	// Output: __value_schema_id hello
}

// A tool reads messages whose format and schema it does not know.
func ExampleNewJSONDeserializer() {
	c, stop := startRegistry()
	defer stop()
	ctx := context.Background()

	words := must(avroserde.NewSerializer[[]string](c, `{"type": "array", "items": "string"}`))
	counts := must(jsonserde.NewSerializer[map[string]int](c, `{"additionalProperties": {"type": "integer"}}`))

	formats := []serde.Transcoder{avroserde.Transcoder{}, protoserde.Transcoder{}, jsonserde.Transcoder{}}
	lines := must(serde.NewJSONDeserializer(c, formats))
	fmt.Printf("%s\n", must(lines.Decode(ctx, "words", must(words.Append(ctx, nil, "words", []string{"a", "b"})))))
	fmt.Printf("%s\n", must(lines.Decode(ctx, "counts", must(counts.Append(ctx, nil, "counts", map[string]int{"a": 1})))))
	// Output:
	// ["a","b"]
	// {"a":1}
}
