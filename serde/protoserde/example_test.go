package protoserde_test

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/sandbox"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

// Any generated message brings its schema along. A reader needs no generated code.
func Example() {
	url, stop := sandbox.Start() // stands in for stempel serve
	defer stop()
	c := must(client.New(client.Options{URLs: []string{url}}))
	defer c.Close()
	ctx := context.Background()

	serializer := must(protoserde.NewSerializer[*durationpb.Duration](c))
	message := must(serializer.Append(ctx, nil, "laps", &durationpb.Duration{Seconds: 90}))

	generated := must(protoserde.NewDeserializer[*durationpb.Duration](c))
	fmt.Println(must(generated.Decode(ctx, "laps", message)).AsDuration())

	dynamic := must(protoserde.NewDeserializer[proto.Message](c))
	lap := must(dynamic.Decode(ctx, "laps", message)).ProtoReflect()
	fmt.Println(lap.Descriptor().Name(), lap.Get(lap.Descriptor().Fields().ByName("seconds")))
	// Output:
	// 1m30s
	// Duration 90
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
