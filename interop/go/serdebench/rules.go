package main

import (
	"bytes"
	"fmt"
	"log"
	"reflect"
	"strings"

	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/rules/cel"
	confluent "github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/interop/go/serdebench/records"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/rules"
)

// condition is an expression with %s for a field, false if that is zero.
type condition struct{ field, form string }

// conditionRow times the Avro serializers with one condition, on the schema that
// the plain topic has. Both must write the same payload, and refuse the same record.
func conditionRow[R any](t timer, c clients, plainTopic string, tried condition) string {
	cel.Register()
	topic, content := plainTopic+"-"+tried.field, must(c.ours.Latest(ctx, plainTopic+"-value")).Content
	// Confluent's client knows a struct's fields by their Go names, which the schema lacks.
	theirTopic := topic + "-theirs"
	for name, expr := range map[string]string{
		topic:      fmt.Sprintf(tried.form, "message."+strings.ToLower(tried.field)),
		theirTopic: fmt.Sprintf(tried.form, "dyn(message)."+tried.field),
	} {
		content.RuleSet = &schema.RuleSet{DomainRules: []schema.DataRule{{Name: "named", Kind: "CONDITION", Mode: "WRITE", Type: "CEL", Expr: expr}}}
		must(c.ours.Register(ctx, client.RegisterRequest{Subject: name + "-value", Content: content}))
	}
	config := avrov2.NewSerializerConfig()
	config.AutoRegisterSchemas, config.UseLatestVersion = false, true
	theirs := must(avrov2.NewSerializer(c.theirs, confluent.ValueSerde, config))
	ours := must(avroserde.NewSerializer[*R](c.ours, content.Text, serde.UseLatest(), serde.WithRules(rules.New())))

	const prefix = 5
	record, bad := records.Filled[R](), records.Filled[R]()
	if field := reflect.ValueOf(record).Elem().FieldByName(tried.field); field.Kind() == reflect.Bool {
		field.SetBool(true)
	}
	reflect.ValueOf(bad).Elem().FieldByName(tried.field).SetZero()
	buffer := must(ours.Append(ctx, nil, topic, record))
	_, ourRefusal := ours.Append(ctx, nil, topic, bad)
	_, theirRefusal := theirs.Serialize(theirTopic, bad)
	if !bytes.Equal(buffer[prefix:], must(theirs.Serialize(theirTopic, record))[prefix:]) || ourRefusal == nil || theirRefusal == nil {
		log.Panicf("%s: the serializers disagree: %v, %v", topic, ourRefusal, theirRefusal)
	}
	ns := t.medians(func() { must(ours.Append(ctx, buffer[:0], topic, record)) }, func() { must(theirs.Serialize(theirTopic, record)) })
	return fmt.Sprintf("%.0f | – | %.1f | – | – | –", ns[0], ns[1]/ns[0])
}
