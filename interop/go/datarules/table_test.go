package datarules

import "github.com/stempel-registry/stempel/schema"

// row is a contract, a message that it lets pass, and perhaps one that it refuses.
type row struct {
	rules []schema.DataRule
	// tags are those of the metadata.
	tags map[string][]string
	only []schema.Format
	// given is written, and read back with the changes in want.
	given, want edit
	refused     edit
	// cause is in the refusal, if that is not for a false condition.
	cause string
}

func rule(kind, ruleType, expr string, tags []string) []schema.DataRule {
	return []schema.DataRule{{Name: "theRule", Kind: kind, Mode: "WRITE", Type: ruleType, Expr: expr, Tags: tags}}
}

func holds(expr string) []schema.DataRule { return rule("CONDITION", "CEL", expr, nil) }

func eachHolds(expr string, tags ...string) []schema.DataRule {
	return rule("CONDITION", "CEL_FIELD", expr, tags)
}

func eachBecomes(expr string, tags ...string) []schema.DataRule {
	return rule("TRANSFORM", "CEL_FIELD", expr, tags)
}

func changed(rules []schema.DataRule, change func(*schema.DataRule)) []schema.DataRule {
	change(&rules[0])
	return rules
}

// appending has a rule for each suffix, which adds it to the id.
func appending(mode string, suffixes ...string) (rules []schema.DataRule) {
	for _, suffix := range suffixes {
		rules = append(rules, changed(eachBecomes("name == 'id' ; value + '"+suffix+"'"), func(r *schema.DataRule) { r.Name, r.Mode = suffix, mode })...)
	}
	return rules
}

// onText is a condition that holds for one text and not for another.
func onText(expr, good, bad string) row {
	return row{rules: holds(expr), given: withText(good), refused: withText(bad)}
}

func withText(text string) edit { return edit(`{"text": "` + text + `"}`) }

const rebuilt = `{'id': message.id + '!', 'text': message.text, 'total': message.total * 2, 'rate': message.rate, 'paid': !message.paid,
	'iban': message.iban, 'scan': message.scan, 'note': message.note, 'phones': message.phones, 'labels': message.labels,
	'buyer': message.buyer, 'lines': message.lines.filter(l, l.count > 2)}`

var conditions = []row{
	{rules: holds("message.total > 0"), refused: `{"total": 0}`},
	{rules: holds("message.total % 7 == 1 && message.total / 7 == 17"), refused: `{"total": -120}`},
	{rules: holds("message.rate < 0.75"), refused: `{"rate": 0.75}`},
	{rules: holds("double(message.total) * message.rate == 60.0"), refused: `{"rate": 0.25}`},
	{rules: holds("message.paid"), refused: `{"paid": false}`},
	{rules: holds("message.paid ? message.total > 0 : message.total == 0"), refused: `{"paid": false}`},
	{rules: holds("message.buyer.name != ''"), refused: `{"buyer": {"name": ""}}`},
	{rules: holds("size(message.lines) > 0"), refused: `{"lines": []}`},
	{rules: holds("message.lines[1].count == 3"), refused: `{"lines": [{}, {"count": 4}]}`},
	{rules: holds("message.lines.all(l, l.count > 0)"), refused: `{"lines": [{}, {"count": 0}]}`},
	{rules: holds("message.lines.exists(l, l.item == 'nut-item')"), refused: `{"lines": [{"item": "x"}]}`},
	{rules: holds("message.lines.exists_one(l, l.count == 2)"), refused: `{"lines": [{}, {"count": 2}]}`},
	{rules: holds("message.lines.filter(l, l.count > 2).map(l, l.item) == ['bolt-item']"), refused: `{"lines": [{"count": 9}, {}]}`},
	{rules: holds("'a-phone' in message.phones"), refused: `{"phones": ["c"]}`},
	{rules: holds("message.labels['team'] == 'red-label'"), refused: `{"labels": {"team": "blue"}}`},
	{rules: holds("!('draft' in message.labels)"), refused: `{"labels": {"draft": ""}}`},
	{rules: holds("message.labels.all(key, size(key) == 4)"), refused: `{"labels": {"draft": ""}}`},
	{rules: holds("message.note != null"), refused: `{"note": null}`, only: []schema.Format{schema.Avro, schema.JSON}},
	{rules: holds("has(message.note)"), refused: `{"note": null}`, only: onlyProto},
	{rules: holds("message.note == ''"), given: `{"note": null}`, refused: `{"note": "x"}`, only: onlyProto},
	{rules: holds("size(message.scan) == 7"), refused: `{"scan": "AA=="}`, only: notJSON},
	{rules: holds("120 / message.total == 1"), refused: `{"total": 0}`, cause: "by zero"},

	// Guards
	{rules: holds("message.paid ; message.total > 0"), given: `{"paid": false, "total": 0}`, refused: `{"total": 0}`},
	{rules: holds(" ; message.total > 0"), refused: `{"total": 0}`},
	{rules: holds("true ; message.text != 'a;b'"), refused: `{"text": "a;b"}`},

	// Fields
	{rules: eachHolds("name == 'total' ; value > 0"), refused: `{"total": 0}`},
	{rules: eachHolds("name == 'count' ; value > 0"), refused: `{"lines": [{}, {"count": 0}]}`},
	{rules: eachHolds("name == 'email' ; value.startsWith('ada') && message.name == 'ada-name'"), refused: `{"buyer": {"name": "bob"}}`},
	{rules: eachHolds("value.isEmail()", "CONTACT"), refused: `{"buyer": {"email": "nobody"}}`},
	{rules: eachHolds("size(value) < 16", "PII"), given: `{"text": "longer than sixteen"}`, refused: `{"note": "longer than sixteen"}`},
	{rules: eachHolds("value != ''", "NEEDED"), tags: map[string][]string{"**.text": {"NEEDED"}}, given: `{"id": ""}`, refused: `{"text": ""}`},
	{rules: eachHolds("name == 'note' ; value != null"), refused: `{"note": null}`, only: onlyAvro},
	{rules: eachHolds("typeName == 'STRING' ; value != 'bad'"), refused: `{"lines": [{}, {"item": "bad"}]}`},
	{rules: eachHolds("name == 'paid' ; value"), refused: `{"paid": false}`},

	// Switches
	{rules: changed(holds("false"), func(r *schema.DataRule) { r.Disabled = true })},
	{rules: changed(holds("false"), func(r *schema.DataRule) { r.OnFailure = "NONE" })},
	{rules: changed(holds("message.paid"), func(r *schema.DataRule) { r.Mode = "READ" }), refused: `{"paid": false}`},
	{rules: changed(holds("message.paid"), func(r *schema.DataRule) { r.Mode, r.OnFailure = "WRITEREAD", "ERROR,NONE" }), refused: `{"paid": false}`},
}

var functions = []row{
	onText("message.text.isEmail()", "a.b+c@example.com", "a@b@example.com"),
	onText("message.text.isEmail()", "a@example.com", "Ada <a@example.com>"),
	onText("message.text.isHostname()", "a-b.example.com", "-a.example.com"),
	onText("message.text.isHostname()", "localhost", "a_b.example.com"),
	onText("message.text.isIpv4()", "192.0.2.1", "192.0.2.256"),
	onText("message.text.isIpv4()", "0.0.0.0", "::1"),
	onText("message.text.isIpv4()", "10.0.0.1", "010.0.0.1"),
	onText("message.text.isEmail()", "a@localhost", ""),
	onText("message.text.isHostname()", "EXAMPLE.com", "a..com"),
	onText("message.text.isIpv6()", "::ffff:192.0.2.1", "1::2::3"),
	onText("message.text.isUuid()", "123E4567-E89B-12D3-A456-426614174000", "123e4567-e89b-12d3-a456-42661417400g"),
	onText("message.text.isIpv6()", "2001:db8::1", "192.0.2.1"),
	onText("message.text.isUri()", "https://example.com/a?b=c#d", "/a/b"),
	onText("message.text.isUriRef()", "/a/b", "/%zz#b"),
	onText("message.text.isUuid()", "123e4567-e89b-12d3-a456-426614174000", "123e4567"),
	onText("message.text.matches('^[A-Z]{2}[0-9]+$')", "DE02", "de02"),
	onText("message.text.contains('b') && message.text.endsWith('c')", "abc", "ac"),
	onText("size(message.text) == 2", "üß", "ü"),
	onText("int(message.text) == 12 && string(12) == message.text", "12", "13"),
	onText("'%s-%d'.format([message.text, message.total]) == 'a-120'", "a", "b"),
	onText("timestamp(message.text) < now", "2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z"),
	onText("timestamp(message.text).getFullYear() == 2020", "2021-01-01T00:30:00+01:00", "2021-01-01T00:30:00Z"),
	onText("timestamp(int(message.text)) == timestamp('1970-01-01T00:01:00Z')", "60", "61"),
	onText("timestamp(int(message.text), 3) == timestamp('1970-01-01T00:01:00Z')", "60000", "60"),
	onText("duration(message.text) > duration('1h')", "61m", "59m"),

	onText("decimal(message.text) == decimal('1.5')", "1.50", "1.51"),
	onText("decimals.eq(decimal(message.text), decimal(message.total))", "120.0", "120.1"),
	onText("decimals.lt(decimal(message.text), decimal('1'))", "0.99", "1.0"),
	onText("decimals.le(decimal(message.text), decimal('1'))", "1.0", "1.01"),
	onText("decimals.gt(decimal(message.text), decimal('1'))", "1.01", "1.0"),
	onText("decimals.ge(decimal(message.text), decimal('1'))", "1.0", "0.99"),
	onText("double(decimal(message.text)) == message.rate", "0.50", "0.6"),
	onText("decimals.sign(decimal(message.text)) == -1", "-0.1", "0"),
	computes("string(decimals.add(decimal('0.1'), decimal('0.20')))", "0.30"),
	computes("string(decimals.sub(decimal('1'), decimal('0.01')))", "0.99"),
	computes("string(decimals.mul(decimal('1.10'), decimal('3')))", "3.30"),
	computes("string(decimals.div(decimal('1'), decimal('8')))", "0.125"),
	computes("string(decimals.div(decimal('2'), decimal('3')))", "0.66666666666666666666666666666666666667"),
	computes("string(decimals.mod(decimal('-7'), decimal('3')))", "-1"),
	computes("string(decimals.greatest(decimal('2'), decimal('10')))", "10"),
	computes("string(decimals.least(decimal('2'), decimal('10')))", "2"),
	computes("string(decimals.sqrt(decimal('2.25')))", "1.5"),
	computes("string(decimals.neg(decimal('2.5')))", "-2.5"),
	computes("string(decimals.abs(decimal('-2.5')))", "2.5"),
	computes("string(decimals.round(decimal('2.5')))", "3"),
	computes("string(decimals.round(decimal('2.345'), 2))", "2.35"),
	computes("string(decimals.trunc(decimal('-2.349'), 2))", "-2.34"),
	computes("string(decimals.floor(decimal('-2.1')))", "-3"),
	computes("string(decimals.ceil(decimal('2.1')))", "3"),
	computes("string(decimal(b'\\x04\\xd2', 2))", "12.34"),
}

// variants register, and only Python runs them.
var variants = []row{
	onText("variants.type(variants.parseJson(message.text)) == 'array'", "[1]", "{}"),
	onText("variants.tryParseJson(message.text) != null", "[1]", "[1"),
	onText("variants.isNull(variants.parseJson(message.text))", "null", "1"),
	onText("variants.as(variants.index(variants.parseJson(message.text), 1), 'int') == 2", "[1, 2]", "[2, 1]"),
	onText("variants.tryAs(variants.parseJson(message.text), 'string') == null", "1", `\"a\"`),
	computes(`variants.as(variants.field(variants.parseJson('{"a": "b"}'), 'a'), 'string')`, "b"),
	computes(`variants.toJson(variants.path(variant(variants.parseJson('{"a": [0, [1, true]]}')), '$.a[1]'))`, "[1,true]"),
}

// computes is a transform that puts an expression's result in the text.
func computes(expr, result string) row {
	return row{rules: eachBecomes("name == 'text' ; " + expr), want: withText(result)}
}

var transforms = []row{
	{rules: eachBecomes("name == 'total' ; value + 1"), want: `{"total": 121}`},
	{rules: eachBecomes("name == 'total' ; value + 1"), given: `{"total": 0}`, want: `{"total": 1}`},
	{rules: eachBecomes("name == 'total' ; 0"), want: `{"total": 0}`},
	{rules: eachBecomes("typeName == 'INT' ; value * 2"), want: `{"total": 240, "lines": [{"count": 4}, {"count": 6}]}`},
	{rules: eachBecomes("typeName == 'DOUBLE' ; value / 2.0"), want: `{"rate": 0.25}`, only: notJSON},
	{rules: eachBecomes("typeName == 'BOOLEAN' ; !value"), want: `{"paid": false}`},
	{rules: eachBecomes("typeName == 'BYTES' ; b'hi'"), want: `{"scan": "aGk="}`, only: notJSON},
	{rules: eachBecomes("name == 'text' && value == '' ; message.id"), given: `{"text": ""}`, want: `{"text": "inv-1"}`},
	{rules: eachBecomes("name == 'text' && value == '' ; message.id")},
	{rules: eachBecomes("'CONTACT' in tags ; name"), want: `{"buyer": {"email": "email"}}`},
	{rules: eachBecomes("value + '!'", "PII"), want: `{"iban": "de02-iban!", "note": "grüße-note!", "phones": ["a-phone!", "b-phone!"], "buyer": {"email": "ada@example.com!"}}`},
	{rules: eachBecomes("name == 'note' && value != null ; 'x'"), given: `{"note": null}`},
	{rules: eachBecomes("'x'", "ITEM", "CONTACT"), want: `{"buyer": {"email": "x"}, "lines": [{"item": "x"}, {"item": "x"}]}`},
	{rules: eachBecomes("value + '!'", "LABEL"), want: `{"labels": {"team": "red-label!"}}`, only: onlyAvro},
	// Neither side enters these maps.
	{rules: eachBecomes("value + '!'", "LABEL"), only: []schema.Format{schema.Protobuf, schema.JSON}},
	{rules: eachBecomes("fullName", "ITEM", "CONTACT"), only: notJSON,
		want: `{"buyer": {"email": "billing.Buyer.email"}, "lines": [{"item": "billing.Line.item"}, {"item": "billing.Line.item"}]}`},
	{rules: eachBecomes("fullName", "ITEM", "CONTACT"), only: onlyJSON,
		want: `{"buyer": {"email": "$.buyer.email"}, "lines": [{"item": "$.lines.item"}, {"item": "$.lines.item"}]}`},

	// Tags from the metadata
	{rules: eachBecomes("'x'", "T"), tags: map[string][]string{"**.name": {"T"}}, want: `{"buyer": {"name": "x"}}`},
	{rules: eachBecomes("'x'", "T"), tags: map[string][]string{"**.i?": {"T"}}, want: `{"id": "x"}`},
	{rules: eachBecomes("'x'", "T"), tags: map[string][]string{"billing.Buyer.*": {"T"}}, want: `{"buyer": {"name": "x", "email": "x"}}`, only: notJSON},
	{rules: eachBecomes("'x'", "T"), tags: map[string][]string{"$.buyer.*": {"T"}}, want: `{"buyer": {"name": "x", "email": "x"}}`, only: onlyJSON},
	{rules: eachBecomes("'x'", "CONTACT"), tags: map[string][]string{"**.text": {"CONTACT"}}, want: `{"text": "x", "buyer": {"email": "x"}}`},

	// Order, and whole messages
	{rules: appending("WRITE", "a", "b"), want: `{"id": "inv-1ab"}`},
	{rules: appending("READ", "a", "b"), want: `{"id": "inv-1ba"}`},
	{rules: appending("WRITEREAD", "a", "b"), want: `{"id": "inv-1abba"}`},
	{rules: append(appending("WRITE", "a"), holds("message.id == 'inv-1a'")...), want: `{"id": "inv-1a"}`, refused: `{"id": "inv-1a"}`},
	{rules: rule("TRANSFORM", "CEL", "message", nil), only: notJSON},
	{rules: rule("TRANSFORM", "CEL", rebuilt, nil), want: `{"id": "inv-1!", "total": 240, "paid": false, "lines": [{"item": "bolt-item", "count": 3}]}`, only: notJSON},
	// Python cannot write CEL's doubles and booleans in JSON.
	{rules: rule("TRANSFORM", "CEL", "{'id': message.id + '!', 'lines': message.lines}", nil), only: onlyJSON,
		want: `{"id": "inv-1!", "text": "", "total": 0, "rate": 0, "paid": false, "iban": "", "scan": null, "note": null, "phones": null,
			"labels": null, "buyer": {"name": "", "email": ""}}`},
	{rules: rule("TRANSFORM", "CEL", "message.total == 0 ; "+rebuilt, nil)},
}
