package celrule

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

type fields map[string]any

func (f fields) Field(name string) (any, bool) { value, ok := f[name]; return value, ok }
func (f fields) FieldNames() []string          { return slices.Sorted(maps.Keys(f)) }

var order = fields{
	"email": "ann@example.com", "count": int32(3), "price": 2.5, "note": (*string)(nil), "number": json.Number("4"),
	"total": big.NewRat(1234, 100), "at": time.Unix(1000, 0), "id": [2]byte{1, 2},
	"lines": []any{map[string]any{"qty": int64(1)}, fields{"qty": 2}},
}

func mustCompile(t testing.TB, words, expr string) *Program {
	t.Helper()
	p, err := Compile(ruleOf(words, expr), Options{})
	if err != nil {
		t.Fatalf("%s: %v", expr, err)
	}
	return p
}

func allHold(t *testing.T, message any, exprs ...string) {
	t.Helper()
	for _, expr := range exprs {
		for text, want := range map[string]bool{expr: true, "!(" + expr + ")": false} {
			if holds, err := mustCompile(t, "", text).Holds(Input{Message: message}); holds != want || err != nil {
				t.Errorf("%s: %v, %v", text, holds, err)
			}
		}
	}
}

func TestConditions(t *testing.T) {
	allHold(t, order,
		`message.email.isEmail() && !isEmail('Ann <a@b.c>') && message['email'].matches('^ann')`,
		`message.price * message.count == 7.5 && message.number / 3 == 1 && 1u + message.count == 4 && message.count < 3.5`,
		`message.note == null && has(message.note) && !has(message.nope) && 'id' in message && message.id == b'\x01\x02'`,
		`message.lines.all(l, l.qty > 0) && message.lines.map(l, l.qty) == [1, 2] && message.lines.exists_one(message, message.qty == 2)`,
		`message.lines.reduce(sum, l, 0, sum + l.qty) == 3 && [3, 1].min() == 1 && [1].contains(1) && 'abc'.contains('b')`,
		`message.total > 12 && 13.0 > message.total && message.total == 12.34 && 12.34 == message.total && string(message.total * 2) == '24.68'`,
		`string(decimals.div(decimal('1.00'), decimal(4))) == '0.25' && string(decimals.round(decimal('2.345'), 2)) == '2.35'`,
		`decimals.eq(decimal(b'\xff\x38', 2), decimal('-2')) && decimals.sqrt(decimal(9)) == decimal(3) && double(decimals.floor(message.total)) == 12.0`,
		`message.at == timestamp(1000000, 3) && message.at < now && type(message.count) == int && math.least(message.count, 9) == 3`,
		`size(message.note) == 0 && int(message.total) == 12 && int(true) == 1 && bool(message.count) && '@' in message.email`,
		`timestamp(2009, 2, 13) == timestamp('2009-02-13T00:00:00Z') && duration(60) == duration('1m') && message.count in [3, 4]`,
		`'a.example'.isHostname() && !'1.2.3.4'.isHostname() && '1.2.3.4'.isIpv4() && '::1'.isIpv6() && !'::1'.isIpv4()`,
		`'https://a.example/b'.isUri() && !'/b'.isUri() && '/b'.isUriRef() && '123e4567-e89b-12d3-a456-426614174000'.isUuid()`,
		`message.email.split('@').join('-').replace('ann', 'x').upperAscii() == 'X-EXAMPLE.COM' && '%d'.format([message.count]) == '3'`,
	)
}

func TestProtobufMessages(t *testing.T) {
	message := dynamicpb.NewMessage(parse(t, "proto").(*protobuf.Schema).Descriptor().Messages().ByName("Order"))
	if err := protojson.Unmarshal([]byte(`{"status":"PAID","at":"2020-01-01T00:00:00Z","lines":[{"qty":2}],"byId":{"7":{"qty":2}}}`), message); err != nil {
		t.Fatal(err)
	}
	allHold(t, message,
		`message.email == '' && !has(message.email) && has(message.lines) && message.next.next.email == '' && message.note == null`,
		`message.status == shop.Status.PAID && message.at.getFullYear() == 2020`,
		`message.lines.all(l, l.qty == 2) && message.lines[0] == message.by_id[7] && message.lines[0].qty - 1 > 0`,
	)
}

func TestGuardsAndTransforms(t *testing.T) {
	field := &Field{Name: "email", FullName: "shop.Order.email", TypeName: "STRING", Tags: []string{"PII"}}
	for expr, want := range map[string]any{
		`'PII' in tags ; value + '!'`:       "a!",
		` ; shop.Line{qty: message.count}`:  map[string]any{"qty": int64(3)},
		`[fullName, message.total, null]`:   []any{"shop.Order.email", big.NewRat(1234, 100), nil},
		`typeName == 'INT' ; value + 1`:     nil,
		`value > 0 ; 'a guard that failed'`: nil,
	} {
		got, applied, err := mustCompile(t, "field transform", expr).Transform(Input{order, field, "a"})
		if err != nil || applied != (want != nil) || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %#v, %v, %v", expr, got, applied, err)
		}
	}
	for expr, want := range map[string]bool{`name == 'x' ; false`: true, `name == 'email' ; false`: false, `value == 'x' ; false`: false} {
		if mustCompile(t, "field", expr).Skips(field) != want {
			t.Errorf("%s: Skips is not %v", expr, want)
		}
	}
	if _, err := mustCompile(t, "", `message.count`).Holds(Input{Message: order}); err == nil {
		t.Error("a number passed as a condition")
	}
}

func TestReads(t *testing.T) {
	for expr, want := range map[string]string{
		`has(message.b) ; message['a'].x > message.b && [1].all(message, message.c)`: "[a b] false",
		`message.a > 0 && size(message) > 0`:                                         "[] true",
	} {
		if got := fmt.Sprint(mustCompile(t, "", expr).Reads()); got != want {
			t.Errorf("%s: %s", expr, got)
		}
	}
}

func TestCostLimitAtRegistration(t *testing.T) {
	for _, expr := range []string{
		strings.Repeat(`[0,1,2,3,4,5,6,7,8,9].all(x, `, 9) + `message.count > 0` + strings.Repeat(`)`, 9),
		`['ab']` + strings.Repeat(`.map(x, x + x)`, 40) + `.size() > 0`,
	} {
		if err := Check(parse(t, "avro"), nil, &schema.RuleSet{DomainRules: []schema.DataRule{ruleOf("", expr)}}); !errors.Is(err, ErrCostLimit) {
			t.Errorf("%s: %v", expr, err)
		}
	}
}

func TestCostLimitOnTheMessage(t *testing.T) {
	in := Input{Message: fields{"list": make([]int, 20_000), "text": strings.Repeat("a", 200_000)}}
	for _, expr := range []string{
		`message.list.all(a, message.list.all(b, a == b)) || true`,
		`message.list.all(a, message.list.all(b, a == b)) ; true`,
		`message.list.all(a, !(1 in message.list))`,
		`message.list.all(a, message == message)`,
		`message.list.all(a, size(message.text) > 0)`,
		`[message.text]` + strings.Repeat(`.map(x, x + x)`, 40) + `.size() > 0`,
		`[message.list[0]]` + strings.Repeat(`.map(x, [x, x])`, 60) + `.all(x, x == x)`,
		`message.list.reduce(all, a, [0], all + [a]).size() > 0`,
		`message.text.matches('a{1000}b')`,
		`message.text.replace('a', message.text) != ''`,
		`message.text.split('').join(message.text) != ''`,
		`message.text.indexOf(message.text.substring(100000) + 'b') > 0`,
		`message.text.matches(message.text)`,
	} {
		t.Run(expr[:min(len(expr), 60)], func(t *testing.T) {
			if _, err := mustCompile(t, "", expr).Holds(in); !errors.Is(err, ErrCostLimit) {
				t.Error(err)
			}
		})
	}
	allHold(t, in.Message, `message.list.map(a, a + 1).all(a, a > 0) && message.text.matches('^a+$') && message.text.replace('a', 'b') != ''`)
}

func BenchmarkHolds(b *testing.B) {
	for name, expr := range map[string]string{
		"compare": `message.price > 0`,
		"guarded": `message.count > 0 ; size(message.email) > 3 && message.email.endsWith('.com')`,
		"loop":    `message.lines.all(l, l.qty > 0)`,
	} {
		b.Run(name, func(b *testing.B) {
			p := mustCompile(b, "", expr)
			b.ReportAllocs()
			for b.Loop() {
				if holds, err := p.Holds(Input{Message: order}); !holds {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkCheck(b *testing.B) {
	parsed := parse(b, "avro")
	rules := &schema.RuleSet{DomainRules: []schema.DataRule{ruleOf("", `message.lines.all(l, l.qty > 0)`), ruleOf("field", `typeName == 'STRING' ; value != ''`)}}
	for b.Loop() {
		if err := Check(parsed, nil, rules); err != nil {
			b.Fatal(err)
		}
	}
}
