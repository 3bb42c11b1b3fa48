package encrypt_test

import (
	"bytes"
	"context"
	"fmt"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/sandbox"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/rules"
	"github.com/stempel-registry/stempel/serde/rules/encrypt"
)

func Example() {
	url, stop := sandbox.Start() // stands in for stempel serve
	defer stop()
	c := must(client.New(client.Options{URLs: []string{url}}))
	defer c.Close()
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

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
