package protobuf_test

import (
	"encoding/base64"
	"reflect"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/stempel-registry/stempel/schema"
)

const jumbled = "\uFEFF// A crate.\r\nsyntax = 'proto2';\r\n" + `
	enum Size { option deprecated = true; SMALL = 1; reserved 9, 4 to 4; LARGE = 0x3; MID = 2 [deprecated=true]; }
	import public "google/protobuf/any.proto"; import weak "google/protobuf/empty.proto";
	import "google/protobuf/descriptor.proto"; package depot; option java_package = "it's";  option go_package = "d";
	service Depot { rpc Ship (stream Crate) returns (Empty) { option deprecated = true; } }
	extend google.protobuf.FieldOptions { optional Crate like = 5000; }
	message Crate {
		extensions 200, 100 to 110;
		oneof place { string shelf = 9; int32 bay = 8; }
		optional Size size = 3 [json_name = "s", default = MID, packed = false];
		/* inline */ map<string, Crate> inner = 2 [(like).size = SMALL, (like).bay = 0x10];
		optional group Note = 4 { optional string text = 1; }
		reserved "old", "gone"; reserved 20 to max;
		message Part {}
		repeated Part parts = 1 [(like) = { parts {} parts {} shelf: "a" }];
	}
	message Empty {}`

func TestCanonical(t *testing.T) {
	wantText(t, "canonical", parse(t, jumbled).Canonical(), `syntax = "proto2";
package depot;

import "google/protobuf/descriptor.proto";
import public "google/protobuf/any.proto";

option java_package = "it\'s";
option go_package = "d";

message Crate {
  reserved "old", "gone";
  reserved 20 to max;

  optional Size size = 3 [
    packed = false,
    default = MID,
    json_name = "s"
  ];
  map<string, Crate> inner = 2 [
    (like).size = SMALL,
    (like).bay = 0x10
  ];
  repeated Part parts = 1 [(like) = {
    parts: [
      {
      },
      {
      }
    ],
    shelf: "a"
  }];

  oneof place {
    string shelf = 9;
    int32 bay = 8;
  }

  optional group Note = 4 {
    optional string text = 1;
  }

  extensions 200, 100 to 110;

  message Part {}
}
message Empty {}
enum Size {
  reserved 9, 4 to 4;
  option deprecated = true;
  SMALL = 1;
  LARGE = 3;
  MID = 2 [deprecated = true];
}

extend google.protobuf.FieldOptions {
  optional Crate like = 5000;
}

service Depot {
  rpc Ship (stream Crate) returns (Empty) {
    option deprecated = true;
  };
}
`)
}

func TestNormalized(t *testing.T) {
	wantText(t, "normalized", parse(t, jumbled).Normalized(), `package depot;

import "google/protobuf/descriptor.proto";
import public "google/protobuf/any.proto";

option go_package = "d";
option java_package = "it\'s";

message Crate {
  reserved 20 to max;
  reserved "gone";
  reserved "old";

  repeated .depot.Crate.Part parts = 1 [(depot.like) = {
    parts: [
      {
      },
      {
      }
    ],
    shelf: "a"
  }];
  map<string, .depot.Crate> inner = 2 [(depot.like) = {
    bay: 16,
    size: SMALL
  }];
  optional .depot.Size size = 3 [
    default = MID,
    json_name = "s",
    packed = false
  ];

  oneof place {
    int32 bay = 8;
    string shelf = 9;
  }

  optional group Note = 4 {
    optional string text = 1;
  }

  extensions 100 to 110;
  extensions 200;

  message Part {}
}
message Empty {}
enum Size {
  reserved 4;
  reserved 9;
  option deprecated = true;
  SMALL = 1;
  MID = 2 [deprecated = true];
  LARGE = 3;
}

extend .google.protobuf.FieldOptions {
  optional .depot.Crate like = 5000;
}

service Depot {
  rpc Ship (stream .depot.Crate) returns (.depot.Empty) {
    option deprecated = true;
  };
}
`)
}

// fromSerializer is a text as it is printed from a descriptor.
const fromSerializer = proto3 + `package depot;

import "confluent/meta.proto";
import "confluent/type/decimal.proto";

message Fee {
  option (confluent.message_meta) = {
    tags: [
      "MONEY"
    ]
  };

  .confluent.type.Decimal amount = 1 [(confluent.field_meta) = {
    doc: "Euros.",
    params: [
      {
        key: "currency",
        value: "EUR"
      },
      {
        value: "2",
        key: "scale"
      }
    ],
    tags: [
      "PII",
      "PCI"
    ]
  }];
  repeated .depot.Fee.ByDayEntry by_day = 2;
  optional string note = 3;

  message ByDayEntry {
    option map_entry = true;
` + "  " + `
    string key = 1;
    int32 value = 2;
  }
}
`

func TestNormalizingKeepsWhatADoubtfulFileMeans(t *testing.T) {
	for _, text := range []string{
		edition + `message M { int32 a = 1 [features.field_presence = EXPLICIT, features.field_presence = IMPLICIT]; }`,
		proto3 + `message M { repeated PairEntry list = 1; message PairEntry { option map_entry = true; string key = 1; string value = 2; } }`,
	} {
		parsed := parse(t, text)
		wantText(t, text, meaning(revise(t, parsed, parsed.Normalized()).Descriptor()), meaning(parsed.Descriptor()))
	}
}

func TestSerializersText(t *testing.T) {
	parsed := parseAs(t, schema.Pedantic, fromSerializer)
	wantText(t, "canonical", parsed.Canonical(), fromSerializer)
	if !parsed.Descriptor().Messages().Get(0).Fields().ByName("by_day").IsMap() {
		t.Error("an explicit entry did not make a map")
	}
	wantText(t, "decoded", revise(t, parsed, render(t, parsed, schema.Serialized)).Canonical(), fromSerializer)
	if got, want := parsed.FieldNames(), []string{"amount", "by_day", "note"}; !slices.Equal(got, want) {
		t.Errorf("field names are %v, want %v", got, want)
	}
	tags := []schema.TaggedEntity{{Path: "Fee", IsRecord: true, Tags: []string{"MONEY"}}, {Path: "Fee.amount", Tags: []string{"PII", "PCI"}}}
	if got := parsed.InlineTags(); !reflect.DeepEqual(got, tags) {
		t.Errorf("tags are %v, want %v", got, tags)
	}
}

func TestSerializedListsWhatAPoolMustLoad(t *testing.T) {
	parsed := parse(t, proto3+`import "absent.proto"; import public "a.proto"; message M { A a = 1; google.protobuf.Empty e = 2; }`,
		schema.Import{Name: "a.proto", Text: proto3 + "message A {}"})
	encoded, err := base64.StdEncoding.DecodeString(render(t, parsed, schema.Serialized))
	file := &descriptorpb.FileDescriptorProto{}
	if err != nil || proto.Unmarshal(encoded, file) != nil {
		t.Fatal("not a descriptor in base64")
	}
	if file.GetName() != "default" || !slices.Equal(file.Dependency, []string{"a.proto", "google/protobuf/empty.proto"}) ||
		!slices.Equal(file.PublicDependency, []int32{0}) {
		t.Errorf("got %v", file)
	}
}

func TestIgnoreExtensions(t *testing.T) {
	parsed := parse(t, `message M { optional int32 a = 1 [(mine) = 1, (confluent.field_meta).doc = "d"]; extensions 9; }
		extend M { optional int32 b = 9; }`)
	wantText(t, "text", render(t, parsed, schema.IgnoreExtensions), "\nmessage M {\n  optional int32 a = 1 [(confluent.field_meta).doc = \"d\"];\n}\n")
}

func TestUsedWeakImportStays(t *testing.T) {
	const text = proto3 + "\nimport weak \"a.proto\";\n\nmessage M {\n  A a = 1;\n}\n"
	wantText(t, "canonical", parse(t, text, schema.Import{Name: "a.proto", Text: "message A {}"}).Canonical(), text)
}
