package protobuf

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/wellknownimports"

	"github.com/stempel-registry/stempel/schema"
)

const (
	descriptorPath = "google/protobuf/descriptor.proto"
	metaPath       = "confluent/meta.proto"
)

// wellKnown lists the files under google/protobuf/, which protocompile supplies.
var wellKnown = []string{
	"any", "api", "descriptor", "duration", "empty", "field_mask", "source_context", "struct", "timestamp",
	"type", "wrappers", "cpp_features", "java_features",
}

// googleTypes defines the files under google/type/.
var googleTypes = map[string]string{
	"calendar_period": `enum CalendarPeriod { CALENDAR_PERIOD_UNSPECIFIED = 0; DAY = 1; WEEK = 2; FORTNIGHT = 3;
		MONTH = 4; QUARTER = 5; HALF = 6; YEAR = 7; }`,
	"color": `import "google/protobuf/wrappers.proto";
		message Color { float red = 1; float green = 2; float blue = 3; google.protobuf.FloatValue alpha = 4; }`,
	"date": `message Date { int32 year = 1; int32 month = 2; int32 day = 3; }`,
	"datetime": `import "google/protobuf/duration.proto";
		message DateTime { int32 year = 1; int32 month = 2; int32 day = 3; int32 hours = 4; int32 minutes = 5;
			int32 seconds = 6; int32 nanos = 7;
			oneof time_offset { google.protobuf.Duration utc_offset = 8; TimeZone time_zone = 9; } }
		message TimeZone { string id = 1; string version = 2; }`,
	"dayofweek": `enum DayOfWeek { DAY_OF_WEEK_UNSPECIFIED = 0; MONDAY = 1; TUESDAY = 2; WEDNESDAY = 3;
		THURSDAY = 4; FRIDAY = 5; SATURDAY = 6; SUNDAY = 7; }`,
	"decimal":  `message Decimal { string value = 1; }`,
	"expr":     `message Expr { string expression = 1; string title = 2; string description = 3; string location = 4; }`,
	"fraction": `message Fraction { int64 numerator = 1; int64 denominator = 2; }`,
	"interval": `import "google/protobuf/timestamp.proto";
		message Interval { google.protobuf.Timestamp start_time = 1; google.protobuf.Timestamp end_time = 2; }`,
	"latlng": `message LatLng { double latitude = 1; double longitude = 2; }`,
	"money":  `message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }`,
	"month": `enum Month { MONTH_UNSPECIFIED = 0; JANUARY = 1; FEBRUARY = 2; MARCH = 3; APRIL = 4; MAY = 5; JUNE = 6;
		JULY = 7; AUGUST = 8; SEPTEMBER = 9; OCTOBER = 10; NOVEMBER = 11; DECEMBER = 12; }`,
	"phone_number": `message PhoneNumber { oneof kind { string e164_number = 1; ShortCode short_code = 2; }
		string extension = 3; message ShortCode { string region_code = 1; string number = 2; } }`,
	"postal_address": `message PostalAddress { int32 revision = 1; string region_code = 2; string language_code = 3;
		string postal_code = 4; string sorting_code = 5; string administrative_area = 6; string locality = 7;
		string sublocality = 8; repeated string address_lines = 9; repeated string recipients = 10;
		string organization = 11; }`,
	"quaternion": `message Quaternion { double x = 1; double y = 2; double z = 3; double w = 4; }`,
	"timeofday":  `message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }`,
}

var confluentFiles = map[string]string{
	metaPath: `package confluent; import "google/protobuf/descriptor.proto";
		message Meta { string doc = 1; map<string, string> params = 2; repeated string tags = 3; repeated Rule rules = 4; }
		message Rule { string name = 1; string doc = 2; string expr = 3; string sql = 4; }
		extend google.protobuf.FileOptions { Meta file_meta = 1088; }
		extend google.protobuf.MessageOptions { Meta message_meta = 1088; }
		extend google.protobuf.FieldOptions { Meta field_meta = 1088; }
		extend google.protobuf.EnumOptions { Meta enum_meta = 1088; }
		extend google.protobuf.EnumValueOptions { Meta enum_value_meta = 1088; }`,
	"confluent/type/decimal.proto": `package confluent.type;
		message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }`,
	"confluent/type/variant.proto": `package confluent.type; message Variant { bytes metadata = 1; bytes value = 2; }`,
}

// builtins links each built-in file when it is first asked for.
var builtins = map[string]func() *unit{}

func init() {
	const proto3 = `syntax = "proto3"; `
	for _, name := range wellKnown {
		addBuiltin("google/protobuf/"+name+".proto", wellKnownText)
	}
	for name, body := range googleTypes {
		addBuiltin("google/type/"+name+".proto", func(string) string { return proto3 + "package google.type; " + body })
	}
	for path, body := range confluentFiles {
		addBuiltin(path, func(string) string { return proto3 + body })
	}
}

func addBuiltin(path string, textOf func(path string) string) {
	builtins[path] = sync.OnceValue(func() *unit {
		linked, err := newLinker(schema.DefaultMaxDepth).addText(path, textOf(path), schema.New)
		if err != nil {
			panic(fmt.Sprintf("built-in file %s: %v", path, err))
		}
		return linked
	})
}

func wellKnownText(path string) string {
	found, err := wellknownimports.WithStandardImports(protocompile.CompositeResolver{}).FindFileByPath(path)
	if err != nil {
		panic(err)
	}
	text, err := io.ReadAll(found.Source)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// loadBuiltin returns a built-in file, or nil if there is none of that path.
func (l *linker) loadBuiltin(path string) *unit {
	builtin, exists := builtins[path]
	if !exists {
		return nil
	}
	u := builtin()
	l.units[path] = u
	// The limits are checked again for the file that wants this one.
	_ = l.declare(u)
	l.linked = append(l.linked, u)
	return u
}

// loadAllBuiltins loads those that no reference replaces.
func (l *linker) loadAllBuiltins() {
	// A built-in file has no texts, and must not wait for itself.
	if l.hasBuiltins || l.texts == nil {
		return
	}
	l.hasBuiltins = true
	for _, path := range slices.Sorted(maps.Keys(builtins)) {
		if _, isReplaced := l.texts[path]; !isReplaced && l.units[path] == nil {
			l.loadBuiltin(path)
		}
	}
}

// IsBuiltin reports whether a schema can import a path without a reference.
func IsBuiltin(path string) bool {
	_, exists := builtins[path]
	return exists
}
