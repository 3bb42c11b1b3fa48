package rules_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/internal/serdetest"
)

var seal = schema.DataRule{Name: "seal", Kind: "TRANSFORM", Type: "ENCRYPT", Mode: "WRITEREAD", Tags: []string{"PII"}}

func TestSecretsAreSealedOrRefused(t *testing.T) {
	const (
		imports = `import "google/protobuf/any.proto"; import "confluent/meta.proto"; import "card.proto"; `
		tag     = ` [(confluent.field_meta).tags = "PII"]`
		holder  = `syntax = "proto3"; ` + imports + `message R { google.protobuf.Any a = 1; } message S { string s = 1` + tag + `; string pin = 2; }`
		inline  = `{"type":"string","confluent:tags":["PII"]}`
		packed  = `{"a":{"@type":"type.googleapis.com/`
	)
	s := newSite(t)
	serdetest.Register(t, s.client, "card", schema.Protobuf, `syntax = "proto3"; package bank; import "confluent/meta.proto"; message Card { string number = 1`+tag+`; }`)
	for name, c := range map[string]struct {
		format                 schema.Format
		text, message, refusal string
	}{
		"any":               {schema.Protobuf, holder, packed + `S","s":"secret","pin":"secret"}}`, ""},
		"any in any":        {schema.Protobuf, holder, packed + `R","a":{"@type":"x/S","s":"secret"}}}`, ""},
		"any of an import":  {schema.Protobuf, holder, packed + `bank.Card","number":"secret"}}`, ""},
		"any too deep":      {schema.Protobuf, holder, `{"a":` + strings.Repeat(`{"@type":"x/R","a":`, 40) + `{}` + strings.Repeat(`}`, 41), "more than 32"},
		"extensions":        {schema.Protobuf, `syntax = "proto2"; package p; ` + imports + `message R { extensions 5 to 9; } extend R { optional string e = 5` + tag + `; } message S { extend R { repeated string pin = 6; } }`, `{"[p.S.pin]":["secret"],"[p.e]":"secret"}`, ""},
		"map values":        {schema.Protobuf, `syntax = "proto3"; ` + imports + `message R { map<string, string> pin = 1; }`, `{"pin":{"k":"secret"}}`, ""},
		"tagged message":    {schema.Protobuf, `syntax = "proto3"; ` + imports + `message R { S pin = 1; } message S { string s = 1; }`, `{"pin":{"s":"secret"}}`, "stay in the clear"},
		"tagged record":     {schema.Avro, `{"type":"record","name":"R","fields":[{"name":"pin","type":{"type":"record","name":"S","fields":[{"name":"s","type":"string"}]}}]}`, `{"pin":{"s":"secret"}}`, "stay in the clear"},
		"tagged object":     {schema.JSON, `{"properties":{"pin":{"properties":{"s":{"type":"string"}}}}}`, `{"pin":{"s":"secret"}}`, "stay in the clear"},
		"undeclared":        {schema.JSON, `{"properties":{"s":` + inline + `}}`, `{"pin":"secret"}`, "stay in the clear"},
		"tag behind a $ref": {schema.JSON, `{"properties":{"s":{"$ref":"#/definitions/s"}},"definitions":{"s":` + inline + `}}`, `{"s":"secret"}`, "stay in the clear"},
		"tag in a branch":   {schema.JSON, `{"properties":{"s":{"oneOf":[{"type":"null"},` + inline + `]}}}`, `{"s":"secret"}`, "stay in the clear"},
		"tag on items":      {schema.JSON, `{"properties":{"s":{"type":"array","items":` + inline + `}}}`, `{"s":["secret"]}`, "stay in the clear"},
		"tag on the rest":   {schema.JSON, `{"type":"object","additionalProperties":` + inline + `}`, `{"s":"secret"}`, "stay in the clear"},
		"tag on a pattern":  {schema.JSON, `{"type":"object","patternProperties":{"^s":` + inline + `}}`, `{"s":"secret"}`, "stay in the clear"},
		"untyped pattern":   {schema.JSON, `{"patternProperties":{"^s":` + inline + `}}`, `{"s":"secret"}`, "stay in the clear"},
		"unevaluated":       {schema.JSON, `{"unevaluatedProperties":` + inline + `}`, `{"s":"secret"}`, "stay in the clear"},
		"after a tuple":     {schema.JSON, `{"properties":{"s":{"items":[{}],"additionalItems":` + inline + `}}}`, `{"s":[1,"secret"]}`, "stay in the clear"},
		"items' reference":  {schema.JSON, `{"definitions":{"t":{"type":"string"}},"properties":{"s":{"items":{"$ref":"#/definitions/t","confluent:tags":["PII"]}}}}`, `{"s":["secret"]}`, "stay in the clear"},
		"tagged reference":  {schema.JSON, `{"definitions":{"t":{"type":"string"}},"properties":{"s":{"$ref":"#/definitions/t","confluent:tags":["PII"]}}}`, `{"s":"secret"}`, ""},
		"tag in a tuple":    {schema.JSON, `{"properties":{"s":{"type":"array","items":[{"properties":{"t":` + inline + `}}]}}}`, `{"s":[{"t":"secret"}]}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			disabled := seal
			disabled.Name, disabled.Disabled = "disabled", true
			content := client.Content{Format: c.format, Text: c.text, Metadata: &schema.Metadata{Tags: map[string][]string{"**.pin": {"PII"}}}}
			if c.format == schema.Protobuf {
				content.References = []schema.Reference{{Name: "card.proto", Subject: "card", Version: 1}}
			}
			message, read, err := s.roundTrip(t, s.register(t, content, disabled, seal), c.message)
			if c.refusal != "" {
				serdetest.WantError(t, err, serde.ErrRuleFailed, c.refusal)
			} else if err != nil || bytes.Contains(message, []byte("secret")) || read != c.message {
				t.Errorf("wrote %q, read %s, %v", message, read, err)
			}
			if strings.Contains(fmt.Sprint(err), `"secret`) {
				t.Errorf("the error quotes the value: %v", err)
			}
		})
	}
}

func TestProtobufOfUnknownTagsIsRefused(t *testing.T) {
	run := bound(t, schema.Protobuf, `syntax = "proto3"; import "google/protobuf/any.proto"; message R { google.protobuf.Any a = 1; }`, serde.Writing, seal)
	for payload, refusal := range map[string]string{
		"\x12\x06secret":                       "field that the schema lacks",
		"\x0a\x0a\x0a\x03x/T\x12\x03\x0a\x01s": "does not declare or import",
	} {
		_, err := run(t.Context(), serde.Indexes{0}, []byte(payload))
		serdetest.WantError(t, err, serde.ErrRuleFailed, refusal)
	}
}

func TestEncryptingAllOfNoFieldsIsRefused(t *testing.T) {
	s, all := newSite(t), seal
	all.Tags = nil
	for text, format := range map[string]schema.Format{`"string"`: schema.Avro, `"bytes"`: schema.Avro, `{"type":"string"}`: schema.JSON} {
		_, _, err := s.roundTrip(t, s.register(t, client.Content{Format: format, Text: text}, all), `"secret"`)
		serdetest.WantError(t, err, serde.ErrRule, "ENCRYPT_PAYLOAD")
	}
}
