package cli

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/verify"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

const clearIBAN = "NL91ABNA0417164300"

var (
	randomBytes = sha512.Sum512(nil)
	hiddenIBAN  = base64.StdEncoding.EncodeToString(randomBytes[:46])

	billSchemas = map[schema.Format]string{
		schema.Avro:     `{"type":"record","name":"Bill","fields":[{"name":"cents","type":"int"},{"name":"iban","type":"string"},{"name":"memo","type":"string"}]}`,
		schema.Protobuf: `syntax = "proto3"; message Bill { int32 cents = 1; string iban = 2; string memo = 3; }`,
		schema.JSON:     `{"title":"Bill","type":"object","properties":{"cents":{"type":"integer"},"iban":{"type":"string"},"memo":{"type":"string"}}}`,
	}
	billTags = &schema.Metadata{Tags: map[string][]string{"**.iban": {"PII"}, "**.memo": {"SECRET"}}}
	hideIBAN = schema.DataRule{Name: "hide", Type: "ENCRYPT", Tags: []string{"PII"}, Params: map[string]string{"encrypt.kek.name": "k"}}
)

func condition(name, expression string) schema.DataRule {
	return schema.DataRule{Name: name, Kind: "CONDITION", Mode: "WRITE", Type: "CEL", Expr: expression}
}

// billRig writes to the topic bills past every rule, as a careless producer would.
type billRig struct {
	topicRig
	producer *kgo.Client
}

func newBillRig(t *testing.T) billRig {
	r := newTopicRig(t, kfake.SeedTopics(1, "bills"))
	return billRig{r, r.kafka()}
}

func (r billRig) register(content client.Content) client.Schema {
	r.Helper()
	registered, err := adminOf(r.T, r.server).Register(r.Context(), client.RegisterRequest{Subject: "bills-value", Content: content})
	must(r.T, err)
	return registered
}

func (r billRig) payload(s client.Schema, text string) (serde.Indexes, []byte) {
	r.Helper()
	for _, transcoder := range transcoders {
		if transcoder.Format() == s.Format {
			encoder, err := transcoder.FromJSON(serde.Binding{Format: s.Format, Registered: schema.Source{Text: s.Text}})
			must(r.T, err)
			payload, err := encoder.Append(nil, serde.JSON(text))
			must(r.T, err)
			return encoder.Indexes, payload
		}
	}
	r.Fatal(s.Format)
	return nil, nil
}

func (r billRig) framed(s client.Schema, text string) []byte {
	indexes, payload := r.payload(s, text)
	return append(append(serde.ID(int32(s.ID)).Append(nil), indexes...), payload...)
}

func (r billRig) send(records ...*kgo.Record) {
	for _, record := range records {
		record.Topic = "bills"
	}
	must(r.T, r.producer.ProduceSync(r.Context(), records...).FirstErr())
}

func (r billRig) write(values ...[]byte) {
	for _, value := range values {
		r.send(&kgo.Record{Value: value})
	}
}

// verify also checks that neither form of the report shows a tagged value.
func (r billRig) verify(flags string, status int, inText ...string) (found verify.Report) {
	r.Helper()
	text, encoded := r.run("", "verify bills "+flags), r.run("", "verify bills --format json "+flags)
	if text.status != status || encoded.status != status || regexp.MustCompile(clearIBAN+"|"+regexp.QuoteMeta(hiddenIBAN)).MatchString(fmt.Sprint(text, encoded)) {
		r.Fatalf("verify %s: want status %d, got\n%v\n%v", flags, status, text, encoded)
	}
	for _, part := range inText {
		if !strings.Contains(text.stdout, part) {
			r.Errorf("verify %s: %q is not in\n%s", flags, part, text.stdout)
		}
	}
	must(r.T, json.Unmarshal([]byte(encoded.stdout), &found))
	return found
}

func bill(cents int, iban, memo string) string {
	return fmt.Sprintf(`{"cents":%d,"iban":%q,"memo":%q}`, cents, iban, memo)
}

func expectRules(t *testing.T, rules []*verify.RuleResult, want string) {
	t.Helper()
	var got []string
	for _, rule := range rules {
		omitted := int64(0)
		for _, omission := range rule.NotJudged {
			omitted += omission.Count
		}
		got = append(got, fmt.Sprintf("%s %d/%d/%d", rule.Name, rule.Passed, rule.Failed.Count, omitted))
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("passed/failed/not judged: got %s, want %s", strings.Join(got, ", "), want)
	}
}

func TestVerifyCountsEachKindInEachFormat(t *testing.T) {
	for format, text := range billSchemas {
		t.Run(string(format), func(t *testing.T) {
			r := newBillRig(t)
			s := r.register(client.Content{Format: format, Text: text, Metadata: billTags, RuleSet: &schema.RuleSet{DomainRules: []schema.DataRule{
				condition("positive", "message.cents > 0"),
				// The library's error quotes the text that is no time.
				condition("dated", "timestamp(message.memo) > timestamp('2000-01-01T00:00:00Z')"),
				condition("dutch", "message.iban.startsWith('NL')"),
				{Name: "foreign", Kind: "CONDITION", Type: "JSONATA", Expr: "true"},
				hideIBAN,
			}}})
			const date = "2026-01-31T09:00:00Z"
			sound := r.framed(s, bill(5, hiddenIBAN, date))
			r.write(sound, nil)
			r.verify("", exitFine, "No breach was found. Not all could be judged.")

			exposed := r.framed(s, bill(5, clearIBAN, date))
			r.write(r.framed(s, bill(-5, hiddenIBAN, date)), r.framed(s, bill(5, hiddenIBAN, clearIBAN)), exposed, exposed[:len(exposed)-2],
				[]byte(clearIBAN), []byte{}, serde.ID(99).Append(nil), []byte("\x01"+clearIBAN), append(serde.ID(1).Append(nil), 2, 0))
			found := r.verify("", exitIncompatible, "11 messages", "4  version 1 (id 2)", "1  tombstone", "1  UNDECODABLE, at 0:5", "2  UNFRAMED, at 0:6 0:7",
				"2  UNKNOWN ID (99, a GUID or UUID), at 0:8 0:9", "1  OTHER SUBJECT (id 1 of orders-value), at 0:10", "1  FAILED, at 0:2",
				"1  FAILED (1 by an error", "iban), at 0:4", "The contract is breached.")
			expectRules(t, found.Rules, "positive 3/1/0, dated 3/1/0, dutch 0/0/4, foreign 0/0/4, hide 3/1/0")
			r.verify("--from 2 --until 3", exitIncompatible, ": 1 message\n", "FAILED, at 0:2")
			r.verify("--from 6 --samples 1", exitIncompatible, "2  UNFRAMED, at 0:6 ...")
			r.verify("--from end", exitFine, "There was no message to judge.")
		})
	}
}

func TestVerifyReadsEveryFraming(t *testing.T) {
	r := newBillRig(t)
	r.register(client.Content{Text: billSchemas[schema.Avro], RuleSet: &schema.RuleSet{EnableAt: "GATEWAY", DomainRules: []schema.DataRule{condition("small", "message.cents < 9")}}})
	for _, framing := range []string{"prefix", "header", "glue", "glue-zlib", "azure", "azure-prefix", "azure-beta"} {
		r.ok(bill(1, "a", "b"), "produce bills --framing "+framing)
		r.ok(firstOrder, "produce bills --subject orders-value --framing "+framing)
	}
	found := r.verify("", exitIncompatible, "7  version 1", "7  OTHER SUBJECT")
	expectRules(t, found.Rules, "small 7/0/0")
	r.verify("--subject orders-value --keys", exitFine, "14  tombstones")
}

func TestVerifyHoldsAMessageToItsOwnVersion(t *testing.T) {
	r := newBillRig(t)
	old := r.register(client.Content{Text: billSchemas[schema.Avro], Metadata: billTags})
	r.write(r.framed(old, bill(-1, clearIBAN, "")))
	latest := r.register(client.Content{Text: billSchemas[schema.Avro], RuleSet: &schema.RuleSet{DomainRules: []schema.DataRule{condition("positive", "message.cents > 0"), hideIBAN}}})
	r.write(r.framed(latest, bill(1, hiddenIBAN, "")))
	r.ok("", "delete bills-value 1")
	found := r.verify("", exitFine, "version 1 (id 2, deleted)", "1  not judged: version 1 does not have this rule")
	expectRules(t, found.Rules, "positive 1/0/1, hide 1/0/1")
	found = r.verify("--latest", exitIncompatible, "rejects 1 of 2 messages")
	expectRules(t, found.Candidate.Rules, "positive 1/1/0, hide 1/1/0")
}

func TestVerifyAnEncryptedPayload(t *testing.T) {
	r := newBillRig(t)
	s := r.register(client.Content{Text: billSchemas[schema.Avro], RuleSet: &schema.RuleSet{
		DomainRules:   []schema.DataRule{condition("positive", "message.cents > 0")},
		EncodingRules: []schema.DataRule{{Name: "seal", Type: "ENCRYPT_PAYLOAD", Params: hideIBAN.Params}},
	}})
	prefix := serde.ID(int32(s.ID)).Append(nil)
	r.write(append(prefix[:5:5], randomBytes[:]...), r.framed(s, bill(1, clearIBAN, "a memo that makes it long")), prefix)
	found := r.verify("", exitIncompatible, "NOT ENCRYPTED, at 0:1", "UNDECODABLE, at 0:2", "1  not judged: the whole payload is encrypted")
	expectRules(t, found.Rules, "positive 1/0/1, seal 1/1/0")
}

func TestVerifyFreshness(t *testing.T) {
	r := newBillRig(t)
	s := r.register(client.Content{Text: billSchemas[schema.Avro], Metadata: &schema.Metadata{Properties: map[string]string{schema.FreshnessProperty: "1h", schema.OwnerProperty: "billing"}}})
	r.verify("", exitIncompatible, "BROKEN: the topic has no message", `Talk to the owner, "billing".`)
	value := r.framed(s, bill(1, "", ""))
	r.send(&kgo.Record{Value: value, Timestamp: time.Now().Add(-2 * time.Hour)}, &kgo.Record{Value: value, Timestamp: time.Now().Add(24 * time.Hour)})
	r.verify("", exitIncompatible, "Freshness 1h is BROKEN", "2h0m", "1  dated in the future")
	r.write(value)
	for _, part := range []string{"", "--until 1", "--from end"} {
		r.verify(part, exitFine, "Freshness 1h is kept")
	}
	r.register(client.Content{Text: s.Text, Metadata: &schema.Metadata{Properties: map[string]string{"freshness": "daily"}}})
	r.verify("", exitFine, "Freshness is not judged", "Not all could be judged.")
}

func TestVerifyCandidates(t *testing.T) {
	for format, c := range map[schema.Format]struct{ file, old, harmless, harmful string }{
		schema.Avro:     {"new.avsc", `"int"`, `"long"`, `"string"`},
		schema.Protobuf: {"new.proto", "int32", "int64", "uint32"},
		schema.JSON:     {"new.json", `"integer"`, `"number"`, `"integer","minimum":0`},
	} {
		t.Run(string(format), func(t *testing.T) {
			r := newBillRig(t)
			s := r.register(client.Content{Format: format, Text: billSchemas[format], Metadata: billTags, RuleSet: &schema.RuleSet{DomainRules: []schema.DataRule{hideIBAN}}})
			r.write(r.framed(s, bill(5, hiddenIBAN, "a")), r.framed(s, bill(-5, hiddenIBAN, "b")), r.framed(s, bill(500, hiddenIBAN, "c")))
			save(t, c.file, strings.Replace(s.Text, c.old, c.harmless, 1))
			r.verify("--candidate "+c.file, exitFine, "rejects 0 of 3 messages")
			save(t, c.file, strings.Replace(s.Text, c.old, c.harmful, 1))
			want := "1  UNREADABLE with its schema, at 0:1"
			if format == schema.Avro {
				want = "3  UNREADABLE"
			}
			r.verify("--candidate "+c.file, exitIncompatible, want, "No breach was found. The candidate rejects real messages.")

			save(t, "rules.yaml", "domainRules:\n- {name: small, kind: CONDITION, type: CEL, expr: message.cents < 100}\n- {name: dutch, kind: CONDITION, type: CEL, expr: message.iban > 'N'}")
			expectRules(t, r.verify("--candidate rules.yaml", exitIncompatible, "rejects 1 of 3", "FAILED, at 0:2").Candidate.Rules, "small 2/1/0, dutch 0/0/3")
			save(t, "rules.json", `{"ruleSet":{"domainRules":[{"name":"memo","kind":"CONDITION","type":"CEL_FIELD","tags":["SECRET"],"expr":"value != 'a'"}]}}`)
			r.verify("--candidate rules.json", exitIncompatible, "rejects 1 of 3", "FAILED, at 0:0")
		})
	}
}

func TestVerifyRefusesWhatItCannotUse(t *testing.T) {
	r := newBillRig(t)
	r.fails("", "verify bills", exitCouldNotRun, "", `subject "bills-value"`, "--subject")
	r.fails("", "verify nothing --subject orders-value", exitCouldNotRun, "", `no topic "nothing"`)
	r.fails("", "verify orders --candidate=", exitCouldNotRun, "", "--candidate is empty")
	for rules, want := range map[string]string{
		"domainRules: [{name: a, kind: CONDITION, type: CEL, expr: 'message.id >'}]":      `"a"`,
		"domainRules: [{name: a, kind: CONDITION, type: CEL, expr: 'message.idd > 0'}]":   "idd",
		"domainRules: [{name: a, kind: CONDITION, type: CEL, exp: 'message.id > 0'}]":     `"exp"`,
		"domainRules: [{name: a, type: X}, {name: a, kind: CONDITION, type: Y, expr: b}]": `"a"`,
		"domainRules: []": "no rule",
	} {
		save(t, "rules.yaml", rules)
		r.fails("", "verify orders --candidate rules.yaml", exitCouldNotRun, "", "rules.yaml", want)
	}
}

func TestVerifyACandidateWithImports(t *testing.T) {
	r := newBillRig(t)
	r.ok("", "register bills-value order.proto")
	r.ok(`{"price":{"cents":5}}`+"\n"+`{"price":{"cents":-5}}`, "produce bills --message Order.Line")
	r.ok(`{"price":{"cents":-6}}`, "produce bills --message Order.Line --framing glue")
	must(t, os.Mkdir("next", 0o700))
	save(t, "next/bills-value.proto", messageSchemas["order.proto"])
	save(t, "next/money.proto", strings.Replace(messageSchemas["money.proto"], "int32", "uint32", 1))
	save(t, "next/stempel.yaml", "level: FULL")
	for _, file := range []string{"next/bills-value.proto", "next/stempel.yaml"} {
		r.verify("--candidate "+file, exitIncompatible, "rejects 2 of 3", "UNREADABLE with its schema, at 0:1 0:2")
	}
	save(t, "next/stempel.yaml", "files: [{path: bills-value.proto, references: [{name: money.proto, subject: money.proto, version: 1}]}]")
	r.verify("--candidate next/stempel.yaml", exitFine, "rejects 0 of 3")
}

func TestVerifyPassesNoRuleOnWhatItCannotSee(t *testing.T) {
	r := newBillRig(t)
	onFields := func(name, expression string) schema.DataRule {
		return schema.DataRule{Name: name, Kind: "CONDITION", Mode: "WRITE", Type: "CEL_FIELD", Expr: expression}
	}
	s := r.register(client.Content{Text: billSchemas[schema.Avro], Metadata: billTags, RuleSet: &schema.RuleSet{DomainRules: []schema.DataRule{
		onFields("texts", "typeName == 'STRING'; value != ''"), onFields("numbers", "typeName == 'INT'; value > 0"),
		condition("before", "message.memo.startsWith('re')"),
		{Name: "mask", Mode: "WRITE", Type: "CEL_FIELD", Tags: []string{"SECRET"}, Expr: "'***'"},
		condition("after", "message.memo == '***'"), hideIBAN,
	}}})
	r.write(r.framed(s, bill(1, hiddenIBAN, "***")), r.framed(s, bill(1, hiddenIBAN, "")))
	expectRules(t, r.verify("", exitIncompatible).Rules, "texts 0/1/1, numbers 2/0/0, before 0/0/2, mask 0/0/2, after 1/1/0, hide 2/0/0")
	expectRules(t, r.verify("--latest", exitIncompatible).Candidate.Rules, "texts 0/1/1, numbers 2/0/0, before 0/0/2, mask 0/0/2, after 1/1/0, hide 2/0/0")
}

func TestVerifyJudgesNoCandidateOnCiphertext(t *testing.T) {
	for name, c := range map[string]struct {
		format                 schema.Format
		file, field, old, text string
	}{
		"avro":           {schema.Avro, "bills-value.avsc", "iban", "", ""},
		"avro alias":     {schema.Avro, "bills-value.avsc", "account", `"iban"`, `"account","aliases":["iban"]`},
		"protobuf":       {schema.Protobuf, "bills-value.proto", "iban", "", ""},
		"protobuf moved": {schema.Protobuf, "bills-value.proto", "account", "iban", "account"},
		"json":           {schema.JSON, "bills-value.json", "iban", "", ""},
		"json unlisted":  {schema.JSON, "bills-value.json", "iban", `"properties":{"cents":{"type":"integer"},"iban":{"type":"string"},`, `"additionalProperties":true,"properties":{`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newBillRig(t)
			s := r.register(client.Content{Format: c.format, Text: billSchemas[c.format], Metadata: billTags, RuleSet: &schema.RuleSet{DomainRules: []schema.DataRule{hideIBAN}}})
			r.write(r.framed(s, bill(5, hiddenIBAN, "a")))
			must(t, os.Mkdir("next", 0o700))
			save(t, "next/"+c.file, strings.Replace(s.Text, c.old, c.text, 1))
			save(t, "next/stempel.yaml", fmt.Sprintf(`metadata: {properties: {owner: billing}}
files: [{path: %s}]
rules:
  domainRules:
  - {name: dutch, kind: CONDITION, type: CEL, expr: "message.%s.startsWith('NL')"}
  - {name: short, kind: CONDITION, type: CEL_FIELD, expr: "typeName == 'STRING'; size(value) < 20"}
  - {name: memo, kind: CONDITION, type: CEL, expr: "message.memo == 'a'"}
`, c.file, c.field))
			short := "0/0/1"
			if name == "json unlisted" {
				short = "1/0/0"
			}
			expectRules(t, r.verify("--candidate next/stempel.yaml", exitFine).Candidate.Rules, "dutch 0/0/1, short "+short+", memo 1/0/0")
		})
	}
}
