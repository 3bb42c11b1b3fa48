package client_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/sandbox"
)

func Example() {
	url, stop := sandbox.Start() // stands in for a running stempel serve
	defer stop()
	ctx := context.Background()
	const (
		first = `{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}]}`
		next  = `{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}, {"name": "note", "type": "string"}]}`
	)

	registry, err := client.New(client.Options{URLs: []string{url}})
	if err != nil {
		panic(err)
	}
	defer registry.Close()

	registered, err := registry.Register(ctx, client.RegisterRequest{Subject: "orders-value", Content: client.Content{Text: first}})
	if err != nil {
		panic(err)
	}
	fmt.Println("version", registered.Version, "has id", registered.ID)

	_, err = registry.Register(ctx, client.RegisterRequest{Subject: "orders-value", Content: client.Content{Text: next}})
	if refusal, ok := errors.AsType[*client.Error](err); ok && errors.Is(err, client.ErrIncompatible) {
		for _, finding := range refusal.Findings {
			fmt.Println(finding.Rule)
		}
	}
	// Output:
	// version 1 has id 1
	// READER_FIELD_MISSING_DEFAULT_VALUE
}
