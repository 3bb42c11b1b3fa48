package rules_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/sandbox"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/rules"
)

// A condition in the registered schema turns a message away before it is written.
func Example() {
	url, stop := sandbox.Start() // stands in for stempel serve
	defer stop()
	c := must(client.New(client.Options{URLs: []string{url}}))
	defer c.Close()
	ctx := context.Background()

	type Invoice struct {
		Total int64 `avro:"total"`
	}
	must(c.Register(ctx, client.RegisterRequest{Subject: "invoices-value", Content: client.Content{
		Text: `{"type": "record", "name": "Invoice", "fields": [{"name": "total", "type": "long"}]}`,
		RuleSet: &schema.RuleSet{DomainRules: []schema.DataRule{
			{Name: "positive", Kind: "CONDITION", Mode: "WRITE", Type: "CEL", Expr: "message.total > 0"},
		}},
	}}))

	serializer := must(avroserde.NewSerializer[*Invoice](c, "", serde.UseLatest(), serde.WithRules(rules.New())))
	for _, total := range []int64{120, -5} {
		_, err := serializer.Append(ctx, nil, "invoices", &Invoice{total})
		if failure, failed := errors.AsType[*rules.Failure](err); failed {
			fmt.Println(total, "fails the rule", failure.Rule)
		} else if err == nil {
			fmt.Println(total, "is written")
		}
	}
	// Output:
	// 120 is written
	// -5 fails the rule positive
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
