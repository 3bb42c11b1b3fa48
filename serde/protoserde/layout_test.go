package protoserde

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
	"github.com/stempel-registry/stempel/serde/internal/walk"
)

const everyKind = `
	enum E { ZERO = 0; ONE = 1; LESS = -1; }
	oneof first { M om = 2; string os = 40; int32 oi = 1; }
	_ int32 i = 30; _ int64 l = 3; _ uint32 u = 4; _ uint64 ul = 5; _ sint32 z = 6; _ sint64 zl = 7;
	_ fixed32 x = 8; _ fixed64 xl = 9; _ sfixed32 sx = 10; _ sfixed64 sxl = 11; _ float f = 12; _ double d = 13;
	_ bool b = 14; _ string snake_case = 15; _ bytes y = 16; _ E e = 17; _ M m = 18; optional int32 o = 19 [json_name = "p"];
	repeated sint32 rz = 20; repeated double rd = 21 [packed = true]; repeated string rs = 22; repeated M rm = 23; repeated E re = 24 [packed = false];
	map<string, M> sm = 25; map<sint32, string> zs = 26; map<bool, E> be = 27; map<uint64, bytes> uy = 28;
	_ google.protobuf.Timestamp t = 31; _ google.protobuf.Value v = 32; _ google.protobuf.NullValue n = 33; repeated google.protobuf.Value rv = 34;
	_ google.protobuf.Any any = 41; _ google.protobuf.Int64Value w = 42; map<string, google.protobuf.Value> sv = 43; map<fixed32, float> xf = 44;
	oneof second { bool sb = 29; }`

func everyKindIn(syntax, more string, spellings ...string) *Payloads {
	text := syntax + `; import "google/protobuf/timestamp.proto"; import "google/protobuf/struct.proto"; import "google/protobuf/any.proto";
		import "google/protobuf/wrappers.proto"; message M {` + strings.NewReplacer(spellings...).Replace(everyKind) + more + "}"
	return st.Must(NewPayloads(serde.Binding{Format: schema.Protobuf, Registered: schema.Source{Text: text}}))
}

func everySyntax() []*Payloads {
	return []*Payloads{
		everyKindIn(`syntax = "proto3"`, "", "_ ", ""),
		everyKindIn(`edition = "2023"`, `message R { int32 a = 1 [features.field_presence = LEGACY_REQUIRED]; } R r = 35; M g = 37 [features.message_encoding = DELIMITED];
			string loose = 36 [features.utf8_validation = NONE, features.field_presence = IMPLICIT]; int32 preset = 100 [default = 5];`,
			"_ ", "", "optional ", "", "packed = true", "features.repeated_field_encoding = PACKED", "packed = false", "features.repeated_field_encoding = EXPANDED"),
		everyKindIn(`syntax = "proto2"`, `message R { required int32 a = 1; } optional R r = 35; map<int32, R> mr = 36; optional group G = 37 { optional int32 a = 1; }
			extensions 100 to 200; extend M { optional int32 more = 100; }`, "_ ", "optional "),
	}
}

var usualMessages = []string{
	`{}`,
	`{"i":-1,"l":"-9007199254740993","u":4294967295,"ul":"18446744073709551615","z":-2147483648,"zl":-5,"x":7,"xl":"8","sx":-9,"sxl":"-10"}`,
	`{"f":0.1,"d":-1e-7,"b":true,"snakeCase":"a\"\u0001\u007f<\u2028é","y":"/w==","e":"LESS","p":0}`,
	`{"i":0,"f":-0,"d":0,"b":false,"snake_case":"","y":"","e":0,"m":{},"l":null}`,
	`{"sb":false,"os":"","e":7,"m":{"om":{"oi":0},"i":1}}`,
	`{"rz":[-1,0,300],"rd":[1.5,1e21],"rs":["","b"],"rm":[{},{"rz":[]}],"re":["ZERO",1]}`,
	`{"sm":{"b":{"i":1},"":{}},"zs":{"1":"","-1":"a","0":"b"},"be":{"true":"ZERO","false":1},"uy":{"18446744073709551615":"","2":"AA=="}}`,
	`{"t":"2020-01-01T00:00:00.5Z","v":null,"rv":[1,{"a":[true, null]}],"n":0}`,
	`{"any":{"@type":"x/M","l":"1"},"w":"0","sv":{"b":null,"a":{"d":1,"c":2}},"xf":{"4294967295":-0,"0":3.4028235e38}}`,
	`{"m":{"snake_case":"` + string(bytes.Repeat([]byte("long"), 50)) + `"},"z":1}`,
}

func TestUsualMessagesAreWalkedByLayout(t *testing.T) {
	for _, p := range everySyntax() {
		message := p.File().Messages().Get(0)
		for _, text := range usualMessages {
			payload, encodes := p.file.encodeByLayout(nil, p.file.layouts.of(message), []byte(text))
			_, prints := p.file.printByLayout(nil, message, payload, math.MaxInt)
			if _, excerpts := p.file.layouts.of(message).excerpt(payload, nil); !encodes || !prints || !excerpts {
				t.Errorf("%s: encodes %t, prints %t, excerpts %t", text, encodes, prints, excerpts)
			}
		}
	}
}

func FuzzLayoutEncodesAsTheLibrary(f *testing.F) {
	for _, text := range append([]string{
		`{"i":1,"i":2}`, `{"o":1,"p":null}`, `{"oi":1,"os":"a"}`, `{"oi":null,"os":"a"}`, `{"i":"+1"}`, `{"i":"01"}`, `{"i":1e2}`, `{"u":-0}`, `{"i":2147483648}`,
		`{"f":1e39}`, `{"d":"NaN"}`, `{"d":"0x1p2"}`, `{"y":"_w"}`, `{"y":"/w\n=="}`, `{"e":"1"}`, `{"b":"true"}`, `{"n":null}`, `{"rz":[null]}`, `{"rv":null}`, `{"zs":{"1":"","01":""}}`,
		`{"be":{"\"true\"":1}}`, `{"sm":{"a":null}}`, `{"r":{}}`, `{"r":{"a":null}}`, `{"r":{"a":0},"mr":{"1":{"a":1}}}`, `{"g":{"a":1}}`, `{"[M.more]":1}`, `{} {}`, `{"rs":["\ud800"]}`, `{"rz":[1,]}`,
		`{"loose":"","preset":0}`, `{"w":null,"sv":null}`, `{"any":{"@type":"x/M.R"}}`, `{"sv":{"a":{"b":1,"b":2}}}`,
	}, usualMessages...) {
		f.Add([]byte(text))
	}
	files := everySyntax()
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, p := range files {
			message := p.File().Messages().Get(0)
			if got, ok := p.file.encodeByLayout([]byte("id"), p.file.layouts.of(message), text); ok {
				if want, err := p.file.encodeByLibrary([]byte("id"), message, text); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("%s: got %x, want %x, %v", text, got, want, err)
				}
			}
		}
	})
}

func FuzzLayoutDecodesAsTheLibrary(f *testing.F) {
	files := everySyntax()
	for _, text := range usualMessages {
		for _, p := range files {
			f.Add(st.Must(p.file.encodeByLibrary(nil, p.File().Messages().Get(0), []byte(text))))
		}
	}
	for _, payload := range []string{
		"\x18\x01\x18\x00", "\x08\x01\x12\x00", "\x20\x80\x80\x80\x80\x10", "\x70\x02", "\x7a\x01\xff", "\x1a\x00", "\xa2\x01\x00", "\xca\x01\x00",
		"\xca\x01\x04\x0a\x00\x12\x00\xca\x01\x06\x0a\x00\x12\x02\x18\x01", "\x9a\x02\x00", "\xa2\x02\x02\x08\x01", "\xa0\x06\x01", "\x82\x02\x00", "\x65\x00\x00\xc0\x7f",
		"\xa2\x02\x01\xff", "\xab\x02\xac\x02", "\x92\x01\x02\x18\x01\x92\x01\x02\x20\x01", "\xa0\x01\x01\xa2\x01\x01\x02", "\xca\x02\x07\x0a\x05x/M.R",
	} {
		f.Add([]byte(payload))
	}
	wanted := walk.Selection{Names: []string{"oi", "os", "i", "zl", "sx", "u", "xl", "f", "d", "b", "y", "e", "o", "m", "rz", "sm", "t", "w", "sb", "rs", "n"}}
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, p := range files {
			message := p.File().Messages().Get(0)
			if got, ok := p.file.printByLayout(nil, message, payload, math.MaxInt); ok {
				if want, err := p.file.printByLibrary(nil, message, payload, math.MaxInt); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("%x: got %s, want %s, %v", payload, got, want, err)
				}
			}
			part, partErr := p.Decode(serde.IndexesOf(0), payload, wanted)
			whole, err := p.UnmarshalAs(message, payload)
			if (err == nil) != (partErr == nil) {
				t.Fatalf("%x: a part gives %v, and the whole %v", payload, partErr, err)
			} else if err != nil {
				continue
			}
			for _, name := range wanted.Names {
				field, got := message.Fields().ByName(protoreflect.Name(name)), part.(proto.Message).ProtoReflect()
				if got.Has(field) != whole.Has(field) || !got.Get(field).Equal(whole.Get(field)) {
					t.Fatalf("%x: %s is %v, want %v", payload, name, got.Get(field), whole.Get(field))
				}
			}
		}
	})
}
