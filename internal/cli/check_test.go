package cli

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

type files map[string]string

// enter writes the files to a new folder and goes there.
func enter(t *testing.T, tree files) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range tree {
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o640))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

type outcome struct {
	status         int
	stdout, stderr string
}

func check(t *testing.T, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := Run(t.Context(), append([]string{"check"}, args...), Environment{Stdout: &stdout, Stderr: &stderr, Getenv: func(name string) string {
		folder, _ := os.Getwd()
		return map[string]string{"GITHUB_WORKSPACE": folder}[name]
	}})
	return outcome{status, stdout.String(), stderr.String()}
}

// expect also holds each part to its stream: results on stdout, errors on stderr.
func (o outcome) expect(t *testing.T, status int, parts ...string) {
	t.Helper()
	stream := o.stdout
	if status == exitCouldNotRun {
		stream = o.stderr
	}
	if o.status != status {
		t.Fatalf("status %d, want %d:\n%.3000s%s", o.status, status, o.stdout, o.stderr)
	}
	for _, part := range parts {
		if !strings.Contains(stream, part) {
			t.Errorf("the output lacks %q:\n%.3000s", part, stream)
		}
	}
}

func record(name string, fields ...string) string {
	return fmt.Sprintf("{\"type\": \"record\", \"name\": %q, \"namespace\": \"shop\", \"fields\": [\n%s\n]}\n", name, strings.Join(fields, ",\n"))
}

func field(name, typ string) string { return fmt.Sprintf(`  {"name": %q, "type": %q}`, name, typ) }

func proto(lines ...string) string {
	return "syntax = \"proto3\";\n" + strings.Join(lines, "\n") + "\n"
}

var (
	order      = record("Order", field("id", "long"))
	withTotal  = record("Order", field("id", "long"), field("total", "int"))
	orderFiles = files{"old.avsc": order, "new.avsc": withTotal}
)

func TestLevelsPoliciesAndBadArguments(t *testing.T) {
	enter(t, files{
		"old.avsc": order, "new.avsc": withTotal, "old": order, "new": withTotal, "bad.avsc": "{\n\t\"type\": }",
		"a.json": `{"type": "object"}`, "b.json": `{"type": "object", "properties": {"n": {"type": "string", "default": ""}}}`,
	})
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"old.avsc new.avsc", 1, "new.avsc:3:3: error: READER_FIELD_MISSING_DEFAULT_VALUE: "},
		{"old.avsc new.avsc --level forward", 0, "Compatible: new.avsc after old.avsc (FORWARD, STANDARD).\n"},
		{"old new.avsc", 1, "1 error."},
		{"old new --type Avro", 1, "1 error."},
		{"a.json b.json", 0, ": warning: OPTIONAL_PROPERTY_WITH_DEFAULT"},
		{"a.json b.json --policy strict", 1, ": error: OPTIONAL_PROPERTY_WITH_DEFAULT"},
		{"old.avsc a.json", 1, "SCHEMA_TYPE_CHANGED"},
		{"old new", 2, "--type"},
		{"old.avsc", 2, "two files"},
		{"old.avsc gone.avsc", 2, "gone.avsc"},
		{"old.avsc new.avsc -I gone", 2, "-I gone is not a folder"},
		{"old.avsc new.avsc --format xml", 2, "text, json, github"},
		{"old.avsc new.avsc --max-schema-size 20", 2, "old.avsc is larger than the limit of 20 B"},
		{"old.avsc bad.avsc", 2, "bad.avsc:2:10: "},
	} {
		t.Run(c.args, func(t *testing.T) { check(t, strings.Fields(c.args)...).expect(t, c.status, c.want) })
	}
}

// In each tree the two main files are the same, and only an import differs.
func TestEachSideHasItsOwnImports(t *testing.T) {
	for name, c := range map[string]struct {
		main, flags, old, new string
		tree                  files
	}{
		"Avro names, nested and in any file": {"order.avsc", "", "int", "string", files{
			"order.avsc":  record("Order", field("to", "Address"), field("in", "shop.Zone")),
			"backup.avsc": record("Order", `{"name": "in", "type": {"type": "fixed", "name": "Zone", "size": 1}}`),
			"a b.AVSC":    record("Address", field("zone", "Zone")),
			"types.avsc":  "[" + record("Zone", field("code", "TYPE")) + "]",
			"broken.avsc": "{",
		}},
		"Protobuf paths from the root of a package": {"shop/v1/order.proto", "", "int32", "string", files{
			"shop/v1/order.proto": proto(`// import "gone.proto";`, `import "shop/v1/money.proto"; import "google/protobuf/any.proto"; import weak "gone.proto";`,
				`message Order { Money m = 1; google.protobuf.Any import = 2; }`),
			"shop/v1/money.proto": proto(`message Money { TYPE units = 1; }`),
		}},
		"Protobuf under two -I": {"shop/order.proto", "-I old -I new", "int32", "string", files{
			"shop/order.proto":   proto(`import "common/money.proto";`, `message Order { Money m = 1; }`),
			"common/money.proto": proto(`message Money { TYPE units = 1; }`),
		}},
		"JSON paths from the file that writes them": {"v1/order.json", "", "integer", "string", files{
			"v1/order.json":     `{"properties": {"to": {"$ref": "../common/a%20b.json#/definitions/a"}, "z": {"$ref": "zone.json"}}, "default": {"$ref": "gone.json"}}`,
			"v1/zone.json":      `{}`,
			"common/a b.json":   `{"definitions": {"a": {"$ref": "zone.json"}}}`,
			"common/zone.json":  `{"type": "TYPE"}`,
			"common/other.json": `{`,
		}},
		"JSON identifiers": {"order.json", "", "integer", "string", files{
			"order.json":   `{"$id": "https://shop.example/order", "items": {"$ref": "address"}, "not": {"$ref": "http://json-schema.org/draft-07/schema#/definitions/stringArray"}}`,
			"address.json": `{"$id": "https://shop.example/address", "items": {"$ref": "https://shop.example/zone"}}`,
			"z.json":       `{"$id": "https://shop.example/zone", "type": "TYPE"}`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			tree := files{}
			for path, text := range c.tree {
				tree["old/"+path], tree["new/"+path] = strings.ReplaceAll(text, "TYPE", c.old), strings.ReplaceAll(text, "TYPE", c.new)
			}
			enter(t, tree)
			check(t, append(strings.Fields(c.flags), "old/"+c.main, "new/"+c.main)...).expect(t, exitIncompatible, "1 error.")
			check(t, append(strings.Fields(c.flags), "new/"+c.main, "new/"+c.main)...).expect(t, exitFine)
		})
	}
}

func TestFaultsInImportsAreNamedWithTheirPlace(t *testing.T) {
	enter(t, files{
		"missing.proto": proto(`message M {}`, `  import "lib.proto";`), "lib/lib.proto": proto(),
		"a.proto": proto(`import "b.proto";`), "b.proto": proto(`import "a.proto";`),
		"c.proto": proto(`import "d.proto";`), "d.proto": proto(`message D { int32 g = x; }`),
		"a.avsc": record("A", field("b", "B")), "b.avsc": record("B", field("a", "A")),
		"missing.avsc": record("M", field("n", "integer"), field("o", "Other")), "broken.avsc": "{",
		"twice.avsc": record("T", field("z", "Z")), "z1.avsc": record("Z"), "z2.avsc": record("Z", field("n", "int")),
		"a.json": `{"items": {"$ref": "b.json"}}`, "b.json": `{"items": {"$ref": "a.json"}}`,
		"missing.json": `{"$defs": {"unused": {"$ref": "x.json"}}, "items": {"$ref": "gone.json"}}`, "x.json": "true",
		"v1/clash.json": `{"anyOf": [{"$ref": "x.json"}, {"$ref": "../x.json"}]}`, "v1/x.json": "false",
		"url.json": `{"$ref": "https://shop.example/gone"}`,
		"c.json":   `{"$ref": "d.json"}`, "d.json": "{\n,}",
	})
	for path, want := range map[string][]string{
		"missing.proto": {`missing.proto:3:3: import "lib.proto" is not found in "."`, " 3 |   import \"lib.proto\";\n   |   ^\n"},
		"a.proto":       {"b.proto:2:1: ", "a.proto -> b.proto -> a.proto"},
		"c.proto":       {"d.proto:2:23: "},
		"a.avsc":        {"b.avsc:2:25: ", "a.avsc -> b.avsc -> a.avsc"},
		"missing.avsc":  {"missing.avsc:2:25: ", `did you mean "int"`, "broken.avsc:1:2"},
		"twice.avsc":    {"twice.avsc:2:25: ", "z1.avsc and z2.avsc"},
		"a.json":        {"b.json:1:20: ", "cycle"},
		"missing.json":  {`missing.json:1:61: $ref "gone.json" is not found`},
		"v1/clash.json": {"clash.json:1:41: ", "would both be"},
		"url.json":      {"url.json:1:10: ", "never fetched"},
		"c.json":        {"d.json:2:1: "},
	} {
		t.Run(path, func(t *testing.T) { check(t, path, path).expect(t, exitCouldNotRun, want...) })
	}
	check(t, "missing.proto", "missing.proto", "-I", "lib").expect(t, exitFine)
	if got := check(t, "c.proto", "c.proto", "--format=github").stdout; !strings.HasPrefix(got, "::error file=d.proto,line=2,col=23,") {
		t.Errorf("the annotation is %s", got)
	}
}

func TestTheCaretStandsUnderTheCause(t *testing.T) {
	padding := `"doc": "` + strings.Repeat("x", 1<<20) + `", "fields"`
	enter(t, files{
		"old.avsc":  order,
		"wide.avsc": record("Order", "\t/*名前e\u0301\x1b*/"+strings.TrimSpace(field("n", "int"))),
		"long.avsc": strings.ReplaceAll(strings.Replace(withTotal, `"fields"`, padding, 1), "\n", ""),
	})
	check(t, "old.avsc", "wide.avsc").expect(t, exitIncompatible, " 2 |     /*名前e\u0301\\x1b*/{\"name\"", "\n   | "+strings.Repeat(" ", 4+2+4+1+4+2)+"^\n")
	long := check(t, "old.avsc", "long.avsc")
	long.expect(t, exitIncompatible, "\n+")
	lines := strings.Split(long.stdout, "\n")
	if under := lines[1][strings.Index(lines[2], "^"):]; !strings.HasPrefix(under, `{"name": "total"`) || len(long.stdout) > 5000 {
		t.Errorf("%d bytes, and the caret is under %s", len(long.stdout), under)
	}
}

func TestSchemaTextStaysText(t *testing.T) {
	const name = `\u001b[2J\u009b\u202e\r\n::error::100%`
	enter(t, files{
		"old.json":    `{"type": "object"}`,
		"a,b%.json":   `{"type": "object", "title": "` + "\u009b\u202e\x7f" + `", "required": ["` + name + `"], "properties": {"` + name + `": {"enum": ["` + name + `"]}}}`,
		"bad.json":    "{\x1b[2J",
		"open.json":   `{"$ref": "` + "\u009b" + `"}`,
		"absent.json": "{}",
	})
	for _, args := range []string{"a,b%.json", "a,b%.json --format=json", "a,b%.json --format=github", "bad.json", "open.json", "\x1b.json"} {
		got := check(t, append([]string{"old.json"}, strings.Fields(args)...)...)
		if all := got.stdout + got.stderr; got.status == exitFine || strings.ContainsAny(all, "\x1b\u009b\u202e\r\x7f") || strings.Contains(all, "\n::error::") {
			t.Errorf("%q: status %d, %q", args, got.status, all)
		}
	}
	path, err := filepath.Abs("a,b%.json")
	must(t, err)
	annotations := check(t, "old.json", path, "--format=github")
	annotations.expect(t, exitIncompatible, "::error file=a%2Cb%25.json,line=1,col=", "100%25", "%0Aadvice: ")
	for line := range strings.Lines(annotations.stdout) {
		if !strings.HasPrefix(line, "::error file=") && !strings.HasPrefix(line, "::notice file=") {
			t.Errorf("not an annotation: %q", line)
		}
	}
}

func TestJSONIsTheServersAnswer(t *testing.T) {
	server := servertest.Start(t)
	post := func(path, text string) (answer map[string]any) {
		body, err := json.Marshal(map[string]string{"schema": text})
		must(t, err)
		_, reply := server.Send(http.MethodPost, path, string(body))
		must(t, json.Unmarshal([]byte(reply), &answer))
		return answer
	}
	post("/subjects/orders/versions", order)
	for _, text := range []string{order, withTotal} {
		// The command calls the old schema by its path.
		enter(t, files{"version 1": order, "new.avsc": text})
		var printed map[string]any
		must(t, json.Unmarshal([]byte(check(t, "version 1", "new.avsc", "--format=json").stdout), &printed))
		if answer := post("/compatibility/subjects/orders/versions?verbose=true", text); !reflect.DeepEqual(printed, answer) {
			t.Errorf("printed %v\nanswered %v", printed, answer)
		}
	}
}

var waysToSave = map[string]func(string) string{
	"BOM":      func(text string) string { return "\ufeff" + text },
	"CRLF":     func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"CR":       func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
	"one CRLF": func(text string) string { return strings.Replace(text, "\n", "\r\n", 1) },
	"UTF-16LE with CRLF": func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	},
	"UTF-16BE": func(text string) string {
		encoded, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	},
}

func TestFilesAreReadAndFixedAsTheyWereSaved(t *testing.T) {
	const path = "café bon/NEW.AVSC"
	text := "// één\n" + withTotal
	enter(t, files{"old.avsc": order, path: text})
	clean := check(t, "old.avsc", path, "--fix")
	clean.expect(t, exitFine, "\n-"+field("total", "int")+"\n+")
	fixed := contentOf(t, path)
	check(t, "old.avsc", path).expect(t, exitFine)
	for way, save := range waysToSave {
		t.Run(way, func(t *testing.T) {
			enter(t, files{"old.avsc": save(order), path: save(text)})
			if got := check(t, "old.avsc", path, "--fix"); got != clean {
				t.Errorf("got %v, want %v", got, clean)
			}
			if got := contentOf(t, path); got != save(fixed) {
				t.Errorf("wrote %q, want %q", got, save(fixed))
			}
		})
	}
}

func TestFixKeepsLinkAndMode(t *testing.T) {
	enter(t, orderFiles)
	must(t, os.Symlink("new.avsc", "link.avsc"))
	before, err := os.Stat("new.avsc")
	must(t, err)
	if got := check(t, "old.avsc", "link.avsc", "--fix"); !strings.Contains(got.stderr, "Wrote the fix to link.avsc") {
		t.Fatal(got)
	}
	check(t, "old.avsc", "new.avsc").expect(t, exitFine)
	after, err := os.Stat("new.avsc")
	must(t, err)
	_, err = os.Readlink("link.avsc")
	must(t, err)
	if left, _ := os.ReadDir("."); after.Mode() != before.Mode() || len(left) != 3 {
		t.Errorf("mode %v, files %v", after.Mode(), left)
	}
}

func TestFixWithoutASuggestionChangesNothing(t *testing.T) {
	enter(t, files{"old.json": "{}", "new.avsc": `"int"`})
	for old, status := range map[string]int{"old.json": exitIncompatible, "new.avsc": exitFine} {
		got := check(t, old, "new.avsc", "--fix")
		got.expect(t, status)
		if !strings.Contains(got.stderr, "is unchanged") || contentOf(t, "new.avsc") != `"int"` {
			t.Error(got)
		}
	}
}
