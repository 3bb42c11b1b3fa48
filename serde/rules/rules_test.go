package rules_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/internal/serdetest"
	"github.com/stempel-registry/stempel/serde/jsonserde"
	"github.com/stempel-registry/stempel/serde/protoserde"
	"github.com/stempel-registry/stempel/serde/rules"
)

// shouting stands in for a cipher, which fails on one value.
type shouting struct{}

func (shouting) Type() string { return "ENCRYPT" }

func (shouting) Bind(_ context.Context, rule rules.Rule) (rules.FieldFunc, error) {
	return func(_ context.Context, _ *rules.Field, value any) (any, error) {
		if value == "secretfault" {
			return nil, errors.New("no key")
		} else if rule.Contract.Phase == serde.Reading {
			return strings.ToLower(value.(string)), nil
		}
		return strings.ToUpper(value.(string)), nil
	}, nil
}

func TestRulesInEachFormat(t *testing.T) {
	c, ctx := serdetest.Connect(t, servertest.Start(t).URL), t.Context()
	formats := []serde.Transcoder{avroserde.Transcoder{}, protoserde.Transcoder{}, jsonserde.Transcoder{}}
	for format, text := range map[schema.Format]string{
		schema.Avro:     `{"type":"record","name":"R","fields":[{"name":"n","type":"int"},{"name":"pin","type":"string"},{"name":"notes","type":{"type":"array","items":"string"}}]}`,
		schema.Protobuf: `syntax = "proto3"; message R { int32 n = 1; string pin = 2; repeated string notes = 3; }`,
		schema.JSON:     `{"type":"object","properties":{"n":{"type":"integer"},"pin":{"type":"string","pattern":"^[a-z]+$"},"notes":{"type":"array","items":{"type":"string"}}}}`,
	} {
		t.Run(string(format), func(t *testing.T) {
			topic := string(format)
			serdetest.Must(c.Register(ctx, client.RegisterRequest{Subject: topic + "-value", Content: client.Content{
				Format: format, Text: text, Metadata: &schema.Metadata{Tags: map[string][]string{"**.pin": {"PII"}}},
				RuleSet: &schema.RuleSet{DomainRules: []schema.DataRule{
					{Name: "ignored", Kind: "CONDITION", Type: "CEL", Mode: "WRITE", Expr: "message.n > 99", OnFailure: "NONE"},
					{Name: "positive", Kind: "CONDITION", Type: "CEL", Mode: "WRITE", Expr: "message.n > 0", OnFailure: "DLQ"},
					{Name: "quoting", Kind: "CONDITION", Type: "CEL", Mode: "WRITE", Expr: "message.n == 7 ; timestamp(message.pin) > timestamp(0)"},
					{Name: "mark", Kind: "TRANSFORM", Type: "CEL_FIELD", Mode: "WRITE", Expr: "name == 'notes' ; value + string(message.n)"},
					{Name: "seal", Kind: "TRANSFORM", Type: "ENCRYPT", Mode: "WRITEREAD", Tags: []string{"PII"}, OnFailure: "NONE"},
				}},
			}}))
			var letter rules.DeadLetter
			engine := serde.WithRules(rules.New(rules.WithFieldExecutor(shouting{}), rules.WithDeadLetters(func(_ context.Context, d rules.DeadLetter) error {
				letter = d
				return nil
			})))
			writer := serdetest.Must(serde.NewJSONSerializer(c, formats, serde.UseLatest(), engine))
			reader := serdetest.Must(serde.NewJSONDeserializer(c, formats, engine))

			message := serdetest.Must(writer.Append(ctx, nil, topic, serde.JSON(`{"n":1,"pin":"secret","notes":["a","b"]}`)))
			if got := serdetest.Must(reader.Decode(ctx, topic, message)); !bytes.Contains(message, []byte("SECRET")) || string(got) != `{"n":1,"pin":"secret","notes":["a1","b1"]}` {
				t.Errorf("wrote %q, read %s", message, got)
			}
			for value, rule := range map[string]string{
				`{"n":-1,"pin":"secret","notes":[]}`:     `"positive"`,
				`{"n":7,"pin":"secret","notes":[]}`:      `"quoting"`,
				`{"n":1,"pin":"secretfault","notes":[]}`: `"seal"`,
			} {
				_, err := writer.Append(ctx, nil, topic, serde.JSON(value))
				if serdetest.WantError(t, err, serde.ErrRuleFailed, rule); err != nil && strings.Contains(err.Error(), "secret") {
					t.Errorf("the error quotes the value: %v", err)
				}
			}
			if letter.Rule.Name != "positive" || !bytes.Contains(letter.Message, []byte("SECRET")) {
				t.Errorf("dead letter of %q: %q", letter.Rule.Name, letter.Message)
			}
			unable := serdetest.Must(serde.NewJSONSerializer(c, formats, serde.UseLatest(), serde.WithRules(rules.New())))
			_, err := unable.Append(ctx, nil, topic, serde.JSON(`{"n":1,"pin":"secret","notes":[]}`))
			serdetest.WantError(t, err, serde.ErrRule, "WithDeadLetters")
		})
	}
}

func TestAResultTooLargeForAFloatIsRefused(t *testing.T) {
	c, ctx := serdetest.Connect(t, servertest.Start(t).URL), t.Context()
	formats := []serde.Transcoder{avroserde.Transcoder{}, protoserde.Transcoder{}}
	for format, text := range map[schema.Format]string{
		schema.Avro:     `{"type":"record","name":"R","fields":[{"name":"rate","type":"float"}]}`,
		schema.Protobuf: `syntax = "proto3"; message R { float rate = 1; }`,
	} {
		serdetest.Must(c.Register(ctx, client.RegisterRequest{Subject: string(format) + "-value", Content: client.Content{
			Format: format, Text: text,
			RuleSet: &schema.RuleSet{DomainRules: []schema.DataRule{{Name: "square", Kind: "TRANSFORM", Type: "CEL_FIELD", Mode: "WRITE", Expr: "value * value"}}},
		}}))
		writer := serdetest.Must(serde.NewJSONSerializer(c, formats, serde.UseLatest(), serde.WithRules(rules.New())))
		serdetest.Must(writer.Append(ctx, nil, string(format), serde.JSON(`{"rate":1e19}`)))
		_, err := writer.Append(ctx, nil, string(format), serde.JSON(`{"rate":1e20}`))
		serdetest.WantError(t, err, serde.ErrRuleFailed, "does not fit float")
	}
}
