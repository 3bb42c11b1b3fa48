package rules_test

import (
	"bytes"
	"context"
	"fmt"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/celrule"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/internal/serdetest"
	"github.com/stempel-registry/stempel/serde/jsonserde"
	"github.com/stempel-registry/stempel/serde/protoserde"
	"github.com/stempel-registry/stempel/serde/rules"
)

// site is a registry with a topic for each schema.
type site struct {
	client *client.Client
	topics int
}

func newSite(t *testing.T) *site { return &site{client: serdetest.Connect(t, servertest.Start(t).URL)} }

func (s *site) register(t *testing.T, content client.Content, domain ...schema.DataRule) (topic string) {
	t.Helper()
	s.topics++
	topic, content.RuleSet = fmt.Sprint("t", s.topics), &schema.RuleSet{DomainRules: domain}
	if _, err := s.client.Register(t.Context(), client.RegisterRequest{Subject: topic + "-value", Content: content}); err != nil {
		t.Fatal(err)
	}
	return topic
}

func (s *site) roundTrip(t *testing.T, topic, text string, options ...rules.Option) (message []byte, read string, err error) {
	formats := []serde.Transcoder{avroserde.Transcoder{}, protoserde.Transcoder{}, jsonserde.Transcoder{}}
	engine := serde.WithRules(rules.New(append(options, rules.WithFieldExecutor(shouting{}))...))
	writer := serdetest.Must(serde.NewJSONSerializer(s.client, formats, serde.UseLatest(), engine))
	if message, err = writer.Append(t.Context(), nil, topic, serde.JSON(text)); err != nil {
		return nil, "", err
	}
	back, err := serdetest.Must(serde.NewJSONDeserializer(s.client, formats, engine)).Decode(t.Context(), topic, message)
	return message, string(back), err
}

func bound(t testing.TB, format schema.Format, text string, phase serde.Phase, domain ...schema.DataRule) func(context.Context, serde.Indexes, []byte) ([]byte, error) {
	return serdetest.Must(rules.New(rules.WithFieldExecutor(shouting{})).Bind(t.Context(), serde.Contract{
		Binding: serde.Binding{Format: format, Registered: schema.Source{Text: text}}, Phase: phase, RuleSet: &schema.RuleSet{DomainRules: domain},
	})).Run
}

func celRule(kind, ruleType, expr string) schema.DataRule {
	return schema.DataRule{Name: "r", Kind: kind, Type: ruleType, Mode: "WRITE", Expr: expr}
}

func TestTransformsActionsAndCost(t *testing.T) {
	s := newSite(t)
	for format, text := range map[schema.Format]string{
		schema.Avro:     `{"type":"record","name":"R","fields":[{"name":"n","type":"int"},{"name":"s","type":"string"}]}`,
		schema.Protobuf: `syntax = "proto3"; message R { int32 n = 1; string s = 2; }`,
		schema.JSON:     `{"type":"object","properties":{"n":{"type":"integer"},"s":{"type":"string"}}}`,
	} {
		t.Run(string(format), func(t *testing.T) {
			const given = `{"n":1,"s":"a"}`
			try := func(rule schema.DataRule, options ...rules.Option) (string, error) {
				_, read, err := s.roundTrip(t, s.register(t, client.Content{Format: format, Text: text}, rule), given, options...)
				return read, err
			}
			if read, err := try(celRule("TRANSFORM", "CEL", `{"n": message.n + 1, "s": message.s + "b"}`)); read != `{"n":2,"s":"ab"}` {
				t.Errorf("the transform gave %s, %v", read, err)
			}
			if read, err := try(celRule("TRANSFORM", "CEL", `{"n": dyn(message.s), "s": dyn(message.s)}`)); err == nil {
				t.Errorf("a result that does not fit gave %s", read)
			}

			turning := celRule("CONDITION", "CEL", "message.n == 1")
			turning.OnSuccess = "ERROR"
			_, err := try(turning)
			serdetest.WantError(t, err, serde.ErrRuleFailed, "onSuccess")

			long := celRule("CONDITION", "CEL", "[1,2,3,4,5].all(a, [1,2,3,4,5].all(b, a + b > message.n))")
			if read, err := try(long); read != given {
				t.Errorf("within the limit: %s, %v", read, err)
			}
			_, err = try(long, rules.CostLimit(10))
			serdetest.WantError(t, err, celrule.ErrCostLimit, "10")
		})
	}
}

func TestTransformChangesUnionBranch(t *testing.T) {
	const text = `{"type":"record","name":"R","fields":[{"name":"u","type":["null","string","long"]}]}`
	for expr, want := range map[string]string{`value + "b"`: "\x02\x04ab", `size(value)`: "\x04\x02", `1.5`: ""} {
		got, err := bound(t, schema.Avro, text, serde.Writing, celRule("TRANSFORM", "CEL_FIELD", expr))(t.Context(), nil, []byte("\x02\x02a"))
		if string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%s gave %q, %v; want %q", expr, got, err, want)
		}
	}
}

func TestAvroConditionOnTheLastField(t *testing.T) {
	s, fields := newSite(t), ""
	for i, kind := range []string{`"long"`, `"string"`, `"null"`, `"double"`, `{"type":"array","items":"int"}`, `"float"`, `"boolean"`, `"bytes"`, `{"type":"enum","name":"E","symbols":["A"]}`} {
		fields += fmt.Sprintf(`{"name":"f%d","type":%s},`, i, kind)
	}
	topic := s.register(t, client.Content{Text: `{"type":"record","name":"R","fields":[` + fields + `{"name":"last","type":"int"}]}`},
		celRule("CONDITION", "CEL", "message.last == 7 && message.f3 == 1.5"))
	for _, last := range []int{7, 8} {
		_, _, err := s.roundTrip(t, topic, fmt.Sprintf(`{"f0":-123456789012,"f1":"%0200d","f2":null,"f3":1.5,"f4":[1],"f5":2,"f6":true,"f7":"","f8":"A","last":%d}`, 0, last))
		if (err == nil) != (last == 7) {
			t.Errorf("with %d: %v", last, err)
		}
	}
}

// FuzzPayloads wants no panic, no change to the input, and a result that the rules can read again.
func FuzzPayloads(f *testing.F) {
	var runs []func(context.Context, serde.Indexes, []byte) ([]byte, error)
	for format, text := range map[schema.Format]string{
		schema.Avro:     `{"type":"record","name":"R","fields":[{"name":"s","type":"string"},{"name":"m","type":{"type":"map","values":["null","R","double"]}},{"name":"n","type":"int"}]}`,
		schema.Protobuf: `syntax = "proto3"; import "google/protobuf/any.proto"; message R { string s = 1; map<string, R> m = 2; int32 n = 3; google.protobuf.Any a = 4; }`,
		schema.JSON:     `{"properties":{"s":{"type":"string"},"m":{"type":"array","items":{"$ref":"#"}},"n":{"type":"integer"}}}`,
	} {
		for _, phase := range []serde.Phase{serde.Writing, serde.Reading} {
			all := []schema.DataRule{celRule("CONDITION", "CEL", "message.n != 9"), celRule("TRANSFORM", "CEL_FIELD", "typeName == 'STRING' && has(message.n) ; value + 'x'"), seal}
			all[0].Mode, all[1].Mode = "WRITEREAD", "WRITEREAD"
			runs = append(runs, bound(f, format, text, phase, all...))
		}
	}
	for _, seed := range []string{"\x02a\x02\x02k\x02\x00\x00\x02\x00\x02", "\x0a\x01a\x18\x01\x22\x09\x0a\x03x/R\x12\x02\x18\x01", `{"s":"a","m":[{"s":"b","n":2}],"n":1}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		before := bytes.Clone(payload)
		for _, run := range runs {
			result, err := run(t.Context(), serde.Indexes{0}, payload)
			if !bytes.Equal(payload, before) {
				t.Fatalf("the input became %q", payload)
			}
			if err == nil {
				if _, err := run(t.Context(), serde.Indexes{0}, result); err != nil {
					t.Fatalf("%q became %q: %v", payload, result, err)
				}
			}
		}
	})
}
