package encrypt_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/rules"
	"github.com/stempel-registry/stempel/serde/rules/encrypt"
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

func Example() {
	c, stop := startRegistry()
	defer stop()
	ctx := context.Background()

	type Payment struct {
		ID   string `avro:"id"`
		IBAN string `avro:"iban"`
	}
	const text = `{"type": "record", "name": "Payment", "fields": [{"name": "id", "type": "string"},
		{"name": "iban", "type": "string", "confluent:tags": ["PII"]}]}`
	must(c.Register(ctx, client.RegisterRequest{Subject: "payments-value", Content: client.Content{
		Text: text,
		RuleSet: &schema.RuleSet{DomainRules: []schema.DataRule{{
			Name: "hidePII", Kind: "TRANSFORM", Mode: "WRITEREAD", Type: "ENCRYPT", Tags: []string{"PII"},
			Params: map[string]string{"encrypt.kek.name": "payments", "encrypt.kms.type": "local-kms", "encrypt.kms.key.id": "main"},
		}}},
	}}))

	local := must(encrypt.Local("a long random secret, from the environment"))
	withRules := serde.WithRules(rules.New(encrypt.With(local)))

	serializer := must(avroserde.NewSerializer[*Payment](c, text, serde.UseLatest(), withRules))
	message := must(serializer.Append(ctx, nil, "payments", &Payment{ID: "p-1", IBAN: "DE02120300000000202051"}))
	fmt.Println("id in the clear:", bytes.Contains(message, []byte("p-1")))
	fmt.Println("IBAN in the clear:", bytes.Contains(message, []byte("DE0212")))

	deserializer := must(avroserde.NewDeserializer[Payment](c, text, withRules))
	fmt.Println(must(deserializer.Decode(ctx, "payments", message)))
	// Output:
	// id in the clear: true
	// IBAN in the clear: false
	// {p-1 DE02120300000000202051}
}
