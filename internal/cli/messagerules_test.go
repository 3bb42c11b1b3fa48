package cli

import (
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

func TestRulesInMessageCommands(t *testing.T) {
	const order = `{"id":1,"note":"top secret"}` + "\n"
	r := newTopicRig(t)
	registry, err := client.New(client.Options{URLs: []string{r.server.URL}})
	must(t, err)
	defer registry.Close()
	hide := schema.DataRule{Name: "hide", Kind: "TRANSFORM", Mode: "WRITEREAD", Type: "ENCRYPT", Tags: []string{"PII"},
		Params: map[string]string{"encrypt.kek.name": "kek", "encrypt.kms.type": "local-kms", "encrypt.kms.key.id": "main"}}
	whole := hide
	whole.Type, whole.Tags = "ENCRYPT_PAYLOAD", nil
	for subject, set := range map[string]*schema.RuleSet{
		"orders-value": {DomainRules: []schema.DataRule{{Name: "positive", Kind: "CONDITION", Mode: "WRITE", Type: "CEL", Expr: "message.id > 0"}, hide}},
		"whole":        {EncodingRules: []schema.DataRule{whole}},
	} {
		_, err = registry.Register(t.Context(), client.RegisterRequest{Subject: subject, Content: client.Content{
			Text: messageSchemas["order.avsc"], RuleSet: set, Metadata: &schema.Metadata{Tags: map[string][]string{"Order.note": {"PII"}}},
		}})
		must(t, err)
	}
	r.fails(order, "encode --subject orders-value", 2, "", "hide", "local-kms")
	r.fails(order, "produce orders --skip-rules", 2, "", "unknown flag")

	r.variables[localSecretVariable] = "the secret of a test"
	r.fails(`{"id":0,"note":""}`, "produce orders", 2, "", `rule "positive" failed`)
	r.ok(order, "produce orders")
	encoded, sealed := r.ok(order, "encode --subject orders-value"), r.ok(order, "encode --subject whole")
	r.prints(encoded+sealed, "decode", order+order)
	r.prints("", "consume orders", order)

	delete(r.variables, localSecretVariable)
	for _, line := range []string{"decode", "consume orders"} {
		r.fails(encoded, line, 2, "", "local-kms", "--skip-rules")
		if got := r.ok(encoded, line+" --skip-rules"); !strings.HasPrefix(got, `{"id":1,"note":"`) || strings.Contains(got, "secret") || len(got) <= len(order) {
			t.Errorf("%s --skip-rules prints %s", line, got)
		}
	}
	r.fails(sealed, "decode --skip-rules", 2, "", "encodes the whole message")
}
