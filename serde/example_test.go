package serde_test

import (
	"context"
	"fmt"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/sandbox"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/jsonserde"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

// The options are the same for each format, and one deserializer reads every framing.
func Example() {
	url, stop := sandbox.Start() // stands in for stempel serve
	defer stop()
	c := must(client.New(client.Options{URLs: []string{url}}))
	defer c.Close()
	ctx := context.Background()

	plain := must(avroserde.NewSerializer[string](c, `"string"`))
	message := must(plain.Append(ctx, nil, "greetings", "hi"))
	fmt.Printf("% x\n", message)

	// This one registers nothing. The schema's GUID travels in a header, and the payload stays bare.
	careful := must(avroserde.NewSerializer[string](c, `"string"`, serde.LookupOnly()))
	payload, header, err := careful.AppendWithHeader(ctx, nil, "greetings", "ho")
	fmt.Printf("% x, %s, %v\n", payload, header.Key, err)

	deserializer := must(avroserde.NewDeserializer[string](c, ""))
	fmt.Println(must(deserializer.Decode(ctx, "greetings", message)), must(deserializer.Decode(ctx, "greetings", payload, header)))
	// Output:
	// 00 00 00 00 01 04 68 69
	// 04 68 6f, __value_schema_id, <nil>
	// hi ho
}

// A tool reads messages whose format and schema it does not know.
func ExampleNewJSONDeserializer() {
	url, stop := sandbox.Start() // stands in for stempel serve
	defer stop()
	c := must(client.New(client.Options{URLs: []string{url}}))
	defer c.Close()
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

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
