// Command upgrade shows a producer and a consumer that upgrade apart, and a
// change that the registry refuses. It starts its own broker and registry:
//
//	go run ./examples/upgrade
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

const topic = "orders"

func main() {
	if err := inSandbox(context.Background(), os.Stdout, story); err != nil {
		log.Fatal(err)
	}
}

func story(ctx context.Context, brokers []string, registryURL string, out io.Writer) error {
	say := func(text string) { _, _ = fmt.Fprintln(out, text) }
	registry, err := client.New(client.Options{URLs: []string{registryURL}})
	if err != nil {
		return err
	}
	defer registry.Close()
	// Under FULL_TRANSITIVE every version reads every other, so either side may upgrade first.
	anyOrder := client.Config{Level: schema.FullTransitive}
	if _, err := registry.UpdateConfig(ctx, client.UpdateConfigRequest{Subject: topic + "-value", Set: anyOrder}); err != nil {
		return err
	}

	say("1. The producer writes an order, gains the field quantity, and writes another.")
	if err := produce(ctx, brokers, registry, schemaV1, &orderV1{ID: 1, Item: "tea"}); err != nil {
		return err
	}
	if err := produce(ctx, brokers, registry, schemaV2, &orderV2{ID: 2, Item: "rye", Quantity: 3}); err != nil {
		return err
	}

	say("2. The old consumer reads both, and passes over the new field:")
	if err := consume[orderV1](ctx, brokers, registry, schemaV1, 2, out); err != nil {
		return err
	}

	say("3. The upgraded consumer reads both, with the default for the old order:")
	if err := consume[orderV2](ctx, brokers, registry, schemaV2, 2, out); err != nil {
		return err
	}

	say("4. A producer that adds address without a default is refused before it writes:")
	err = produce(ctx, brokers, registry, schemaV3, &orderV3{ID: 3, Item: "oat", Quantity: 1, Address: "Dam 1"})
	refusal, refused := errors.AsType[*client.Error](err)
	if !refused || len(refusal.Findings) == 0 {
		return errors.Join(errors.New("expected a refusal with findings"), err)
	}
	say("   " + refusal.Findings[0].Message)
	say("   " + refusal.Findings[0].Advice)
	return nil
}
