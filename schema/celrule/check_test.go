package celrule

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

var texts = map[string]struct {
	format schema.Format
	text   string
}{
	"avro": {schema.Avro, `{"type":"record","name":"Order","namespace":"shop","fields":[
		{"name":"email","type":"string","confluent:tags":["PII"]},{"name":"count","type":"int"},{"name":"price","type":"double"},
		{"name":"note","type":["null","string"]},{"name":"either","type":["int","string"]},
		{"name":"status","type":{"type":"enum","name":"Status","symbols":["NEW","PAID"]}},
		{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}},
		{"name":"total","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}},
		{"name":"labels","type":{"type":"map","values":"string"}},{"name":"next","type":["null","Order"]},{"name":"to","type":"Address"},
		{"name":"lines","type":{"type":"array","items":{"type":"record","name":"Line","fields":[{"name":"qty","type":"long"}]}}}]}`},
	"proto": {schema.Protobuf, `syntax="proto3"; package shop; import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";
		message Line { uint32 qty = 1; }
		message Order { string email = 1; Status status = 2; google.protobuf.Timestamp at = 3; google.protobuf.StringValue note = 4;
			repeated Line lines = 5; map<int32, Line> by_id = 6; Order next = 7; }
		enum Status { NEW = 0; PAID = 1; }`},
	"open": {schema.JSON, `{"type":"object","properties":{"email":{"type":"string"},"count":{"type":"integer"},"any":{},"next":{"$ref":"#"}}}`},
	"mixed": {schema.JSON, `{"properties":{"free":{"type":"object"},"empty":{"properties":{}},
		"yes":{"properties":{"email":{}},"additionalProperties":true},"typed":{"properties":{"a":{}},"additionalProperties":{"type":"string"}},
		"pattern":{"properties":{"a":{}},"patternProperties":{"^x":{}}},"later":{"properties":{"a":{}},"unevaluatedProperties":true},
		"needs":{"properties":{"zip":{"type":"string"}},"required":["b"]},
		"both":{"type":"object","allOf":[{"properties":{"a":{"type":"string"}}},{"properties":{"b":{}}}]}}}`},
	"closed": {schema.JSON, `{"type":"object","additionalProperties":false,"properties":{"email":{"type":["string","null"]},
		"pay":{"oneOf":[{"properties":{"iban":{"type":"string"}},"additionalProperties":false},{"properties":{"card":{"type":"integer"}},"additionalProperties":false}]}}}`},
}

func parse(t testing.TB, name string) schema.Schema {
	source := schema.Source{Text: texts[name].text}
	if name == "avro" {
		source.Imports = []schema.Import{{Name: "shop.Address", Text: `{"type":"record","name":"shop.Address","fields":[{"name":"zip","type":"string"}]}`}}
	}
	parsed, err := formats.Parse(texts[name].format, source, schema.ParseOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// ruleOf takes words for what differs from a CEL condition.
func ruleOf(words, expr string) schema.DataRule {
	rule := schema.DataRule{Name: "r", Type: MessageRule, Kind: "CONDITION", Mode: "WRITE", Expr: expr}
	for word := range strings.FieldsSeq(words) {
		switch word {
		case "field":
			rule.Type = FieldRule
		case "transform":
			rule.Kind = "TRANSFORM"
		case "disabled":
			rule.Disabled = true
		case "jsonata", "cel", "cel_field":
			rule.Type = word
		case "PII", "COUNTED":
			rule.Tags = append(rule.Tags, word)
		}
	}
	return rule
}

func TestCheck(t *testing.T) {
	metadata := &schema.Metadata{Tags: map[string][]string{"**.count": {"COUNTED"}}}
	for _, test := range []struct{ rule, expr, fault string }{
		{"avro", `message.email.isEmail() && isEmail(message['email']) && size(message) > 1`, ""},
		{"avro", `message.note == null || message.note.size() > 2 || message.note.string == ''`, ""},
		{"avro", `message.price * message.count > 0 && message.price == 1 && message.count < 1.5`, ""},
		{"avro", `type(message.either) == int ? message.either > 0 : message.either.startsWith('a')`, ""},
		{"avro", `message.status in ['NEW'] && message.labels.x == message.labels['y'] && message.to.zip != ''`, ""},
		{"avro", `message.at > 0 && message.at < now + duration('1h') && message.total > 0 && decimals.gt(decimal(message.total), decimal('1'))`, ""},
		{"avro", `message.lines.all(l, l.qty > 0) && message.next.next.lines[0].qty == math.greatest(1, 2)`, ""},
		{"avro", `message.lines.reduce(sum, l, 0, sum + l.qty) == message.count && message.lines.map(l, l.qty).contains(1)`, ""},
		{"avro", `!has(message.ssn) || message.ssn != ''`, ""},
		{"avro", `'ssn' in message ; message.ssn != ''`, ""},
		{"avro", `variants.type(variants.parseJson(message.email)) == 'object'`, ""},
		{"avro", `int(message.total) > int(true) && '@' in message.email && message.at > timestamp(2009, 2, 13) + duration(1)`, ""},
		{"avro", `'.com' in message.email`, `string in string`},
		{"avro disabled", `message.(`, ""},
		{"avro jsonata", `$merge([`, ""},
		{"avro transform", `message.count > 0 ? message : {'count': 1, 'email': ''}`, ""},
		{"avro", `message.emial != ''`, `1:8 shop.Order has no field "emial" (did you mean "email"?)`},
		{"avro", "true ;\n  message.to['city'] != ''", `2:13 shop.Address has no field "city"`},
		{"avro", `message.count > 0 || message.nope`, `1:29 shop.Order has no field "nope"`},
		{"avro", `message.nope ; true`, `1:8 shop.Order has no field "nope"`},
		{"avro", `has(message.ssn)`, `can never hold`},
		{"avro", `!has(message.emial) || message.emial != ''`, `did you mean`},
		{"avro", `message.lines.filter(l, l.qty > 0).all(l, l.cost > 0)`, `shop.Line has no field "cost"`},
		{"avro", `message.email > 0`, `1:15 the types do not fit in string > int`},
		{"avro", `message.count == '1'`, `never equal`},
		{"avro", `message.count.isEmail()`, `isEmail(int)`},
		{"avro", `message.email.isMail()`, `no function "isMail"`},
		{"avro", `mesage.count > 0`, `1:1 the name "mesage.count" is unknown`},
		{"avro", `value > 0`, `the name "value" is unknown`},
		{"avro cel", `message.nope`, `no field "nope"`},
		{"avro cel_field COUNTED", `value.isEmail()`, `shop.Order.count`},
		{"avro", `message.count`, `1:1 a condition must give true or false`},
		{"avro", `true ; message.count >`, `1:23 Syntax error`},
		{"avro", ``, `an expression is missing`},
		{"avro", `message.email.contains(';')`, `ends the guard`},
		{"avro", `message.email.matches('(')`, `missing closing )`},
		{"avro", `message.at > timestamp('yesterday')`, `yesterday`},
		{"avro transform", `message.count > 0`, `set the rule's kind to CONDITION`},

		{"avro field", `name == 'count' ; value > 0`, ""},
		{"avro field", `typeName == 'STRING' ; value.size() > 0`, ""},
		{"avro field", `typeName != 'STRING' || value.startsWith('a')`, ""},
		{"avro field", `name in ['qty', 'price'] ; value > 0`, ""},
		{"avro field", `name.matches('^(zip|email)$') ; value.isEmail()`, ""},
		{"avro field", `tags.exists(t, t == 'PII') ; value.isEmail()`, ""},
		{"avro field", `fullName == 'shop.Line.qty' ; message.qty == value`, ""},
		{"avro field", `name == 'either' ; value > 0`, ""},
		{"avro field", `name == 'ssn' ; value.isEmail()`, ""},
		{"avro field", `value != ''`, ""},
		{"avro field PII", `value.isEmail()`, ""},
		{"avro field transform", `type(value) == string ; value.upperAscii()`, ""},
		{"avro field transform", `value == 'x' ; value + '!'`, ""},
		{"avro field transform", `'PII' in tags ? '***' : value`, ""},
		{"avro field transform", `tags.exists(t, t == 'PII') && value.size() > 0 ? '***' : value`, ""},
		{"avro field", `value.size() > 0`, `size(int), on the int field shop.Order.count`},
		{"avro field COUNTED", `value.isEmail()`, `shop.Order.count`},
		{"avro field", `name == 'zip' ; message.email != ''`, `shop.Address has no field "email"`},
		{"avro field", `name == 'ssn' ; valeu > 0`, `"valeu" is unknown`},
		{"avro field transform", `name == 'count' ; 'none'`, `string in the place of one of type int`},

		{"proto", `message.qty > 0 && message.qty + 1u < 9`, ""},
		{"proto", `message.status == shop.Status.PAID && message.status != 0 && message.at < now`, ""},
		{"proto", `has(message.note) && message.note.size() > 0 && message.by_id[1].qty > 0 && message.by_id.all(k, k > 0)`, ""},
		{"proto transform", `shop.Order{email: message.email}`, ""},
		{"proto field", `typeName == 'INT' ; value > 0`, ""},
		{"proto", `message.email != '' && message.qty > 0`, `has no field`},
		{"proto", `message.next.nope`, `shop.Order has no field "nope"`},
		{"proto", `message.status == 'PAID'`, `never equal`},
		{"proto", `message.status == shop.Status.LOST`, `is unknown`},
		{"proto", `!has(message.email) || message.email > 0`, `string > int`},
		{"proto field", `name == 'email' ; value > 0`, `shop.Order.email`},

		{"open", `message.extra.deep > 0`, `1:8 the schema has no field "extra"`},
		{"open", `message.count > 0 || message.next['extra'] > 0`, `no field "extra"`},
		{"open", `!has(message.emial) || message['emial'] != ''`, ""},
		{"open", `'extra' in message ? message.extra.deep > 0 : true`, ""},
		{"mixed", `message.free.x == message.empty.x && message.yes.emial == message.typed.x && message.pattern.x == message.later.x`, ""},
		{"mixed", `message.needs.b == message.both.b`, ""},
		{"mixed", `message.both.c > 0`, `no field "c"`},
		{"mixed field", `name == 'a' ; message.b > 0`, ""},
		{"mixed field", `name == 'zip' ; message.city != ''`, `no field "city"`},
		{"open", `message.any.x[0] && message.next.count % 2 == 0`, ""},
		{"open", `has(message.emails) ; message.emails.size() > 0`, ""},
		{"open", `message.emial != ''`, `did you mean "email"`},
		{"open", `message.next.email > 0`, `string > int`},
		{"open field", `fullName == '$.count' ; value.isEmail()`, `$.count`},
		{"closed", `has(message.pay.iban) ? message.pay.iban != '' : message.pay.card > 0`, ""},
		{"closed", `message.extra > 0`, `the schema has no field "extra"`},
		{"closed", `message.pay.cash`, `no field "cash"`},
	} {
		name, words, _ := strings.Cut(test.rule, " ")
		got := ""
		if err := Check(parse(t, name), metadata, &schema.RuleSet{DomainRules: []schema.DataRule{ruleOf(words, test.expr)}}); err != nil {
			fault, _ := errors.AsType[*Error](err)
			got = fmt.Sprintf("%d:%d %s", fault.Line, fault.Column, fault.Cause)
		}
		if (got == "") != (test.fault == "") || !strings.Contains(got, test.fault) {
			t.Errorf("%s: %s\n got %q\nwant %q", test.rule, test.expr, got, test.fault)
		}
	}
}

func TestMigrationRulesAreOnlyCompiled(t *testing.T) {
	for expr, valid := range map[string]bool{`{'email': message.mail}`: true, `{'email': message.`: false} {
		err := Check(parse(t, "avro"), nil, &schema.RuleSet{MigrationRules: []schema.DataRule{ruleOf("transform", expr)}})
		if (err == nil) != valid {
			t.Errorf("%s: %v", expr, err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{
		`message.lines.filter(l, l.qty > 0).size() == 1 ? 'a'.contains('b') : !has(message.x)`,
		`name in ['a'] && name.matches('a') ; value + 1 < decimal('1') || size(tags) > 0`,
		`[1].reduce(a, b, 0, a + b) > timestamp(1, 3) || {'a': value}['a'].replace('a', 'b')`,
	} {
		f.Add(seed, true)
	}
	parsed := parse(f, "avro")
	f.Fuzz(func(t *testing.T, expr string, onFields bool) {
		rule := ruleOf(map[bool]string{true: "field"}[onFields], expr)
		if fault, ok := errors.AsType[*Error](Check(parsed, nil, &schema.RuleSet{DomainRules: []schema.DataRule{rule}})); ok && (fault.Line < 1 || fault.Column < 1) {
			t.Errorf("no position: %v", fault)
		}
	})
}
