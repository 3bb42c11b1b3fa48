package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server"
)

func Example() {
	url, stop := startRegistry()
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

// startRegistry stands in for a running stempel serve.
func startRegistry() (url string, stop func()) {
	folder, err := os.MkdirTemp("", "stempel")
	if err != nil {
		log.Fatal(err)
	}
	config := server.DefaultConfig()
	config.Listen, config.Store = "127.0.0.1:0", filepath.Join(folder, "stempel.db")
	ctx, cancel := context.WithCancel(context.Background())
	opened, err := server.Open(ctx, config, slog.New(slog.DiscardHandler))
	if err != nil {
		log.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- opened.Run(ctx) }()
	return opened.URL(), func() {
		cancel()
		if err := errors.Join(<-ended, os.RemoveAll(folder)); err != nil {
			log.Fatal(err)
		}
	}
}
